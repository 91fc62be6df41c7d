"""Files that several calls share."""

from engines import Engine


def test_loaders_that_capture_different_values_are_kept_apart(engine: Engine) -> None:
    calls = "rs_line_at(n, 0), rs_line_at(n, 1), rs_line_at(n, 0)"
    assert engine.row(f"SELECT {calls} FROM numbers WHERE n = 1") == ["one", "two", "one"]
