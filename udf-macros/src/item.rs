//! The annotated `fn` or `impl`: its model, and the mistakes in its set of methods.

use heck::ToSnakeCase;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{
    Attribute, Expr, Generics, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, Meta, Type,
    Visibility, parse_quote,
};

use crate::errors::{Errors, nearest};
use crate::kind::{Kind, example};
use crate::method::{Method, Receiver, ungrouped};
use crate::options::Options;

/// Method names that authors bring from Java and elsewhere, and ours for each.
const HABITS: [(&str, &str); 8] = [
    ("eval", "evaluate"),
    ("init", "initialize"),
    ("update", "iterate"),
    ("combine", "merge"),
    ("finish", "terminate"),
    ("get_display_string", "display"),
    ("result_type", "return_type"),
    ("forward", "process"),
];

pub struct Model {
    pub ident: Ident,
    pub docs: Vec<Expr>,
    /// `None` for a plain `fn`.
    pub self_type: Option<Type>,
    pub impl_parameters: Vec<Ident>,
    pub methods: Vec<Method>,
    /// Whether an `initialize` was written, even if a mistake keeps it out of `methods`.
    has_initialize: bool,
}

/// The type parameters for which options may list types.
pub fn type_parameters(item: &Item, kind: Kind) -> Vec<Ident> {
    let generics: Vec<&Generics> = match item {
        Item::Fn(function) => vec![&function.sig.generics],
        Item::Impl(block) => {
            let overloads =
                functions(block).filter(|function| function.sig.ident == kind.row_method());
            overloads.map(|function| &function.sig.generics).chain([&block.generics]).collect()
        }
        _ => Vec::new(),
    };
    generics
        .into_iter()
        .flat_map(Generics::type_params)
        .map(|parameter| parameter.ident.clone())
        .collect()
}

/// Reads the item, and readies it to be emitted: overloads get names of their own.
pub fn read(item: &mut Item, kind: Kind, options: &Options, errors: &mut Errors) -> Option<Model> {
    let mut variables = type_parameters(item, kind);
    variables.retain(|variable| !options.keys.contains(variable));
    variables.dedup();
    for variable in &variables {
        errors.add(variable, format_args!("list the types of `{variable}` in the attribute, as in `{variable} = [i32, i64]`, or use `Any`"));
    }
    let attribute = kind.attribute();
    match item {
        Item::Fn(function) if kind != Kind::Aggregate => {
            read_function(function, kind, options, errors)
        }
        Item::Impl(block) => read_impl(block, kind, options, errors),
        Item::Fn(function) => {
            errors.add(&function.sig.ident, "an aggregate has a state: put #[udaf] on an `impl` with `iterate`, `merge` and `terminate`");
            None
        }
        Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. }) => {
            errors.add(
                &ident,
                format_args!("{attribute} goes on the `impl {ident}` block, not on the type"),
            );
            None
        }
        _ => {
            errors.add(
                item.to_token_stream().into_iter().next(),
                format_args!("{attribute} goes on a `fn` or an `impl` block"),
            );
            None
        }
    }
}

fn read_function(
    function: &mut ItemFn,
    kind: Kind,
    options: &Options,
    errors: &mut Errors,
) -> Option<Model> {
    if let Some(receiver) = function.sig.receiver() {
        errors.add(
            receiver,
            format_args!(
                "put {} on the `impl` block, and name this method `{}`",
                kind.attribute(),
                kind.row_method()
            ),
        );
        return None;
    }
    // A macro cannot see that it is inside an `impl`, but this name is a sure enough sign.
    if function.sig.ident == "evaluate" && options.name.is_none() {
        errors.add(&function.sig.ident, format_args!("put {} on the `impl` block. For a function that SQL calls `evaluate`, write `name = \"evaluate\"`", kind.attribute()));
        return None;
    }
    let method = Method::read(kind.row_method(), &function.attrs, &function.sig, errors)?;
    ready(&mut function.attrs);
    Some(Model {
        ident: method.ident.clone(),
        docs: docs(&function.attrs),
        self_type: None,
        impl_parameters: Vec::new(),
        methods: vec![method],
        has_initialize: false,
    })
}

