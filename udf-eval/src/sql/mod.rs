//! The SQL front end: from a script's text to [`ast`]. It knows no tables and no functions.
//!
//! `sqlparser` reads tokens and expressions, under a dialect that has Hive's operators. Clauses
//! and statements are read here, with its parser's cursor, because Hive orders them its own way.

pub(crate) mod ast;
mod dialect;
mod expression;
mod literal;
mod query;
pub(crate) mod resource;
mod script;
mod source;
mod statement;
mod tokens;
mod transform;

use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;
use udfkit_core::Result;

pub(crate) use script::{split, substitute};
pub(crate) use source::{Location, Source};

/// How deep an expression may be. Each operator of `a + b + c` is a level, but AND and OR are flat.
const MAX_EXPRESSION_DEPTH: usize = 1000;

/// Enough stack to walk any tree that is within the limits. Only the part in use takes memory.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// A chain of operators is parsed in a loop, but its tree is dropped recursively.
const STACK_BYTES_A_TOKEN: usize = 512;

type Parsed<T> = Result<T, ParserError>;

/// Parses one statement. The caller has a stack of [`STACK_BYTES`] for the result.
pub(crate) fn parse(source: &Source) -> Result<ast::Statement> {
    if let Some(command) = statement::command(source.text()) {
        return command.map_err(|error| source.blame_statement(error));
    }
    let tokens = tokens::tokenize(source.text()).map_err(|error| source.syntax_error(error))?;
    let parsed = stacker::grow(STACK_BYTES + tokens.len() * STACK_BYTES_A_TOKEN, || {
        let mut parser = Parser::new(&dialect::Hive)
            .with_recursion_limit(MAX_EXPRESSION_DEPTH)
            .with_tokens_with_locations(tokens);
        let statement = statement::parse(&mut parser)?;
        match parser.peek_token_ref() {
            end if end.token == Token::EOF => Ok(statement),
            found => parser.expected_ref("the end of the statement", found),
        }
    });
    parsed.map_err(|error| source.syntax_error(error))
}

/// An error in the form of `sqlparser`'s own, which end with their place.
fn fail<T>(at: Location, message: impl std::fmt::Display) -> Parsed<T> {
    Err(ParserError::ParserError(format!("{message}{at}")))
}

fn unsupported<T>(at: Location, what: impl std::fmt::Display) -> Parsed<T> {
    fail(at, format_args!("{what} is not supported by the udfkit evaluator"))
}

/// Refuses what only a full engine does.
fn needs_engine<T>(at: Location, what: &str) -> Parsed<T> {
    let advice = "run the query on Hive, Spark or DataFusion, where the same functions work";
    fail(at, format_args!("{what} are not supported by the udfkit evaluator: {advice}"))
}

/// Hive's words and names, on top of `sqlparser`'s cursor.
trait Cursor {
    fn here(&self) -> Location;

    /// Whether the next tokens are these words, given in upper case with spaces between them.
    fn sees(&self, words: &str) -> bool;

    fn eat(&mut self, words: &str) -> bool;

    fn expect(&mut self, words: &str) -> Parsed<()>;

    /// Refuses by its name the first of `clauses` that comes next.
    fn refuse(&self, clauses: &[&str]) -> Parsed<()>;

    /// A name, in lower case.
    fn name(&mut self) -> Parsed<String>;

    fn table_name(&mut self) -> Parsed<String>;

    /// Whether the next token is a word that starts no clause.
    fn sees_name(&self) -> bool;

    /// A name with or without AS, if one comes next.
    fn alias(&mut self) -> Parsed<Option<String>>;

    fn string(&mut self) -> Parsed<String>;

    fn in_parentheses<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T>;
}

impl Cursor for Parser<'_> {
    fn here(&self) -> Location {
        self.peek_token_ref().span.start
    }

    fn sees(&self, words: &str) -> bool {
        words.split(' ').enumerate().all(|(n, expected)| {
            matches!(&self.peek_nth_token_ref(n).token, Token::Word(word)
                if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(expected))
        })
    }

    fn eat(&mut self, words: &str) -> bool {
        let found = self.sees(words);
        if found {
            words.split(' ').for_each(|_| self.advance_token());
        }
        found
    }

    fn expect(&mut self, words: &str) -> Parsed<()> {
        if self.eat(words) { Ok(()) } else { self.expected_ref(words, self.peek_token_ref()) }
    }

    fn refuse(&self, clauses: &[&str]) -> Parsed<()> {
        let found = clauses.iter().find(|clause| self.sees(clause));
        found.map_or(Ok(()), |clause| unsupported(self.here(), clause))
    }

    fn name(&mut self) -> Parsed<String> {
        let found = self.next_token();
        match &found.token {
            Token::Word(word) => Ok(word.value.to_lowercase()),
            _ => self.expected("a name", found),
        }
    }

    fn table_name(&mut self) -> Parsed<String> {
        let at = self.here();
        let name = self.name()?;
        match self.consume_token(&Token::Period) {
            false => Ok(name),
            true if name == "default" => self.name(),
            true => unsupported(at, "a database other than `default`"),
        }
    }

    fn sees_name(&self) -> bool {
        let clauses = ["LIMIT", "SORT BY", "CLUSTER BY", "DISTRIBUTE BY", "ROW FORMAT"];
        matches!(&self.peek_token_ref().token, Token::Word(word) if !dialect::reserved(word))
            && !clauses.iter().any(|clause| self.sees(clause))
    }

    fn alias(&mut self) -> Parsed<Option<String>> {
        (self.sees_name() || self.parse_keyword(Keyword::AS)).then(|| self.name()).transpose()
    }

    fn string(&mut self) -> Parsed<String> {
        let found = self.next_token();
        match found.token {
            Token::SingleQuotedString(text) => Ok(text),
            _ => self.expected("a string in quotes", found),
        }
    }

    fn in_parentheses<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect_token(&Token::LParen)?;
        let value = inner(self)?;
        self.expect_token(&Token::RParen)?;
        Ok(value)
    }
}
