//! One function or method that udfkit calls: its model, and the mistakes in its signature.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, FnArg, Pat, ReceiverKind, ReturnType, Safety, Signature, Type, TypeParamBound,
};

use crate::errors::Errors;
use crate::kind::example;

/// Owned types that a newcomer borrows, and what to write instead.
const VIEWS: [(&str, &str); 4] =
    [("String", "&str"), ("Vec", "List<T>"), ("HashMap", "Map<K, V>"), ("BTreeMap", "Map<K, V>")];

/// Types that are passed by value, though a newcomer borrows them.
const COPIED: [&str; 10] =
    ["bool", "i8", "i16", "i32", "i64", "f32", "f64", "Decimal", "NaiveDate", "NaiveDateTime"];

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    None,
    Shared,
    Mutable,
}

pub struct Method {
    /// The method's role, such as `evaluate`.
    pub role: &'static str,
    pub ident: Ident,
    pub cfgs: Vec<Attribute>,
    pub receiver: Receiver,
    pub type_parameters: Vec<Ident>,
    /// Each parameter's name and type, but for `out`.
    pub parameters: Vec<(String, Type)>,
    /// The type behind a last `&mut`.
    pub out: Option<Type>,
    /// Where to report a wrong result type.
    pub output: TokenStream,
}

impl Method {
    /// `None` if the signature has a mistake that would cause further compile errors.
    pub fn read(
        role: &'static str,
        attrs: &[Attribute],
        signature: &Signature,
        errors: &mut Errors,
    ) -> Option<Self> {
        let before = errors.count();
        check_qualifiers(signature, errors);
        let before_receiver = errors.count();
        let mut parameters = Vec::new();
        let mut receiver = Receiver::None;
        for input in &signature.inputs {
            match input {
                FnArg::Receiver(this) => receiver = read_receiver(role, this, errors),
                FnArg::Typed(typed) => parameters.push((
                    parameter_name(&typed.pat, parameters.len()),
                    ungrouped(&typed.ty).clone(),
                )),
            }
        }
        let out = parameters
            .last()
            .filter(|_| role == "evaluate")
            .and_then(|(_, ty)| behind_mut(ty))
            .cloned();
        parameters.truncate(parameters.len() - usize::from(out.is_some()));
        let method = Self {
            role,
            ident: signature.ident.clone(),
            cfgs: attrs.iter().filter(|attr| attr.path().is_ident("cfg")).cloned().collect(),
            receiver,
            type_parameters: signature
                .generics
                .type_params()
                .map(|parameter| parameter.ident.clone())
                .collect(),
            parameters,
            out,
            output: match &signature.output {
                ReturnType::Type(_, ty) => ty.to_token_stream(),
                ReturnType::Default => signature.ident.to_token_stream(),
            },
        };
        let has_receiver_error = errors.count() > before_receiver;
        if !has_receiver_error {
            method.check_shape(signature, errors);
        }
        if let ("evaluate", ReturnType::Type(_, ty)) = (role, &signature.output)
            && is_iterator(ty)
        {
            errors.add(ty, "a scalar function gives one value: write #[udtf] for a row of each item, or collect them in a `Vec`");
        }
        let plain_types = method.check_parameters(errors);
        if errors.count() == before {
            return Some(method);
        }
        errors.unchecked.extend(plain_types);
        None
    }

    pub fn takes_sql_arguments(&self) -> bool {
        matches!(self.role, "evaluate" | "iterate" | "process")
    }

    /// Whether an `impl` may have several of these, with other parameter types.
    pub fn may_repeat(&self) -> bool {
        self.takes_sql_arguments() || self.role == "migrate"
    }

