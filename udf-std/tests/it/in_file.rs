use udfkit_eval::assert_sql;

#[test]
fn only_whole_lines_are_in_a_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "tea\r\ngreen tea\rcafé\nlast\n").unwrap();
    let name = file.path().to_str().unwrap().replace('\\', "/");
    let words = "'tea', 'green tea', 'café', 'last', 'green', '', NULL";
    assert_sql!(
        &format!("SELECT in_file(x, '{name}') FROM (SELECT explode(array({words})) AS x) t"),
        "true\ntrue\ntrue\ntrue\nfalse\nfalse\nNULL"
    );
}
