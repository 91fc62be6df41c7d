//! Just enough of Java's class file format to need no JDK: straight-line methods and annotations.

use udfkit_core::{Error, FunctionInfo, Result};

/// Java 8, the oldest that runs a supported Hive.
const VERSION: u16 = 52;
const PUBLIC: u16 = 0x01;
const PUBLIC_FINAL_SUPER: u16 = 0x31;

const UTF8: u8 = 1;
const INTEGER: u8 = 3;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const METHOD: u8 = 10;
const NAME_AND_TYPE: u8 = 12;

pub const ACONST_NULL: u8 = 0x01;
pub const ALOAD: u8 = 0x19;
pub const ALOAD_0: u8 = 0x2a;
pub const ARETURN: u8 = 0xb0;
pub const RETURN: u8 = 0xb1;
pub const INVOKE_SPECIAL: u8 = 0xb7;
pub const INVOKE_STATIC: u8 = 0xb8;
const CHECK_CAST: u8 = 0xc0;
const LDC_W: u8 = 0x13;

/// The value of an annotation's element.
pub enum Element<'a> {
    Text(&'a str),
    Flag(bool),
    Classes(&'a [String]),
}

/// A public final class in the making. Class names are internal ones, with slashes.
pub struct ClassFile {
    pool: Vec<Vec<u8>>,
    this: u16,
    base: u16,
    methods: Vec<Vec<u8>>,
    annotations: Vec<Vec<u8>>,
}

impl ClassFile {
    pub fn new(name: &str, base: &str) -> Self {
        let mut class =
            Self { pool: vec![], this: 0, base: 0, methods: vec![], annotations: vec![] };
        class.this = class.class(name);
        class.base = class.class(base);
        class
    }

    /// The instruction that pushes a string.
    pub fn push_string(&mut self, text: &str) -> Vec<u8> {
        let text = self.utf8(text);
        tagged(LDC_W, &[self.constant(tagged(STRING, &[text]))])
    }

    /// The instruction that calls a method.
    pub fn invoke(&mut self, opcode: u8, class: &str, name: &str, descriptor: &str) -> Vec<u8> {
        let parts = [self.utf8(name), self.utf8(descriptor)];
        let method = [self.class(class), self.constant(tagged(NAME_AND_TYPE, &parts))];
        tagged(opcode, &[self.constant(tagged(METHOD, &method))])
    }

    /// The instruction that casts the top of the stack to a class.
    pub fn check_cast(&mut self, class: &str) -> Vec<u8> {
        tagged(CHECK_CAST, &[self.class(class)])
    }

    /// Adds a public method without branches, whose stack and locals each fit `slots`.
    pub fn method(&mut self, name: &str, descriptor: &str, slots: u16, code: &[u8]) {
        self.generic_method(name, [descriptor; 2], slots, code);
    }

    /// As [`method`](Self::method), with a descriptor and then the same with its type arguments.
    pub fn generic_method(
        &mut self,
        name: &str,
        [descriptor, generic]: [&str; 2],
        slots: u16,
        code: &[u8],
    ) {
        let (handlers, code_attributes) = (0, 0);
        let body =
            [words(&[slots, slots]), sized(code), words(&[handlers, code_attributes])].concat();
        let attributes = [("Code", body), ("Signature", words(&[self.utf8(generic)]))]
            .map(|(name, bytes)| [words(&[self.utf8(name)]), sized(&bytes)].concat());
        let head = [PUBLIC, self.utf8(name), self.utf8(descriptor)];
        self.methods.push([words(&head), counted(&attributes)].concat());
    }

    pub fn annotate(&mut self, annotation: &str, elements: &[(&str, Element)]) {
        let mut bytes = words(&[self.utf8(&format!("L{annotation};")), elements.len() as u16]);
        for (name, value) in elements {
            bytes.extend(self.utf8(name).to_be_bytes());
            bytes.extend(match *value {
                Element::Text(text) => tagged(b's', &[self.utf8(text)]),
                Element::Classes(classes) => {
                    let classes: Vec<_> = (classes.iter())
                        .map(|class| tagged(b'c', &[self.utf8(&format!("L{class};"))]))
                        .collect();
                    [vec![b'['], counted(&classes)].concat()
                }
                Element::Flag(flag) => {
                    tagged(b'Z', &[self.constant(tagged(INTEGER, &[0, flag.into()]))])
                }
            });
        }
        self.annotations.push(bytes);
    }

    pub fn finish(mut self) -> Vec<u8> {
        let annotations = self.utf8("RuntimeVisibleAnnotations");
        let (interfaces, fields, attributes) = (0, 0, 1);
        [
            words(&[0xCAFE, 0xBABE, 0, VERSION, self.pool.len() as u16 + 1]),
            self.pool.concat(),
            words(&[PUBLIC_FINAL_SUPER, self.this, self.base, interfaces, fields]),
            counted(&self.methods),
            words(&[attributes, annotations]),
            sized(&counted(&self.annotations)),
        ]
        .concat()
    }

    fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.constant(tagged(CLASS, &[name]))
    }

    fn utf8(&mut self, text: &str) -> u16 {
        self.constant(utf8_constant(&modified_utf8(text)))
    }

    fn constant(&mut self, entry: Vec<u8>) -> u16 {
        let index = self.pool.iter().position(|known| *known == entry).unwrap_or_else(|| {
            self.pool.push(entry);
            self.pool.len() - 1
        });
        index as u16 + 1
    }
}