fn read_impl(
    block: &mut ItemImpl,
    kind: Kind,
    options: &Options,
    errors: &mut Errors,
) -> Option<Model> {
    if let Some((path, _)) = &block.trait_ {
        errors.add(
            path,
            format_args!(
                "{} goes on the type's own `impl` block, not on a trait's",
                kind.attribute()
            ),
        );
        return None;
    }
    let Type::Path(path) = ungrouped(&block.self_ty) else {
        errors.add(&block.self_ty, "expected a struct or an enum of your own");
        return None;
    };
    let mut model = Model {
        ident: path.path.segments.last()?.ident.clone(),
        docs: docs(&block.attrs),
        self_type: Some(ungrouped(&block.self_ty).clone()),
        impl_parameters: block
            .generics
            .type_params()
            .map(|parameter| parameter.ident.clone())
            .collect(),
        methods: Vec::new(),
        has_initialize: functions(block).any(|function| function.sig.ident == "initialize"),
    };
    let mut is_complete = check_method_names(block, kind, errors);
    let mut seen: Vec<&str> = Vec::new();
    for function in block
        .items
        .iter_mut()
        .filter_map(|item| if let ImplItem::Fn(function) = item { Some(function) } else { None })
    {
        let Some(&role) = kind.methods().iter().find(|&&role| function.sig.ident == role) else {
            continue;
        };
        let method = Method::read(role, &function.attrs, &function.sig, errors);
        let written = function.sig.ident.clone();
        seen.push(role);
        let number = seen.iter().filter(|&&earlier| earlier == role).count();
        if number > 1 {
            function.sig.ident = format_ident!("{role}_{number}", span = written.span());
        }
        ready(&mut function.attrs);
        let Some(method) = method else {
            is_complete &= role == kind.row_method();
            continue;
        };
        let is_twin = |other: &Method| {
            other.role == role && (!method.may_repeat() || other.spelling() == method.spelling())
        };
        if model.methods.iter().any(is_twin) {
            let what = if method.may_repeat() {
                "with the same parameter types: change them, or remove one"
            } else {
                "here: remove one"
            };
            errors.add(written, format_args!("there is already {} `{role}` {what}", article(role)));
        } else if options.keys.contains(&written) {
            errors.add(written, format_args!("`{role}` is also given as an option: keep one"));
        } else {
            if method.takes_sql_arguments() && !docs(&function.attrs).is_empty() {
                model.docs.extend([parse_quote!("")].into_iter().chain(docs(&function.attrs)));
            }
            model.methods.push(Method { ident: function.sig.ident.clone(), ..method });
        }
    }
    let overloads = || model.methods.iter().filter(|method| method.takes_sql_arguments());
    if let Some(batch) = model.method("evaluate_batch")
        && overloads().count() > 0
        && overloads().all(|method| method.receiver == Receiver::Mutable)
    {
        errors.add(&batch.ident, "`evaluate(&mut self)` must see every row, so `evaluate_batch` would never be called: remove it");
    }
    if !is_complete || options.has_unknown_state() {
        // The overloads' types are still worth checking.
        model.methods.retain(Method::takes_sql_arguments);
    }
    Some(model)
}

