//! What every part of the parser uses to read words and to report errors.

use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, Word};

use super::source::UNSUPPORTED;

pub(super) type Parsing<T> = Result<T, ParserError>;

/// The words that need backquotes as names. To `sqlparser`, no other word is a keyword.
const RESERVED: &str = "ALL AND AS BETWEEN BY CASE CROSS DISTINCT ELSE END EXCEPT FALSE FROM FULL \
    GROUP HAVING IN INNER INSERT INTERSECT INTO IS JOIN LATERAL LEFT LIKE MINUS NOT NULL ON OR \
    ORDER OVER REGEXP RIGHT RLIKE SELECT TABLESAMPLE THEN TRUE UNION USING WHEN WHERE WINDOW WITH";

pub(super) fn reserved(word: &Word) -> bool {
    word.quote_style.is_none() && RESERVED.split(' ').any(|r| r.eq_ignore_ascii_case(&word.value))
}

/// An error in the form of `sqlparser`'s own, which end with their place.
pub(super) fn fail<T>(at: Location, message: impl std::fmt::Display) -> Parsing<T> {
    Err(ParserError::ParserError(format!("{message}{at}")))
}

pub(super) fn unsupported<T>(at: Location, what: impl std::fmt::Display) -> Parsing<T> {
    fail(at, format_args!("{what} is {UNSUPPORTED}"))
}

/// Refuses what only a full engine does.
pub(super) fn needs_engine<T>(at: Location, what: &str) -> Parsing<T> {
    let advice = "run the query on Hive, Spark or DataFusion, where the same functions work";
    fail(at, format_args!("{what} are {UNSUPPORTED}: {advice}"))
}

/// Hive's words and names, on top of `sqlparser`'s cursor.
pub(super) trait Cursor {
    fn here(&self) -> Location;

    /// Whether the next tokens are these words, given in upper case with spaces between them.
    fn sees(&self, words: &str) -> bool;

    fn eat(&mut self, words: &str) -> bool;

    fn expect(&mut self, words: &str) -> Parsing<()>;

    /// Refuses by its name the first of `clauses` that comes next.
    fn refuse(&self, clauses: &[&str]) -> Parsing<()>;

    /// Reads a name, and gives it in lower case.
    fn name(&mut self) -> Parsing<String>;

    fn table_name(&mut self) -> Parsing<String>;

    /// Whether the next token is a word that starts no clause.
    fn sees_name(&self) -> bool;

    /// A name with or without AS, if one comes next.
    fn alias(&mut self) -> Parsing<Option<String>>;

    fn string(&mut self) -> Parsing<String>;

    fn in_parentheses<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsing<T>) -> Parsing<T>;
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

    fn expect(&mut self, words: &str) -> Parsing<()> {
        if self.eat(words) { Ok(()) } else { self.expected_ref(words, self.peek_token_ref()) }
    }

    fn refuse(&self, clauses: &[&str]) -> Parsing<()> {
        let found = clauses.iter().find(|clause| self.sees(clause));
        found.map_or(Ok(()), |clause| unsupported(self.here(), clause))
    }

    fn name(&mut self) -> Parsing<String> {
        let found = self.next_token();
        match &found.token {
            Token::Word(word) => Ok(word.value.to_lowercase()),
            _ => self.expected("a name", found),
        }
    }

    fn table_name(&mut self) -> Parsing<String> {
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
        matches!(&self.peek_token_ref().token, Token::Word(word) if !reserved(word))
            && !clauses.iter().any(|clause| self.sees(clause))
    }

    fn alias(&mut self) -> Parsing<Option<String>> {
        (self.sees_name() || self.parse_keyword(Keyword::AS)).then(|| self.name()).transpose()
    }

    fn string(&mut self) -> Parsing<String> {
        let found = self.next_token();
        match found.token {
            Token::SingleQuotedString(text) => Ok(text),
            _ => self.expected("a string in quotes", found),
        }
    }

    fn in_parentheses<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsing<T>) -> Parsing<T> {
        self.expect_token(&Token::LParen)?;
        let value = inner(self)?;
        self.expect_token(&Token::RParen)?;
        Ok(value)
    }
}