    /// What tells overloads apart, as far as tokens can.
    pub fn spelling(&self) -> String {
        let (types, cfgs) = (self.parameters.iter().map(|(_, ty)| ty), &self.cfgs);
        quote!(#(#cfgs)* #(#types),*).to_string()
    }

    fn check_shape(&self, signature: &Signature, errors: &mut Errors) {
        let (count, returns) =
            (self.parameters.len(), !matches!(signature.output, ReturnType::Default));
        let is_right = match self.role {
            "evaluate" | "process" => true,
            "iterate" => self.receiver == Receiver::Mutable,
            "merge" => self.receiver == Receiver::Mutable && count == 1,
            "terminate" | "close" => self.receiver != Receiver::None && count == 0 && returns,
            "evaluate_batch" => count == 1 && returns,
            _ => self.receiver == Receiver::None && count == 1 && returns,
        };
        if !is_right || !(self.takes_sql_arguments() || self.type_parameters.is_empty()) {
            errors.add(
                &self.ident,
                format_args!("`{}` is written like `{}`", self.role, example(self.role)),
            );
        }
    }

    /// Reports the parameters that cannot be SQL arguments, and returns the others' types.
    fn check_parameters(&self, errors: &mut Errors) -> Vec<Type> {
        let mut plain_types = Vec::new();
        let parameters = self.parameters.iter().filter(|_| self.takes_sql_arguments());
        for (index, (_, ty)) in parameters.enumerate() {
            if behind_mut(ty).is_some() {
                errors.add(ty, "SQL arguments cannot be changed: remove `mut`. Only a scalar's last parameter may be `out: &mut Text`");
            } else if matches!(ty, Type::ImplTrait(_)) {
                errors.add(ty, "`impl Trait` names no SQL type: write the type, or a parameter `T` with the option `T = [i32, i64]`");
            } else if let Some(view) = instead_of_borrowing(ty) {
                errors.add(
                    ty,
                    format_args!("a SQL argument is not borrowed this way: write `{view}`"),
                );
            } else if is_named(ty, "Variadic") && index + 1 < self.parameters.len() {
                errors.add(
                    ty,
                    "`Variadic` takes all the remaining arguments: make it the last parameter",
                );
            } else if is_named(ty, "Lazy") && self.role != "evaluate" {
                errors
                    .add(ty, "only a scalar function can take a `Lazy`: take an `Option` instead");
            } else {
                plain_types.push(ty.clone());
            }
        }
        plain_types
    }
}

fn check_qualifiers(signature: &Signature, errors: &mut Errors) {
    if let Some(token) = &signature.asyncness {
        errors.add(token, "hosts call a function row by row and cannot await it: remove `async`, and use blocking calls");
    }
    if let Safety::Unsafe(token) = &signature.safety {
        errors.add(
            token,
            "any query may call this function, so it must be safe: move `unsafe` into its body",
        );
    }
    for parameter in signature.generics.const_params() {
        errors.add(parameter, "SQL cannot give a const parameter: take an argument instead");
    }
}

fn read_receiver(role: &str, receiver: &syn::Receiver, errors: &mut Errors) -> Receiver {
    let mutability = match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => mutability,
        ReceiverKind::Typed(_, ty) if let Type::Reference(reference) = &**ty => {
            &reference.mutability
        }
        _ => {
            let wanted =
                if matches!(role, "terminate" | "evaluate") { "&self" } else { "&mut self" };
            errors.add(receiver, format_args!("`{role}` may be followed by more calls, so it cannot consume `self`: write `{wanted}`"));
            &None
        }
    };
    if mutability.is_some() { Receiver::Mutable } else { Receiver::Shared }
}

fn parameter_name(pattern: &Pat, index: usize) -> String {
    let name = match pattern {
        Pat::Ident(binding) => binding.ident.unraw().to_string().trim_start_matches('_').to_owned(),
        _ => String::new(),
    };
    if name.is_empty() { format!("arg{}", index + 1) } else { name }
}

/// A type from a `macro_rules!` variable comes in an invisible group.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        _ => ty,
    }
}

fn instead_of_borrowing(ty: &Type) -> Option<&'static str> {
    let Type::Reference(reference) = ty else { return None };
    let is_text = |ty: &Type| match ty {
        Type::Reference(reference) => is_named(&reference.elem, "str"),
        _ => is_named(ty, "String"),
    };
    if matches!(&*reference.elem, Type::Slice(slice) if is_text(&slice.elem)) {
        return Some("List<&str>");
    }
    let mut all = VIEWS.into_iter().chain(COPIED.map(|name| (name, name)));
    all.find(|(owned, _)| is_named(&reference.elem, owned)).map(|(_, view)| view)
}

fn is_iterator(ty: &Type) -> bool {
    let names_it = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            bound.path.segments.last().is_some_and(|last| last.ident == "Iterator")
        }
        _ => false,
    };
    matches!(ty, Type::ImplTrait(ty) if ty.bounds.iter().any(names_it))
}

fn behind_mut(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Reference(reference) if reference.mutability.is_some() => Some(&reference.elem),
        _ => None,
    }
}

/// For early messages alone: the registry checks the same by traits, aliases included.
fn is_named(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}