/// The name of a function's class, with dots.
pub fn class_name(function: &FunctionInfo) -> &str {
    function.class.as_deref().expect("an exported function has a class")
}

/// The name of a function's class, with slashes.
pub fn internal_name(function: &FunctionInfo) -> Result<String> {
    let class = class_name(function);
    let is_identifier = |part: &str| {
        part.starts_with(|first: char| !first.is_numeric())
            && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    if !class.split('.').all(is_identifier) {
        return Err(Error::new(format_args!(
            "the class of {}, `{class}`, is not a Java class name",
            function.origin
        )));
    }
    Ok(class.replace('.', "/"))
}

/// Copies a compiled class, with `rename` applied to each of its names and strings that is ASCII.
pub fn rename(class: &[u8], rename: impl Fn(&str) -> String) -> Result<Vec<u8>> {
    let word = |at: usize| usize::from(u16::from_be_bytes([class[at], class[at + 1]]));
    let mut at = 10;
    let mut copy = class[..at].to_vec();
    let mut index = 1;
    while index < word(8) {
        let (length, slots) = match class[at] {
            UTF8 => (3 + word(at + 1), 1),
            7 | 8 | 16 => (3, 1),
            15 => (4, 1),
            3 | 4 | 9..=12 | 18 => (5, 1),
            5 | 6 => (9, 2),
            tag => {
                return Err(Error::new(format!("the shim has a constant of unknown kind {tag}")));
            }
        };
        let entry = &class[at..at + length];
        if class[at] == UTF8 && entry[3..].is_ascii() {
            copy.extend(utf8_constant(&modified_utf8(&rename(str::from_utf8(&entry[3..])?))));
        } else {
            copy.extend(entry);
        }
        at += length;
        index += slots;
    }
    copy.extend(&class[at..]);
    Ok(copy)
}

/// Java's own encoding: NUL takes two bytes, and each half of a surrogate pair three. Text past
/// the 64 KiB that a constant holds is cut off.
fn modified_utf8(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for unit in text.encode_utf16() {
        let six_bits = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
        match unit {
            _ if bytes.len() + 3 > usize::from(u16::MAX) => break,
            1..0x80 => bytes.push(unit as u8),
            0 | 0x80..0x800 => bytes.extend([0xc0 | (unit >> 6) as u8, six_bits(0)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, six_bits(6), six_bits(0)]),
        }
    }
    bytes
}

fn utf8_constant(text: &[u8]) -> Vec<u8> {
    [&tagged(UTF8, &[text.len() as u16]), text].concat()
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn tagged(tag: u8, values: &[u16]) -> Vec<u8> {
    [vec![tag], words(values)].concat()
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn counted(items: &[Vec<u8>]) -> Vec<u8> {
    [words(&[items.len() as u16]), items.concat()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_in_javas_encoding() {
        assert_eq!(modified_utf8("a\0é🚀"), b"a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xba\x80");
        assert_eq!(modified_utf8(&"€".repeat(30_000)).len(), 65_535);
    }

    #[test]
    fn relocating_gives_the_class_that_the_new_name_would() {
        let class = |package: &str| {
            let mut class = ClassFile::new(&format!("{package}/A"), &format!("{package}/B"));
            class.method("f", &format!("(L{package}/A;L{package}/B;)V"), 3, &[RETURN]);
            class.finish()
        };
        assert_eq!(
            rename(&class("old"), |text| text.replace("old/", "much/longer/")).unwrap(),
            class("much/longer")
        );
    }
}
