use udfkit_eval::{Session, assert_sql};

fn nested(depth: usize) -> String {
    format!("{}x{}", "<a>".repeat(depth), "</a>".repeat(depth))
}

#[test]
fn a_document_nests_no_deeper_than_its_limit() {
    assert_sql!(&format!("SELECT xpath_int('{}', 'count(//a//a)')", nested(1000)), "999");
    let query = format!("SELECT xpath_string('{}', 'a')", nested(1001));
    assert_sql!(&query, "error: the XML nests more than 1000 deep");
}

#[test]
fn a_path_nests_no_deeper_than_its_limit_but_may_be_long() {
    let query = |path: String| format!("SELECT xpath_int('<a>1</a>', '{path}')");
    let calls = |depth| format!("{}a{}", "number(".repeat(depth), ")".repeat(depth));
    assert_sql!(&query(calls(32)), "1");
    assert_sql!(&query(calls(33)), "error: the path nests more than 32 deep");
    assert_sql!(&query("a+".repeat(50_000) + "0"), "50000");
    assert_sql!(&query("-".repeat(50_001) + "a"), "-1");
}

#[test]
fn searches_inside_searches_are_cut_short() {
    let xml = format!("<a>{}</a>", format!("<b>{}</b>", "x".repeat(1000)).repeat(100));
    let query = format!("SELECT xpath_int('{xml}', 'count(//b[//b[/a = 1]])')");
    assert_sql!(&query, "error: the path takes too many steps");
}

#[test]
fn a_file_that_a_document_names_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "<!ENTITY e \"from the file\">").unwrap();
    let name = file.path().to_str().unwrap().replace('\\', "/");
    let query = |xml: String| format!("SELECT xpath_string('{xml}', 'a')");
    assert_sql!(&query(format!(r#"<!DOCTYPE a SYSTEM "{name}"><a>x</a>"#)), "x");
    for dtd in [format!(r#"SYSTEM "{name}""#), format!(r#"[<!ENTITY e SYSTEM "{name}">]"#)] {
        assert_sql!(&query(format!("<!DOCTYPE a {dtd}><a>&e;</a>")), "error: uses an entity");
    }
}

#[test]
fn bad_xml_is_refused() {
    let mut session = Session::new().unwrap();
    for xml in ["<a></b>", "<a/><a/>", "<a/>x", "x<a/>", "</a>", "<a k=1/>", "<a>&</a>", " "] {
        let error = session.sql(&format!("SELECT xpath('{xml}', 'a')")).err().unwrap();
        assert!(error.to_string().contains("is not well-formed"), "{xml}: {error}");
    }
}

#[test]
fn a_position_after_two_slashes_counts_among_siblings() {
    let xml = "<a><c><b>1</b><b>2</b></c><b>3</b></a>";
    let query =
        format!("SELECT xpath('{xml}', '//b[1]/text()'), xpath('{xml}', '(//b)[1]/text()')");
    assert_sql!(&query, r#"["1","3"]  ["1"]"#);
}
