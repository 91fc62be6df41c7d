//! The options inside an attribute's parentheses.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{LitStr, Path, Token, Type};

use crate::errors::{Errors, list, nearest};
use crate::kind::Kind;

#[derive(Default)]
pub struct Options {
    pub name: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub class: Option<LitStr>,
    pub volatile: bool,
    pub state: Option<StateForm>,
    pub skip: bool,
    pub column_names: Vec<LitStr>,
    pub spelt_return_type: Option<LitStr>,
    /// Options that stand for a hook, such as `return_type = path`.
    pub hooks: Vec<(Ident, Path)>,
    /// `T = […]`.
    pub types: Vec<(Ident, Vec<Type>)>,
    pub krate: Option<Path>,
    /// Every option that was named.
    pub keys: Vec<Ident>,
}

/// How an aggregate's state travels, where not as its fields.
#[derive(Clone, Copy, PartialEq)]
pub enum StateForm {
    Serde,
    Bytes,
}

/// An attribute's position, such as on a field, and the options that are allowed there.
pub struct Place<'a> {
    pub name: &'a str,
    pub known: &'a [&'a str],
    /// The item's type parameters.
    pub variables: &'a [Ident],
}

impl Options {
    pub fn read(&mut self, tokens: TokenStream, place: &Place<'_>, errors: &mut Errors) {
        let mut tokens = tokens.into_iter().peekable();
        while tokens.peek().is_some() {
            // Each option is parsed apart, so that one mistake does not hide the next.
            let option = tokens.by_ref().take_while(
                |token| !matches!(token, TokenTree::Punct(mark) if mark.as_char() == ','),
            );
            let option = option.collect();
            errors.keep((|input: ParseStream<'_>| self.read_one(input, place)).parse2(option));
        }
    }

    /// Whether `state` is misspelt, so that nothing can be asked of the state's type.
    pub fn has_unknown_state(&self) -> bool {
        self.state.is_none() && self.keys.iter().any(|key| key == "state")
    }

    pub fn crate_path(&self) -> Path {
        self.krate.clone().unwrap_or_else(|| syn::parse_quote!(::udfkit))
    }

    fn read_one(&mut self, input: ParseStream<'_>, place: &Place<'_>) -> syn::Result<()> {
        let key = Ident::parse_any(input)
            .map_err(|_| input.error(format!("expected an option: {}", list(place.known))))?;
        let word = key.to_string();
        if self.keys.contains(&key) {
            return Err(error(&key, format!("`{word}` is given twice")));
        }
        self.keys.push(key.clone());
        if place.variables.contains(&key) {
            let types = filled(&key, value(input, &key, bracketed, "[i32, i64]")?)?;
            let spelt = |ty: &Type| ty.to_token_stream().to_string();
            let types = distinct(&key, types, spelt)?;
            self.types.push((key, types));
            return Ok(());
        }
        if !place.known.contains(&word.as_str()) {
            return Err(error(&key, unknown(&word, place)));
        }
        let is_path = input.peek2(syn::Ident::peek_any) || input.peek2(Token![::]);
        match word.as_str() {
            "name" => self.name = Some(sql_name(value(input, &key, Parse::parse, "\"my_name\"")?)?),
            "aliases" => {
                self.aliases = names(&key, value(input, &key, bracketed, "[\"other_name\"]")?)?
            }
            "class" => {
                self.class = Some(class_name(value(
                    input,
                    &key,
                    Parse::parse,
                    "\"com.example.MyFunction\"",
                )?)?)
            }
            "crate" => self.krate = Some(value(input, &key, Path::parse_mod_style, "my_udfkit")?),
            "volatile" | "skip" if !input.is_empty() => {
                return Err(error(&key, format!("`{word}` takes no value: write just `{word}`")));
            }
            "volatile" => self.volatile = true,
            "skip" => self.skip = true,
            "state" => {
                self.state = Some(value(input, &key, state_form, "serde` or `state = bytes")?)
            }
            "columns" if !is_path => {
                self.column_names =
                    names(&key, value(input, &key, bracketed, "[\"first\", \"second\"]")?)?
            }
            "return_type" if !is_path => {
                self.spelt_return_type =
                    Some(value(input, &key, Parse::parse, "\"decimal(10,2)\"")?)
            }
            _ => self.hooks.push((key.clone(), value(input, &key, Parse::parse, "my_function")?)),
        }
        Ok(())
    }
}

fn error(tokens: impl ToTokens, message: String) -> syn::Error {
    syn::Error::new_spanned(tokens, message)
}

fn unknown(word: &str, place: &Place<'_>) -> String {
    let name = place.name;
    if let Some(nearest) = nearest(word, place.known) {
        format!("{name} has no option `{word}`: did you mean `{nearest}`?")
    } else if let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.options().contains(&word)) {
        format!(
            "`{word}` is an option of {}, and means nothing on {name}: remove it",
            kind.attribute()
        )
    } else if word.len() <= 2 && word.starts_with(char::is_uppercase) {
        format!(
            "there is no type parameter `{word}` for these types: add `<{word}>`, or remove the option"
        )
    } else {
        format!("{name} has no option `{word}`: it takes {}", list(place.known))
    }
}

/// Parses `= value`, or shows how it is written.
fn value<T>(
    input: ParseStream<'_>,
    key: &Ident,
    parse: fn(ParseStream<'_>) -> syn::Result<T>,
    example: &str,
) -> syn::Result<T> {
    let rest: TokenStream = input.parse()?;
    let assigned = |input: ParseStream<'_>| input.parse::<Token![=]>().and_then(|_| parse(input));
    assigned
        .parse2(rest.clone())
        .map_err(|_| error(quote::quote!(#key #rest), format!("expected `{key} = {example}`")))
}

fn state_form(input: ParseStream<'_>) -> syn::Result<StateForm> {
    match input.parse::<Ident>()?.to_string().as_str() {
        "serde" => Ok(StateForm::Serde),
        "bytes" => Ok(StateForm::Bytes),
        _ => Err(input.error("unknown form")),
    }
}

fn bracketed<T: Parse>(input: ParseStream<'_>) -> syn::Result<Vec<T>> {
    let items;
    syn::bracketed!(items in input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&items)?.into_iter().collect())
}

fn filled<T>(key: &Ident, items: Vec<T>) -> syn::Result<Vec<T>> {
    if items.is_empty() {
        Err(error(key, format!("`{key}` is empty: fill it in, or remove it")))
    } else {
        Ok(items)
    }
}

fn names(key: &Ident, names: Vec<LitStr>) -> syn::Result<Vec<LitStr>> {
    let names = filled(key, names)?.into_iter().map(sql_name).collect::<syn::Result<_>>()?;
    distinct(key, names, LitStr::value)
}

fn distinct<T: ToTokens>(
    key: &Ident,
    items: Vec<T>,
    spelt: fn(&T) -> String,
) -> syn::Result<Vec<T>> {
    let mut seen = HashSet::new();
    match items.iter().find(|item| !seen.insert(spelt(item))) {
        Some(item) => Err(error(item, format!("`{}` is in `{key}` twice", spelt(item)))),
        None => Ok(items),
    }
}

/// A word, or an operator's symbols. SQL names are held in lower case.
fn sql_name(name: LitStr) -> syn::Result<LitStr> {
    let text = name.value();
    let is_word = text.chars().all(|c| c.is_alphanumeric() || c == '_');
    if text.is_empty() || !(is_word || text.chars().all(|c| "+-*/%&|^~=<>!".contains(c))) {
        return Err(error(&name, "a SQL name is letters, digits and underscores".to_owned()));
    }
    Ok(LitStr::new(&text.to_lowercase(), name.span()))
}

fn class_name(class: LitStr) -> syn::Result<LitStr> {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| !c.is_numeric())
            && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    if class.value().split('.').all(is_identifier) {
        Ok(class)
    } else {
        Err(error(
            &class,
            "expected a Java class name, such as \"com.example.MyFunction\"".to_owned(),
        ))
    }
}
