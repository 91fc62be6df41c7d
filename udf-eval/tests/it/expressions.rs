use crate::support::{check, check_errors};

#[test]
fn literals_have_hives_types() {
    check(&[
        (
            "DESCRIBE QUERY SELECT 1Y a, 1s b, 1 c, 1L d, 2147483648 e, 1e3 f, 2D g, NULL h",
            "a tinyint|b smallint|c int|d bigint|e bigint|f double|g double|h void",
        ),
        (
            "DESCRIBE QUERY SELECT 1.50, 0.05, 100.0, 1., 1e3BD, 9223372036854775808",
            "_c0 decimal(2,1)|_c1 decimal(2,2)|_c2 decimal(3,0)|_c3 decimal(1,0)|\
             _c4 decimal(4,0)|_c5 decimal(19,0)",
        ),
        ("SELECT 123456789012345678901234567890123456789012", "1.2345678901234568E41"),
        (
            "SELECT date '2020-2-9', timestamp '2020-01-02 03:04:05.5'",
            "2020-02-09 2020-01-02 03:04:05.5",
        ),
        ("SELECT cluster, limit FROM (SELECT 1 cluster, 2 AS limit) sort SORT BY limit", "1 2"),
        ("SELECT array(named_struct('_1', 7))[0]._1", "7"),
        ("SELECT 1st FROM (SELECT 7 AS 1st) s", "7"),
    ]);
    check_errors(&[
        ("SELECT 128Y", "128Y does not fit a tinyint"),
        ("SELECT 1.5L", "does not fit a bigint"),
        ("SELECT date '2021-02-30'", "a day that exists"),
        ("SELECT timestamp '2021-02-03'", "HH:mm:ss"),
    ]);
}

#[test]
fn strings_have_hives_escapes() {
    check(&[
        (
            r#"SELECT "it's", 'it\'s', 'it''s', 'a' "b" 'c', 'a;b', '--c'"#,
            "it's it's its abc a;b --c",
        ),
        (r"SELECT '\101\u00e9\uD83D\uDE00', '\q\\', '\%\_', '\401\u12'", r"Aé😀 q\ \%\_ 401u12"),
        ("SELECT `a ``b` FROM (SELECT 1 AS `A ``B`) s", "1"),
    ]);
    check_errors(&[(r"SELECT '\uD83D'", "surrogate"), ("SELECT 'open", "Unterminated string")]);
}

#[test]
fn operators_have_hives_precedence() {
    check(&[
        ("SELECT 2 * 3 ^ 1, -2 ^ 3, 1 | 2 & 3 + 4, 10 - 3 - 2, 7 div 2 * 2", "4 -3 3 5 6"),
        ("SELECT 1 + 2 || 'a', ~1 + 1, 1 - -1, 1<-1, 1<+2", "3a -1 2 false true"),
        ("SELECT NOT 1 = 2, ! false AND false, true OR false AND false", "true false true"),
        ("SELECT 1 + 1 BETWEEN 1 AND 1 + 1 AND 2 NOT IN (1, 3), 'a' NOT LIKE 'b'", "true true"),
        ("SELECT NULL IS TRUE, 1 IS DISTINCT FROM NULL, (1, 2) IN ((1, 2))", "false true true"),
        ("SELECT array(named_struct('a', map('k', 7)))[0].a['k'], int('3')", "7 3"),
        (
            "SELECT cast(NULL AS map<string,array<decimal(3,1)>>), cast(1 AS DOUBLE PRECISION)",
            "NULL 1.0",
        ),
        ("SELECT extract(year FROM date '2020-01-02')", "2020"),
        ("SELECT trim(BOTH 'x' FROM 'xax'), trim('x' FROM 'xax'), trim(FROM ' a ')", "a a a"),
        ("SELECT trim(LEADING 'x' FROM 'xax'), trim(TRAILING 'x' FROM 'xax')", "ax xa"),
        ("SELECT trim(leading) FROM (SELECT ' a' AS leading) t", "a"),
        ("SELECT floor(timestamp '2020-05-06 07:08:09' TO MONTH)", "2020-05-01 00:00:00"),
        ("SELECT position('a' || 'b' IN 'cab'), position('b', 'cab')", "2 3"),
    ]);
}

