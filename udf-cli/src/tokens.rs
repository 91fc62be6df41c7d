//! HiveQL as tokens, nested by their brackets. That is enough to find a call and its arguments.

use std::fmt;

use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};
use udfkit_core::{Error, Result};

const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A token, with any escapes still in it. White space is one too.
    Token(Token),
    Parentheses(Vec<Node>),
    Brackets(Vec<Node>),
}

/// `sqlparser`'s own dialects for Hive and Spark end a string at `\'`.
#[derive(Debug)]
struct Words;

impl Dialect for Words {
    fn supports_string_literal_backslash_escape(&self) -> bool {
        true
    }

    fn is_delimited_identifier_start(&self, mark: char) -> bool {
        mark == '`'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_numeric() || self.is_identifier_start(letter)
    }

    fn is_identifier_start(&self, letter: char) -> bool {
        letter == '_' || letter.is_alphabetic()
    }
}

pub fn parse(sql: &str) -> Result<Vec<Node>> {
    let tokens = Tokenizer::new(&Words, sql).with_unescape(false).tokenize()?;
    nest(&mut tokens.into_iter(), None, 0)
}

fn nest(
    tokens: &mut impl Iterator<Item = Token>,
    end: Option<Token>,
    depth: usize,
) -> Result<Vec<Node>> {
    if depth > MAX_DEPTH {
        return Err(Error::new(format_args!("brackets nest at most {MAX_DEPTH} deep")));
    }
    let mut nodes = Vec::new();
    loop {
        nodes.push(match tokens.next() {
            token if token == end => return Ok(nodes),
            None | Some(Token::RParen | Token::RBracket) => {
                return Err("the brackets do not match".into());
            }
            Some(Token::LParen) => Node::Parentheses(nest(tokens, Some(Token::RParen), depth + 1)?),
            Some(Token::LBracket) => {
                Node::Brackets(nest(tokens, Some(Token::RBracket), depth + 1)?)
            }
            Some(Token::Whitespace(_)) => Node::Token(Token::Whitespace(Whitespace::Space)),
            Some(token) => Node::Token(token),
        });
    }
}

impl Node {
    pub fn is_space(&self) -> bool {
        matches!(self, Self::Token(Token::Whitespace(_)))
    }

    /// Whether this is the keyword, without quotes.
    pub fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Token(Token::Word(word)) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(keyword))
    }

    /// The name that this word stands for, in lower case.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Token(Token::Word(word)) => Some(word.value.replace("``", "`").to_lowercase()),
            _ => None,
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(token) => token.fmt(f),
            Self::Parentheses(inner) => write!(f, "({})", text(inner)),
            Self::Brackets(inner) => write!(f, "[{}]", text(inner)),
        }
    }
}

pub fn text(nodes: &[Node]) -> String {
    nodes.iter().map(Node::to_string).collect()
}

pub fn trim(nodes: &[Node]) -> &[Node] {
    let start = nodes.iter().position(|node| !node.is_space()).unwrap_or(nodes.len());
    let end = nodes.iter().rposition(|node| !node.is_space()).map_or(start, |last| last + 1);
    &nodes[start..end]
}

/// The parts between commas.
pub fn items(nodes: &[Node]) -> Vec<&[Node]> {
    match trim(nodes) {
        [] => Vec::new(),
        nodes => nodes.split(|node| *node == Node::Token(Token::Comma)).map(trim).collect(),
    }
}

/// A name as Hive and Spark read it back.
pub fn quote_name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}
