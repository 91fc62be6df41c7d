//! Turns the HiveQL that examples use into DuckDB's SQL. What it does not know it leaves for DuckDB to judge.

use std::collections::BTreeMap;

use sqlparser::tokenizer::Token;
use udfkit_core::{Error, Kind, Result, SqlType};
use udfkit_eval::Session;

use crate::tokens::{self, Node, items, trim};

/// Hive's functions that DuckDB has under another name.
const RENAMED: [(&str, &str); 7] = [
    ("collect_list", "list"),
    ("nvl", "ifnull"),
    ("size", "len"),
    ("sort_array", "list_sort"),
    ("split", "regexp_split_to_array"),
    ("binary", "encode"),
    ("to_date", "date"),
];
const NUMBER_SUFFIXES: [(&str, &str); 5] =
    [("y", "TINYINT"), ("s", "SMALLINT"), ("l", "BIGINT"), ("f", "FLOAT"), ("d", "DOUBLE")];

pub struct OwnFunction {
    pub sql_name: String,
    pub kind: Kind,
}

pub struct Respeller {
    /// The crate's functions, which hide the built-ins.
    pub functions: BTreeMap<String, OwnFunction>,
}

/// The nodes that are left to read.
struct Rest<'a>(&'a [Node]);

impl<'a> Rest<'a> {
    /// Takes the next node that is no space, if `pick` finds something in it.
    fn take<T>(&mut self, pick: impl FnOnce(&'a Node) -> Option<T>) -> Option<T> {
        let at = self.0.iter().position(|node| !node.is_space())?;
        let picked = pick(&self.0[at])?;
        self.0 = &self.0[at + 1..];
        Some(picked)
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.take(|node| node.is(keyword).then_some(())).is_some()
    }

    fn comma(&mut self) -> bool {
        self.take(|node| (*node == Node::Token(Token::Comma)).then_some(())).is_some()
    }

    fn parentheses(&mut self) -> Option<&'a [Node]> {
        self.take(|node| if let Node::Parentheses(inner) = node { Some(&inner[..]) } else { None })
    }

    /// The names after a table function: `AS a`, `AS a, b` in a lateral view, or `AS (a, b)`.
    fn aliases(&mut self, is_lateral: bool) -> Vec<String> {
        if !self.keyword("as") {
            return Vec::new();
        }
        if let Some(list) = self.parentheses() {
            return list.iter().filter_map(Node::name).collect();
        }
        let mut names = Vec::from_iter(self.take(Node::name));
        while is_lateral && self.comma() {
            names.extend(self.take(Node::name));
        }
        names
    }
}

impl Respeller {
    pub fn statement(&self, hive: &str) -> Result<String> {
        self.nodes(&tokens::parse(hive)?)
    }

    fn nodes(&self, nodes: &[Node]) -> Result<String> {
        let (mut rest, mut sql, mut is_relation) = (Rest(nodes), String::new(), false);
        while let [node, later @ ..] = rest.0 {
            rest.0 = later;
            sql += &match node {
                Node::Parentheses(inner) => format!("({})", self.nodes(inner)?),
                Node::Brackets(index) => subscript(trim(index))?,
                _ if node.is("lateral") && rest.keyword("view") => self.lateral_view(&mut rest)?,
                _ if node.is("div") => "//".to_owned(),
                _ if let (Some(name), [Node::Parentheses(arguments), later @ ..]) =
                    (node.name(), rest.0) =>
                {
                    rest.0 = later;
                    self.call(&name, arguments, is_relation, &mut rest)?
                }
                Node::Token(token) => spell(token, &mut rest)?,
            };
            if !node.is_space() {
                is_relation = node.is("from") || node.is("join");
            }
        }
        Ok(sql)
    }

    fn each(&self, arguments: &[Node]) -> Result<Vec<String>> {
        items(arguments).into_iter().map(|argument| self.nodes(argument)).collect()
    }

