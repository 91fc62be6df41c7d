//! Walks JSON in Hive's dialect, in which a string may hold control characters, a backslash may
//! precede any character, and whatever follows the first value is ignored.

use udfkit::prelude::*;

use super::string::Quoted;

/// How deep arrays and objects may nest. Hive's parser stops here too.
const MAX_DEPTH: usize = 1000;

pub(super) enum Fault {
    Malformed,
    TooDeep,
}

pub(super) type Walk<T> = Result<T, Fault>;

/// Has `walk` pass a document, and returns whether that is a well-formed object or array.
#[inline(always)]
pub(super) fn read<'a>(
    json: Str<'a>,
    walk: impl FnOnce(&mut Reader<'a>) -> Walk<()>,
) -> Result<bool> {
    let mut reader = Reader::new(json);
    if !matches!(reader.peek(), b'{' | b'[') {
        return Ok(false);
    }
    match walk(&mut reader) {
        Ok(()) => Ok(true),
        Err(Fault::Malformed) => Ok(false),
        Err(Fault::TooDeep) => Err(format!("the JSON nests more than {MAX_DEPTH} deep").into()),
    }
}

/// A position in a JSON document, which validates the text as it moves on.
pub(super) struct Reader<'a> {
    json: Str<'a>,
    at: usize,
    depth: usize,
    /// The quotes and backslashes among the 64 bytes from `window`. With them at hand, finding the
    /// end of one string need not wait for a scan that starts at the end of the last.
    stops: u64,
    window: usize,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn new(json: Str<'a>) -> Self {
        Self { json, at: 0, depth: 0, stops: stops(json, 0), window: 0 }
    }

    /// A reader of a value that this one has passed. The rest of the document is room for its scans.
    #[inline(always)]
    pub fn again(&self, value: &'a str) -> Self {
        Self::new(self.json.narrow(value))
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.byte() {
                byte if byte > b' ' => return byte,
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return byte,
            }
        }
    }

    /// The text of the next value.
    #[inline(always)]
    pub fn value(&mut self) -> Walk<&'a str> {
        self.peek();
        let start = self.at;
        self.skip()?;
        Ok(self.json.slice(start..self.at).as_str())
    }

    /// The next punctuation mark, or the next string, number or literal.
    pub fn token(&mut self) -> Option<&'a str> {
        if !matches!(self.peek(), b'[' | b']' | b'{' | b'}' | b',' | b':') {
            return self.value().ok();
        }
        self.at += 1;
        Some(&self.json.as_str()[self.at - 1..self.at])
    }

    /// Passes the next value.
    #[inline(always)]
    pub fn skip(&mut self) -> Walk<()> {
        match self.peek() {
            b'"' => self.string().map(drop),
            b'-' | b'0'..=b'9' => self.number(),
            _ => self.skip_other(),
        }
    }

    fn skip_other(&mut self) -> Walk<()> {
        let word = match self.byte() {
            b'{' => return self.members(|reader, _| reader.skip()),
            b'[' => return self.elements(Self::skip),
            b't' => "true",
            b'f' => "false",
            _ => "null",
        };
        require(self.rest().starts_with(word.as_bytes()))?;
        self.at += word.len();
        Ok(())
    }

    /// Enters the object that comes next. `visit` gets each key, and must pass its value.
    #[inline(always)]
    pub fn members(
        &mut self,
        mut visit: impl FnMut(&mut Self, Quoted<'a>) -> Walk<()>,
    ) -> Walk<()> {
        self.items(
            b'}',
            #[inline(always)]
            |reader| {
                require(reader.peek() == b'"')?;
                let key = reader.string()?;
                require(reader.peek() == b':')?;
                reader.at += 1;
                visit(reader, key)
            },
        )
    }

    /// Enters the array that comes next. `visit` must pass one element.
    #[inline(always)]
    pub fn elements(&mut self, visit: impl FnMut(&mut Self) -> Walk<()>) -> Walk<()> {
        self.items(b']', visit)
    }

    #[inline(always)]
    fn items(&mut self, closing: u8, mut item: impl FnMut(&mut Self) -> Walk<()>) -> Walk<()> {
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        if self.depth > MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        if self.peek() != closing {
            loop {
                item(self)?;
                if self.peek() != b',' {
                    break;
                }
                self.at += 1;
            }
            require(self.byte() == closing)?;
        }
        (self.at, self.depth) = (self.at + 1, self.depth - 1);
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> Walk<Quoted<'a>> {
        let (start, mut has_escapes) = (self.at + 1, false);
        self.at = start;
        loop {
            self.reach_stop()?;
            if self.byte() == b'"' {
                self.at += 1;
                return Ok(Quoted {
                    inside: &self.json.as_str().as_bytes()[start..self.at - 1],
                    has_escapes,
                });
            }
            if let [_, b'u', digits @ ..] = self.rest() {
                require(
                    digits.get(..4).is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit)),
                )?;
            }
            (self.at, has_escapes) = (self.at + 2, true);
        }
    }

    #[inline(always)]
    fn reach_stop(&mut self) -> Walk<()> {
        loop {
            let passed = self.at - self.window;
            if passed < 64 && self.stops >> passed != 0 {
                self.at += (self.stops >> passed).trailing_zeros() as usize;
                return Ok(());
            }
            self.window += 64;
            self.at = self.at.max(self.window);
            require(self.at < self.json.len())?;
            self.stops = stops(self.json, self.window);
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Walk<()> {
        self.take(b"-");
        if !self.take(b"0") {
            self.digits()?;
        }
        if self.take(b".") {
            self.digits()?;
        }
        if self.take(b"eE") {
            self.take(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Walk<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        require(count > 0)
    }

    /// Passes the next byte if it is one of these.
    #[inline(always)]
    fn take<const N: usize>(&mut self, choices: &[u8; N]) -> bool {
        let is_next = choices.iter().any(|&choice| choice == self.byte());
        if is_next {
            self.at += 1;
        }
        is_next
    }

    #[inline(always)]
    fn byte(&self) -> u8 {
        self.json.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.json.as_str().as_bytes().get(self.at..).unwrap_or_default()
    }
}

#[inline(always)]
fn stops(json: Str, from: usize) -> u64 {
    json.mask_from(from, |byte| (byte == b'"') | (byte == b'\\'))
}

#[inline(always)]
fn require(is_well_formed: bool) -> Walk<()> {
    if is_well_formed { Ok(()) } else { Err(Fault::Malformed) }
}