/// Reports methods that are missing, and those that look like ours but would never be called.
fn check_method_names(block: &ItemImpl, kind: Kind, errors: &mut Errors) -> bool {
    let has = |name: &str| functions(block).any(|function| function.sig.ident == name);
    let mut missing: Vec<&str> =
        kind.required_methods().iter().copied().filter(|&name| !has(name)).collect();
    let before = errors.count();
    for function in functions(block)
        .filter(|function| !kind.methods().iter().any(|&name| function.sig.ident == name))
    {
        let (ident, word) = (&function.sig.ident, function.sig.ident.to_string().to_snake_case());
        let habit = HABITS
            .iter()
            .find(|(habit, ours)| *habit == word && kind.methods().contains(ours))
            .map(|(_, ours)| *ours);
        let meant = habit
            .or_else(|| nearest(&word, kind.methods()))
            .filter(|&meant| !has(meant) || meant == kind.row_method());
        let is_helper = || {
            !matches!(function.vis, Visibility::Inherited)
                || mentions(block.to_token_stream(), ident) > 1
        };
        let owner = Kind::ALL.into_iter().find(|other| other.methods().contains(&word.as_str()));
        match (meant, owner) {
            (Some(meant), _) if missing.contains(&meant) || !is_helper() => {
                missing.retain(|&name| name != meant);
                errors.add(
                    ident,
                    format_args!(
                        "{} never calls `{ident}`: did you mean `{meant}`?",
                        kind.attribute()
                    ),
                );
            }
            (_, Some(owner)) if !is_helper() => {
                let advice = if word == owner.row_method() && missing.contains(&kind.row_method()) {
                    missing.retain(|&name| name != kind.row_method());
                    format!("write `{}`", kind.row_method())
                } else {
                    "remove it".to_owned()
                };
                errors.add(
                    ident,
                    format_args!(
                        "`{ident}` belongs to {}, and {} never calls it: {advice}",
                        owner.attribute(),
                        kind.attribute()
                    ),
                );
            }
            _ if word == "terminate_partial" && !is_helper() => {
                errors.add(
                    ident,
                    "the state's fields are the partial result already: remove this method",
                );
            }
            _ => {}
        }
    }
    for name in missing {
        errors.add(
            &block.self_ty,
            format_args!(
                "{} needs {} `{name}`: add `{}`",
                kind.attribute(),
                article(name),
                example(name)
            ),
        );
    }
    errors.count() == before
}

impl Model {
    /// The SQL name, unless an option gives another.
    pub fn default_name(&self) -> String {
        let item = self.ident.unraw().to_string();
        // A `fn` keeps its name as it is: snake case would drop its underscores.
        if self.self_type.is_some() || item.contains(char::is_uppercase) {
            item.to_snake_case()
        } else {
            item
        }
    }

    pub fn method(&self, role: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.role == role)
    }

    pub fn needs_instance(&self) -> bool {
        if self.has_initialize {
            return self.method("initialize").is_some();
        }
        self.methods.iter().any(|method| method.receiver != Receiver::None)
    }
}

fn functions(block: &ItemImpl) -> impl Iterator<Item = &ImplItemFn> {
    block
        .items
        .iter()
        .filter_map(|item| if let ImplItem::Fn(function) = item { Some(function) } else { None })
}

fn article(word: &str) -> &'static str {
    if word.starts_with(['a', 'e', 'i']) { "an" } else { "a" }
}

pub fn mentions(tokens: TokenStream, ident: &Ident) -> usize {
    let count = |token| match token {
        TokenTree::Ident(found) => usize::from(found == *ident),
        TokenTree::Group(group) => mentions(group.stream(), ident),
        _ => 0,
    };
    tokens.into_iter().map(count).sum()
}

pub fn docs(attrs: &[Attribute]) -> Vec<Expr> {
    let text = |attr: &Attribute| match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(pair.value.clone()),
        _ => None,
    };
    attrs.iter().filter_map(text).collect()
}

/// Lets the body inline into its loop, and lets `Str` and `List<T>` hide their lifetimes.
fn ready(attrs: &mut Vec<Attribute>) {
    if !attrs.iter().any(|attr| attr.path().is_ident("inline")) {
        attrs.push(parse_quote!(#[inline]));
    }
    attrs.push(parse_quote!(#[allow(mismatched_lifetime_syntaxes, clippy::too_many_arguments)]));
}