    fn call(
        &self,
        name: &str,
        arguments: &[Node],
        is_relation: bool,
        rest: &mut Rest,
    ) -> Result<String> {
        let mut after = Rest(rest.0);
        let aliases = if is_relation { Vec::new() } else { after.aliases(false) };
        if let Some(rows) = self.rows(name, arguments, &aliases)? {
            rest.0 = after.0;
            return Ok(if is_relation { format!("(SELECT {rows})") } else { rows });
        }
        if let Some(own) = self.functions.get(name) {
            return Ok(format!("{}({})", quote_name(&own.sql_name), self.nodes(arguments)?));
        }
        if name == "cast"
            && let Some(at) = arguments.iter().rposition(|node| node.is("as"))
            && let Ok(ty) = tokens::text(&arguments[at + 1..]).parse()
        {
            return Ok(format!("TRY_CAST({}AS {})", self.nodes(&arguments[..at])?, type_name(&ty)));
        }
        let pairs = |all: Vec<String>| {
            all.chunks(2).map(|pair| pair.join(": ")).collect::<Vec<_>>().join(", ")
        };
        Ok(match name {
            "array" => format!("[{}]", self.nodes(arguments)?),
            "map" => format!("MAP {{{}}}", pairs(self.each(arguments)?)),
            "named_struct" => format!("{{{}}}", pairs(self.each(arguments)?)),
            "struct" => {
                let fields = self.each(arguments)?.into_iter().zip(1..);
                format!(
                    "{{{}}}",
                    pairs(fields.flat_map(|(value, n)| [format!("'col{n}'"), value]).collect())
                )
            }
            _ => {
                let name = RENAMED
                    .iter()
                    .find(|(hive, _)| *hive == name)
                    .map_or(name, |(_, duckdb)| duckdb);
                format!("{name}({})", self.nodes(arguments)?)
            }
        })
    }

    /// The select list that gives a table function's rows and columns. `None` for any other function.
    fn rows(&self, name: &str, arguments: &[Node], aliases: &[String]) -> Result<Option<String>> {
        let is_map =
            aliases.len() == 2 || trim(arguments).first().is_some_and(|first| first.is("map"));
        let (start, end) = match (self.functions.get(name), name) {
            (Some(own), _) if own.kind == Kind::Table => {
                (quote_name(&format!("{}_rows", own.sql_name)) + "(", ")")
            }
            (None, "explode") if is_map => ("map_entries(".into(), ")"),
            (None, "explode") => ("list_transform(".into(), ", lambda item: {'col': item})"),
            (None, "posexplode") => {
                ("list_transform(".into(), ", lambda item, n: {'pos': (n - 1)::INT, 'val': item})")
            }
            (None, "inline") => (String::new(), ""),
            _ => return Ok(None),
        };
        let mut list = format!("{start}{}{end}", self.nodes(arguments)?);
        if !aliases.is_empty() {
            let fields = aliases
                .iter()
                .zip(1..)
                .map(|(name, n)| format!("{}: struct_extract_at(fields, {n})", quote_text(name)));
            list = format!(
                "list_transform({list}, lambda fields: {{{}}})",
                fields.collect::<Vec<_>>().join(", ")
            );
        }
        Ok(Some(format!("unnest({list}, max_depth := 2)")))
    }

    fn lateral_view(&self, rest: &mut Rest) -> Result<String> {
        let join = if rest.keyword("outer") { "LEFT JOIN" } else { "JOIN" };
        let (Some(name), Some(arguments), Some(table)) =
            (rest.take(Node::name), rest.parentheses(), rest.take(Node::name))
        else {
            return Err("LATERAL VIEW needs a call and a name for its table".into());
        };
        let rows = self.rows(&name, arguments, &rest.aliases(true))?;
        let rows = rows.ok_or_else(|| format!("DuckDB has no table function `{name}`"))?;
        Ok(format!("{join} LATERAL (SELECT {rows}) AS {} ON true", quote_name(&table)))
    }
}

fn spell(token: &Token, rest: &mut Rest) -> Result<String> {
    Ok(match token {
        // The evaluator knows Hive's escapes.
        Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) => {
            let line = Session::new()?.sql(&format!("SELECT {token}"))?.to_hive_text();
            quote_text(line.strip_suffix('\n').unwrap_or(&line))
        }
        Token::Word(word) if word.quote_style.is_some() => {
            quote_name(&word.value.replace("``", "`"))
        }
        Token::Number(digits, true) => format!("{digits}::BIGINT"),
        Token::Number(digits, false) => match rest.0 {
            [suffix, later @ ..] if suffix.is("bd") => {
                rest.0 = later;
                let scale = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
                format!("{digits}::DECIMAL({}, {scale})", digits.replace('.', "").len())
            }
            [suffix, later @ ..]
                if let Some((_, ty)) = NUMBER_SUFFIXES.iter().find(|(mark, _)| suffix.is(mark)) =>
            {
                rest.0 = later;
                format!("{digits}::{ty}")
            }
            _ => digits.clone(),
        },
        Token::Spaceship => " IS NOT DISTINCT FROM ".into(),
        other => other.to_string(),
    })
}

