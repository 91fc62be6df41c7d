//! `sqlparser`'s tokens, mended where Hive reads the text another way.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer, Word};

use super::cursor::{Parsing, fail, needs_engine, reserved};
use super::dialect::Hive;
use super::literal;
use super::source::Location;

pub(super) const MAX_STATEMENT_BYTES: usize = 4 << 20;

pub(super) fn too_long() -> String {
    format!("a statement is longer than {} MiB", MAX_STATEMENT_BYTES >> 20)
}

/// Drops white space, unescapes and joins strings, and joins each number to its suffix.
pub(super) fn tokenize(text: &str) -> Parsing<Vec<TokenWithSpan>> {
    if text.len() > MAX_STATEMENT_BYTES {
        return fail(Location::new(1, 1), too_long());
    }
    let mut tokens: Vec<TokenWithSpan> = Vec::new();
    for next in Tokenizer::new(&Hive, text).with_unescape(false).tokenize_with_location()? {
        let TokenWithSpan { token, span } = next;
        let touches = tokens.last().is_some_and(|last| last.span.end == span.start);
        let string = |raw: &str, quote| match literal::unescape(raw, quote) {
            Ok(text) => Ok(Token::SingleQuotedString(text)),
            Err(error) => fail(span.start, error),
        };
        let token = match token {
            Token::Whitespace(_) => continue,
            Token::SingleQuotedString(raw) => string(&raw, '\'')?,
            Token::DoubleQuotedString(raw) => string(&raw, '"')?,
            Token::Number(digits, true) => Token::Number(digits + "L", false),
            Token::ExclamationMark => Token::make_keyword("NOT"),
            Token::Word(word) if word.quote_style.is_some() => {
                Token::make_word(&word.value.replace("``", "`"), word.quote_style)
            }
            Token::Word(word) if word.keyword == Keyword::DIV => {
                Token::CustomBinaryOperator("div".to_owned())
            }
            Token::Word(word) if !reserved(&word) => {
                Token::Word(Word { keyword: Keyword::NoKeyword, ..word })
            }
            token => token,
        };
        match (tokens.last_mut().map(|last| &mut last.token), token) {
            (Some(Token::SingleQuotedString(first)), Token::SingleQuotedString(second)) => {
                first.push_str(&second);
            }
            (Some(Token::Number(digits, _)), Token::Word(suffix))
                if touches && suffix.quote_style.is_none() =>
            {
                digits.push_str(&suffix.value);
            }
            (Some(Token::RParen), Token::Word(Word { keyword: Keyword::OVER, .. })) => {
                return needs_engine(span.start, "window functions (OVER)");
            }
            (_, token) => tokens.push(TokenWithSpan { token, span }),
        }
    }
    for TokenWithSpan { token, .. } in &mut tokens {
        // Hive's names may start with a digit.
        if let Token::Number(text, _) = token
            && !text.contains(['.', '+', '-'])
            && literal::split_number(text).is_none()
        {
            *token = Token::make_word(text, None);
        }
    }
    Ok(tokens)
}
