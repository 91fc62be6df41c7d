//! Makes rustc show the errors in generated code on the author's tokens.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

fn ends(tokens: impl ToTokens) -> (Span, Span) {
    let spans: Vec<Span> =
        tokens.into_token_stream().into_iter().map(|token| token.span()).collect();
    (spans[0], spans[spans.len() - 1])
}

/// A call of the runtime's `function` whose errors rustc shows on `tokens`.
pub fn call_at(tokens: impl ToTokens, function: &str, arguments: TokenStream) -> TokenStream {
    let (first, last) = ends(tokens);
    let module = quote_spanned!(first=> __udfkit::);
    let function = function.split("::").map(|name| Ident::new(name, last));
    quote_spanned!(last=> #module #(#function)::*(#arguments))
}

/// A call of one of `UdfType`'s functions, whose errors all coincide on `ty`.
pub fn type_call(ty: impl ToTokens, function: &str, arguments: TokenStream) -> TokenStream {
    let (first, last) = ends(&ty);
    let (open, function) = (quote_spanned!(first=> <), Ident::new(function, last));
    quote_spanned!(last=> #open #ty as __udfkit::UdfType>::#function(#arguments))
}

/// `tokens`, with spans that make the compiler point at the start of `place`.
pub fn shown_at(tokens: impl ToTokens, place: impl ToTokens) -> TokenStream {
    fn locate(tokens: TokenStream, span: Span) -> TokenStream {
        let moved = tokens.into_iter().map(|mut token| {
            let located = token.span().located_at(span);
            if let TokenTree::Group(group) = &mut token {
                *group = Group::new(group.delimiter(), locate(group.stream(), span));
            }
            token.set_span(located);
            token
        });
        moved.collect()
    }
    locate(tokens.into_token_stream(), ends(place).0)
}