/// DuckDB counts an array's items from 1. Without types, only a literal tells an array's index from a map's key.
fn subscript(index: &[Node]) -> Result<String> {
    match index {
        [Node::Token(Token::Number(digits, _))] => Ok(format!("[{digits} + 1]")),
        [Node::Token(key @ (Token::SingleQuotedString(_) | Token::DoubleQuotedString(_)))] => {
            Ok(format!("[{}]", spell(key, &mut Rest(&[]))?))
        }
        _ => Err(Error::new(format_args!(
            "only a literal subscript can be put into DuckDB's SQL, not [{}]",
            tokens::text(index)
        ))),
    }
}

fn type_name(ty: &SqlType) -> String {
    match ty {
        SqlType::Array(item) => format!("{}[]", type_name(item)),
        SqlType::Map(key, value) => format!("MAP({}, {})", type_name(key), type_name(value)),
        SqlType::Struct(fields) => {
            let fields =
                fields.iter().map(|(name, ty)| format!("{} {}", quote_name(name), type_name(ty)));
            format!("STRUCT({})", fields.collect::<Vec<_>>().join(", "))
        }
        _ => ty.to_string(),
    }
}

fn quote_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// DuckDB's command reads by lines, so a line's end and a NUL are spelt as calls.
pub fn quote_text(text: &str) -> String {
    let plain = format!("'{}'", text.replace('\'', "''"));
    let spelt = ['\0', '\r', '\n']
        .iter()
        .fold(plain.clone(), |text, &c| text.replace(c, &format!("' || chr({}) || '", c as u8)));
    if spelt == plain { plain } else { format!("({spelt})") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn respell(hive: &str) -> Result<String> {
        let own = |name: &str, sql_name: &str, kind| {
            (name.to_owned(), OwnFunction { sql_name: sql_name.into(), kind })
        };
        let functions =
            [own("size", "udfkit_size", Kind::Scalar), own("words", "words", Kind::Table)].into();
        Respeller { functions }.statement(hive)
    }

    #[test]
    fn literals_keep_their_values_and_types() {
        for (hive, duckdb) in [
            (r#"'it\'s \\d', "a\u00e9", `a"b`"#, r#"'it''s \d', 'aé', "a""b""#),
            (r"'a\nb'", "('a' || chr(10) || 'b')"),
            ("1L, -2y, 1.50BD, 1e3D", "1::BIGINT, -2::TINYINT, 1.50::DECIMAL(3, 2), 1e3::DOUBLE"),
            ("map('a', array(1, 2))['a'][0]", "MAP {'a': [1, 2]}['a'][0 + 1]"),
            ("named_struct('a', struct(1, 'array(x)'))", "{'a': {'col1': 1, 'col2': 'array(x)'}}"),
            ("CAST(NULL AS map<string,array<int>>)", "TRY_CAST(NULL AS MAP(string, int[]))"),
        ] {
            assert_eq!(respell(hive).unwrap(), duckdb);
        }
    }

    #[test]
    fn the_crates_function_hides_a_built_in() {
        assert_eq!(respell("SIZE(nvl(a, b))").unwrap(), r#""udfkit_size"(ifnull(a, b))"#);
    }

    #[test]
    fn a_lateral_view_becomes_a_join() {
        assert_eq!(
            respell("FROM t LATERAL VIEW OUTER words(x) w WHERE y").unwrap(),
            r#"FROM t LEFT JOIN LATERAL (SELECT unnest("words_rows"(x), max_depth := 2)) AS "w" ON true WHERE y"#
        );
    }

    #[test]
    fn what_might_change_its_meaning_is_refused() {
        assert!(respell("SELECT a[i]").unwrap_err().to_string().contains("[i]"));
        assert!(
            respell("FROM t LATERAL VIEW stack(1, 2) s").unwrap_err().to_string().contains("stack")
        );
    }
}
