//! Collects mistakes, so that one compile reports them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub struct Errors {
    list: Vec<syn::Error>,
    /// The parameter types of methods that are too wrong to expand, for rustc to check all the same.
    pub unchecked: Vec<syn::Type>,
}

impl Errors {
    pub fn add(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.list.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.list.push(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.list.iter().map(syn::Error::to_compile_error));
    }
}

/// The candidate that `word` is a misspelling of, if any is close.
pub fn nearest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let scored = candidates
        .iter()
        .map(|&candidate| (strsim::osa_distance(&word.to_lowercase(), candidate), candidate));
    scored
        .min()
        .filter(|(distance, candidate)| *distance <= 1 + usize::from(candidate.len() > 6))
        .map(|(_, candidate)| candidate)
}

/// `a`, `b` and `c`.
pub fn list(words: &[&str]) -> String {
    match words {
        [most @ .., last] if !most.is_empty() => format!("`{}` and `{last}`", most.join("`, `")),
        _ => format!("`{}`", words.concat()),
    }
}