#[test]
fn forms_run_only_on_the_rows_that_need_them() {
    check(&[
        ("SELECT if(x = 0, -1, twelfth(x)) FROM t", "4|12|-1|2|NULL|6"),
        (
            "SELECT CASE x WHEN 0 THEN 0 WHEN twelfth(x) - 1 THEN 1 END FROM t",
            "1|NULL|0|NULL|NULL|NULL",
        ),
        ("SELECT CASE WHEN x > 2 THEN 'big' WHEN x > 0 THEN x END FROM t", "big|1|NULL|big|NULL|2"),
        ("SELECT coalesce(if(x < 2, x, NULL), twelfth(x), 9) FROM t", "4|1|0|2|9|6"),
        ("SELECT x <> 0 AND twelfth(x) > 4 FROM t", "false|true|false|false|NULL|true"),
        ("SELECT x = 0 OR twelfth(x) > 4 OR k = 'a' FROM t", "false|true|true|NULL|true|true"),
        ("SELECT pick(x = 0, -1, twelfth(x)) FROM t", "4|12|-1|2|NULL|6"),
        ("SELECT if(x > 1, pick(x > 2, x, twelfth(x)), 0) FROM t", "3|0|0|5|0|6"),
        ("SELECT if(x > 2, counter(), 0) FROM t", "1|0|0|2|0|0"),
        ("SELECT if(x > 2, struct(), NULL) FROM t LIMIT 2", "{}|NULL"),
    ]);
    check_errors(&[
        ("SELECT if(1, 2, 3)", "IF needs a boolean"),
        ("SELECT coalesce(1, array(1))", "cannot mix the types int and array<int>"),
        ("SELECT nvl(1)", "nvl takes 2 arguments"),
        ("SELECT pick(false, 1, twelfth(x)) FROM t", "zero"),
    ]);
}

#[test]
fn a_common_type_turns_no_item_into_a_string() {
    check(&[
        ("SELECT nvl(array(1), array(2D))", "[1.0]"),
        ("SELECT if(true, struct(1), struct('a'))", r#"{"col1":"1"}"#),
        ("SELECT if(true, array(1), NULL), nvl(array('a'), array())", r#"[1] ["a"]"#),
    ]);
    check_errors(&[
        ("SELECT if(true, array(1), array('a'))", "array<int> and array<string>"),
        ("SELECT if(true, array(1), array())", "array<int> and array<string>"),
        ("SELECT CASE WHEN true THEN map(1, 1) ELSE map(1, 'a') END", "cannot mix"),
        ("SELECT coalesce(struct(array(1)), struct(array('a')))", "cannot mix"),
        ("SELECT array(array(1), array('a'))", "array<string>"),
        ("SELECT array(1) UNION ALL SELECT array('a')", "cannot mix"),
        ("SELECT struct(1) UNION ALL SELECT struct('a')", "cannot mix"),
    ]);
}

#[test]
fn a_constant_fails_only_when_a_row_needs_it() {
    check(&[
        ("SELECT if(true, 1, twelfth(0)), pick(true, 1, twelfth(0) + 1)", "1 1"),
        ("SELECT twelfth(0) + 1 FROM t WHERE x > 9", ""),
        ("SELECT k FROM (SELECT k, twelfth(0) AS unused FROM t) s LIMIT 1", "b"),
    ]);
    check_errors(&[("SELECT twelfth(0) + 1 FROM t", "zero")]);
}

#[test]
fn try_nulls_only_the_failing_rows() {
    check(&[
        ("SELECT try(twelfth(x)) FROM t", "4|12|NULL|2|NULL|6"),
        ("SELECT try(nvl(twelfth(x), 7)) FROM t", "4|12|NULL|2|7|6"),
        ("SELECT nvl(try(twelfth(x)), 7) FROM t", "4|12|7|2|7|6"),
        ("SELECT if(k = 'b', try(array(twelfth(x))), array(1)) FROM t LIMIT 3", "[4]|[1]|NULL"),
        ("SELECT try(pick(false, 1, twelfth(x))) FROM t", "4|12|NULL|2|NULL|6"),
        ("SELECT try(twelfth(0)), try(try(twelfth(0)) IS NULL)", "NULL true"),
    ]);
}
