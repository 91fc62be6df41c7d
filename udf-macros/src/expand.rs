//! Expands an attribute to a descriptor, with a closure for each method that a driver calls.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, Type};

use crate::errors::Errors;
use crate::item::{self, Model};
use crate::kind::Kind;
use crate::method::{Method, Receiver};
use crate::options::{Options, Place, StateForm};
use crate::spans::{call_at, shown_at};

pub fn attribute(kind: Kind, option_tokens: TokenStream, tokens: TokenStream) -> TokenStream {
    // The item is emitted whatever is wrong, so that its callers and the editor still see it.
    let mut item = match syn::parse2(tokens.clone()) {
        Ok(item) => item,
        Err(error) => return [tokens, error.to_compile_error()].into_iter().collect(),
    };
    let (mut errors, mut options) = (Errors::default(), Options::default());
    let variables = &item::type_parameters(&item, kind);
    let place = Place { name: kind.attribute(), known: kind.options(), variables };
    options.read(option_tokens, &place, &mut errors);
    let mut declarations = Vec::new();
    if let Some(model) = item::read(&mut item, kind, &options, &mut errors) {
        let name = options.name.as_ref().map_or_else(|| model.default_name(), syn::LitStr::value);
        for alias in options.aliases.iter().filter(|alias| alias.value() == name) {
            errors.add(
                alias,
                format_args!("`{name}` is the function's name already: remove this alias"),
            );
        }
        check_column_count(&model, &options, &mut errors);
        for types in choices(&model.impl_parameters, &options) {
            let mut self_type = model.self_type.clone();
            self_type
                .iter_mut()
                .for_each(|ty| Substitute(&model.impl_parameters, &types).visit_type_mut(ty));
            declarations.push(
                Expansion { kind, options: &options, model: &model, self_type, impl_types: types }
                    .declaration(&name),
            );
        }
    }
    let checks = errors.unchecked.iter().filter_map(|ty| check_alone(ty, variables));
    let expansion: TokenStream = declarations
        .iter()
        .map(|declaration| quote!(__udfkit::submit! { #declaration }))
        .chain(checks)
        .collect();
    let krate = options.crate_path();
    // A misplaced attribute may be where no constant can stand.
    let constant = (!expansion.is_empty())
        .then(|| quote!(const _: () = { use #krate::__private as __udfkit; #expansion };));
    quote!(#item #errors #constant)
}

/// Has rustc check a parameter's type outside its function, unless it names that function's generics.
fn check_alone(ty: &Type, variables: &[Ident]) -> Option<TokenStream> {
    struct Elide;
    impl VisitMut for Elide {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            lifetime.ident = Ident::new("_", lifetime.ident.span());
        }
    }
    let this = format_ident!("Self");
    let is_generic =
        variables.iter().chain([&this]).any(|name| item::mentions(ty.to_token_stream(), name) > 0);
    let mut ty = ty.clone();
    Elide.visit_type_mut(&mut ty);
    let check = quote_spanned!(ty.span()=> __udfkit::param::<#ty, _>(__udfkit::End));
    (!is_generic).then(|| quote!(const _: fn() = || { #check; };))
}

/// Checks `columns = […]` against a row that is written as a tuple. The registry checks other rows.
fn check_column_count(model: &Model, options: &Options, errors: &mut Errors) {
    struct FindRow(Option<usize>);
    impl VisitMut for FindRow {
        fn visit_assoc_type_mut(&mut self, binding: &mut syn::AssocType) {
            if let (true, Type::Tuple(row)) = (binding.ident == "Item", &binding.ty) {
                self.0.get_or_insert(row.elems.len());
            }
        }
    }
    let mut row = FindRow(None);
    model
        .methods
        .iter()
        .filter_map(|method| syn::parse2(method.output.clone()).ok())
        .for_each(|mut ty| row.visit_type_mut(&mut ty));
    let names = &options.column_names;
    if let Some(count) = row.0.filter(|&count| !names.is_empty() && count != names.len()) {
        errors.add(
            quote!(#(#names)*),
            format_args!(
                "a row has {count} columns, so `columns` needs {count} names, not {}",
                names.len()
            ),
        );
    }
}

/// Every way to give each parameter one of its listed types.
fn choices<'a>(parameters: &[Ident], options: &'a Options) -> Vec<Vec<&'a Type>> {
    parameters.iter().fold(vec![Vec::new()], |chosen, parameter| {
        let types = || {
            options.types.iter().filter(|(key, _)| key == parameter).flat_map(|(_, types)| types)
        };
        chosen.iter().flat_map(|earlier| types().map(|ty| [&earlier[..], &[ty]].concat())).collect()
    })
}

struct Substitute<'a>(&'a [Ident], &'a [&'a Type]);

impl VisitMut for Substitute<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match self
            .0
            .iter()
            .position(|parameter| matches!(ty, Type::Path(path) if path.path.is_ident(parameter)))
        {
            Some(index) => *ty = self.1[index].clone(),
            None => visit_mut::visit_type_mut(self, ty),
        }
    }
}

/// A local name that no item of the author's can shadow or be shadowed by.
fn local(name: &str) -> Ident {
    format_ident!("__{name}", span = Span::mixed_site())
}

struct Expansion<'a> {
    kind: Kind,
    options: &'a Options,
    model: &'a Model,
    self_type: Option<Type>,
    /// The types that this declaration gives to the `impl`'s parameters.
    impl_types: Vec<&'a Type>,
}

impl Expansion<'_> {
    fn declaration(&self, name: &str) -> TokenStream {
        let Self { options, model, .. } = self;
        let item = model.ident.unraw().to_string();
        let (docs, aliases, class, column_names) =
            (&model.docs, &options.aliases, options.class.iter(), &options.column_names);
        let kind = match self.kind {
            Kind::Scalar => quote!(Scalar),
            Kind::Aggregate => quote!(Aggregate),
            Kind::Table => quote!(Table),
        };
        let overloads =
            model.methods.iter().filter(|method| method.takes_sql_arguments()).flat_map(|method| {
                choices(&method.type_parameters, options)
                    .into_iter()
                    .map(|types| self.overload(method, &types))
            });
        let (hooks, values): (Vec<_>, Vec<_>) =
            self.hooks().into_iter().map(|(hook, value)| (format_ident!("{hook}"), value)).unzip();
        let volatile = options.volatile;
        quote! {
            __udfkit::Declaration {
                kind: __udfkit::Kind::#kind,
                name: #name,
                aliases: &[#(#aliases),*],
                doc: &[#(#docs),*],
                module: ::core::module_path!(),
                item: #item,
                location: (::core::file!(), ::core::line!()),
                volatile: #volatile,
                column_names: &[#(#column_names),*],
                overloads: &[#(#overloads),*],
                #(class: ::core::option::Option::Some(#class),)*
                #(#hooks: ::core::option::Option::Some(#values),)*
                ..__udfkit::Declaration::EMPTY
            }
        }
    }

    fn overload(&self, method: &Method, types: &[&Type]) -> TokenStream {
        let (cfgs, names, run) =
            (&method.cfgs, method.parameters.iter().map(|(name, _)| name), self.run(method, types));
        let (has_receiver, mutates) =
            (method.receiver != Receiver::None, method.receiver == Receiver::Mutable);
        quote! {
            #(#cfgs)*
            __udfkit::Overload { parameters: &[#(#names),*], has_receiver: #has_receiver, mutates: #mutates, run: #run }
        }
    }

    /// The closure that hands `method` to its driver.
    fn run(&self, method: &Method, types: &[&Type]) -> TokenStream {
        let (op, out) = (local("op"), method.out.as_ref().map(|_| local("out")));
        let names: Vec<Ident> =
            (0..method.parameters.len()).map(|index| local(&format!("arg{index}"))).collect();
        let values = names.iter().rev().fold(quote!(()), |rest, name| quote!((#name, #rest)));
        let params = method
            .parameters
            .iter()
            .rev()
            .fold(quote!(__udfkit::End), |rest, (_, ty)| call_at(ty, "param", rest));
        let (this, call) = self.call(method, types, names.iter().chain(&out));
        let result = |marker| call_at(&method.output, marker, quote!());
        let is_pure = !self.options.volatile && method.receiver != Receiver::Mutable;
        let (driver, markers) = match (method.role, &method.out) {
            ("evaluate", None) => (quote!(scalar::<#is_pure, _, _, _>), vec![result("returns")]),
            ("evaluate", Some(writer)) => {
                (quote!(writer), vec![result("ends"), call_at(writer, "writes", quote!())])
            }
            ("iterate", _) => (quote!(iterate), vec![result("ends")]),
            _ => (quote!(table), vec![result("yields")]),
        };
        quote!(|#op| __udfkit::#driver(#op, #params, #(#markers,)* #[inline(always)] |#this, #values, #out| #call))
    }

    /// The closure parameter that receives `self`, and the call of `method`.
    fn call(
        &self,
        method: &Method,
        types: &[&Type],
        arguments: impl IntoIterator<Item: ToTokens>,
    ) -> (TokenStream, TokenStream) {
        let (this, ident, self_type) = (local("this"), &method.ident, &self.self_type);
        let places = method.parameters.iter().map(|(_, ty)| ty).chain(&method.out);
        let arguments =
            arguments.into_iter().zip(places).map(|(argument, ty)| shown_at(argument, ty));
        let owner = self_type.as_ref().map(|ty| quote_spanned!(ident.span()=> <#ty>::));
        let types = (!types.is_empty()).then(|| quote!(::<#(#types),*>));
        // With no type written, the reference keeps the lifetime that the driver gives it.
        let (parameter, receiver) = match method.receiver {
            Receiver::None => (quote!(_: &mut ()), None),
            _ => (quote!(#this), Some(quote!(__udfkit::this::<#self_type>(#this),))),
        };
        (parameter, quote_spanned!(ident.span()=> #owner #ident #types(#receiver #(#arguments),*)))
    }

    /// How an aggregate's state travels.
    fn codec(&self) -> TokenStream {
        let ty = &self.self_type;
        let at_type = |tokens| shown_at(tokens, ty);
        let (state, bytes) = (local("state"), local("bytes"));
        let written = at_type(quote!(__udfkit::Converted::into_converted(<#ty>::to_bytes(#state))));
        let read = at_type(quote!(__udfkit::Converted::into_converted(<#ty>::from_bytes(#bytes))));
        match self.options.state {
            None => call_at(ty, "by_fields", quote!()),
            Some(StateForm::Serde) => call_at(ty, "by_serde", quote!()),
            Some(StateForm::Bytes) => quote!({
                struct __ByteForm;
                impl __udfkit::ByteForm for __ByteForm {
                    type State = #ty;
                    fn to_bytes(#state: &mut #ty) -> __udfkit::Result<::std::vec::Vec<::core::primitive::u8>> { #written }
                    fn from_bytes(#bytes: &[::core::primitive::u8]) -> __udfkit::Result<#ty> { #read }
                }
                __udfkit::ByBytes(__ByteForm)
            }),
        }
    }

    /// Hands one `migrate` to the driver, with the codec of the old state that it takes.
    fn migration(&self, method: &Method) -> TokenStream {
        let (old, mut ty) = (local("old"), method.parameters[0].1.clone());
        Substitute(&self.model.impl_parameters, &self.impl_types).visit_type_mut(&mut ty);
        let preference = if self.options.state == Some(StateForm::Serde) {
            "preferring_serde"
        } else {
            "preferring_fields"
        };
        let preference = Ident::new(preference, ty.span());
        let (cfgs, body) = (&method.cfgs, self.call(method, &[], [&old]).1);
        quote!(#(#cfgs)* {
            #[allow(unused_imports)]
            use __udfkit::{FieldsFallback as _, SerdeFallback as _};
            let codec = __udfkit::OldState::<#ty>(::core::marker::PhantomData).#preference();
            __udfkit::migration(codec, |#old| #body)
        })
    }

    /// The descriptor's optional fields.
    fn hooks(&self) -> Vec<(&'static str, TokenStream)> {
        let Self { model, options, self_type, .. } = self;
        let (call, op) = (local("call"), local("op"));
        let checked = |method: &Method| {
            call_at(&method.output, "HookResult::into_result", self.call(method, &[], [&call]).1)
        };
        let mut hooks = Vec::new();
        for hook in ["argument_types", "return_type", "columns"] {
            let option = options.hooks.iter().find(|(key, _)| key == hook);
            let option = option
                .map(|(_, path)| call_at(path, "HookResult::into_result", quote!(#path(#call))));
            let body = model.method(hook).map(checked).or(option);
            hooks.extend(body.map(|body| (hook, quote!(|#call| #body))));
        }
        hooks.extend(
            options.spelt_return_type.iter().map(|text| ("return_type", quote!(|_| #text.parse()))),
        );
        if let Some(method) = model.method("display") {
            let body = self.call(method, &[], [&call]).1;
            hooks.push(("display", quote!(|#call| #body)));
        }
        hooks.extend(model.method("close").map(|method| ("close", self.run(method, &[]))));
        if let Some(method) = model.method("evaluate_batch") {
            let (this, batch) = (local("this"), local("batch"));
            let body = self.call(method, &[], [&batch]).1;
            let body = call_at(&method.output, "BatchResult::into_column", quote!(#body, #call));
            let typed = (method.receiver != Receiver::None)
                .then(|| quote!(let #this = __udfkit::downcast(#this);));
            hooks.push(("evaluate_batch", quote!(|#this, #batch, #call| { #typed #body })));
        }
        let made = || {
            model
                .method("initialize")
                .map_or_else(|| call_at(self_type, "fresh", quote!()), checked)
        };
        if let (Some(merge), Some(terminate)) = (model.method("merge"), model.method("terminate")) {
            let (other, mut made) = (local("other"), made());
            if model.method("initialize").is_some() {
                made = quote!(__udfkit::initialized(#call, |#call| #made));
            }
            let migrations = model.methods.iter().filter(|method| method.role == "migrate");
            let migrations = migrations.map(|method| self.migration(method));
            let borrow = matches!(merge.parameters[0].1, Type::Reference(_)).then(|| quote!(&mut));
            let ((this, merged), (_, terminated)) = (
                self.call(merge, &[], [quote!(#borrow { #other })]),
                self.call(terminate, &[], [&other; 0]),
            );
            let codec = self.codec();
            let (ends, returns) = (
                call_at(&merge.output, "ends", quote!()),
                call_at(&terminate.output, "returns", quote!()),
            );
            let states = quote!(|| __udfkit::states::<#self_type, _>(#codec, |#call| #made, |#this, #other| __udfkit::ended(#ends, #merged), ::std::vec![#(#migrations),*]));
            hooks.push((
                "aggregate",
                quote!((#states, |#op| __udfkit::terminate(#op, #returns, |#this| #terminated))),
            ));
        } else if self.kind != Kind::Aggregate && model.needs_instance() {
            let made = made();
            hooks.push(("instance", quote!(|#call| __udfkit::instance::<#self_type>(#made))));
        }
        hooks
    }
}
