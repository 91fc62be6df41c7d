# shellcheck shell=bash
# Sourced by `udf-python/test` and `benches/python/run`: installs Python's engines, each in a folder of its own.

source "$(dirname "${BASH_SOURCE[0]}")/../udf-jvm/engine-tests/install.sh"

engine_versions=(duckdb==2.0.1 duckdb-cli==2.0.1 mypy==2.5.0 pandas==3.1.2 polars==2.2.0 pyarrow==27.0.0)

# `pip_install FOLDER REQUIREMENT…`
pip_install() {
  pip install --quiet --disable-pip-version-check --target "$UDFKIT_CACHE/$1" "${@:2}"
}

# Leaves all their folders in `python_engines`, as PYTHONPATH takes them.
install_python_engines() {
  python_engines=
  for engine in "${engine_versions[@]}"; do
    install_once "only-${engine%==*}" "$engine" pip_install "only-${engine%==*}" "$engine"
    python_engines+=${python_engines:+:}$UDFKIT_CACHE/only-${engine%==*}
  done
}
