//! `#[derive(UdfType)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Fields, GenericParam, Member, Type, parse_quote};

use crate::errors::Errors;
use crate::item::{docs, mentions};
use crate::options::{Options, Place};
use crate::spans::{shown_at, type_call};

/// The most alternatives that a union's tag can number.
const MAX_VARIANTS: usize = 127;

struct Field<'a> {
    member: Member,
    name: String,
    ty: &'a Type,
    /// The name that a generated pattern binds the field to.
    binding: Ident,
}

/// A struct, or one variant of an enum.
struct Record<'a> {
    name: String,
    path: TokenStream,
    fields: Vec<Field<'a>>,
    skipped: Vec<(Member, &'a Type)>,
    /// Whether the record is a newtype, which has the SQL type of its one field.
    is_transparent: bool,
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let krate =
        read_options(&input.attrs, "#[derive(UdfType)]", &["crate"], &mut errors).crate_path();
    let ident = &input.ident;
    let records: Vec<Record<'_>> = match &input.data {
        Data::Struct(data) => {
            vec![Record::read(ident, quote!(#ident), &data.fields, ident, &mut errors)]
        }
        Data::Enum(data) if (1..=MAX_VARIANTS).contains(&data.variants.len()) => {
            let variants = data.variants.iter().map(
                |syn::Variant { attrs, ident: variant, fields, .. }| {
                    attrs
                        .iter()
                        .filter(|attr| attr.path().is_ident("udf"))
                        .for_each(|attr| errors.add(attr, "a variant takes no options"));
                    Record::read(variant, quote!(#ident::#variant), fields, ident, &mut errors)
                },
            );
            variants.collect()
        }
        Data::Enum(_) => {
            return syn::Error::new_spanned(
                ident,
                format_args!("a uniontype has from 1 to {MAX_VARIANTS} variants"),
            )
            .to_compile_error();
        }
        Data::Union(data) => {
            return syn::Error::new_spanned(data.union_token, "a `union` has no tag: use an enum")
                .to_compile_error();
        }
    };

    let mut generics = input.generics.clone();
    let variables: Vec<&Ident> =
        input.generics.type_params().map(|parameter| &parameter.ident).collect();
    let bounds = &mut generics.make_where_clause().predicates;
    if input.generics.lifetimes().next().is_some() {
        bounds.extend(
            variables.iter().map(|variable| -> syn::WherePredicate {
                parse_quote!(#variable: __udfkit::Owned)
            }),
        );
    } else {
        let types = records.iter().flat_map(|record| &record.fields).map(|field| field.ty);
        let generic = types.filter(|ty| {
            variables.iter().any(|variable| mentions(ty.to_token_stream(), variable) > 0)
        });
        bounds.extend(
            generic.map(|ty| -> syn::WherePredicate { parse_quote!(#ty: __udfkit::Owned) }),
        );
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let borrowed = input.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(_) => quote!('__a),
        GenericParam::Type(syn::TypeParam { ident, .. })
        | GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
    });

    let is_enum = matches!(input.data, Data::Enum(_));
    let (patterns, writes): (Vec<_>, Vec<_>) =
        records.iter().map(|record| (record.pattern(), record.write())).unzip();
    let (shapes, reads): (Vec<_>, Vec<_>) =
        records.iter().map(|record| (record.shape(), record.read_from())).unzip();
    let (tags, heaps): (Vec<_>, Vec<_>) = records.iter().map(Record::heap_size).enumerate().unzip();
    let (shape, read, write) = if is_enum {
        let read = quote! {
            let __tag = __udfkit::read_tag(__column, __row);
            let __column = &__column.children()[__tag + 1];
            match __tag { #(#tags => #reads,)* _ => ::core::unreachable!() }
        };
        let write = quote!(#(#patterns => __udfkit::write_union(__out, #tags, |__out| #writes),)*);
        let names = records.iter().map(|record| &record.name);
        (quote!(__udfkit::Shape::of_union(&[#((#names, || #shapes)),*])), read, write)
    } else {
        (quote!(#(#shapes)*), quote!(#(#reads)*), quote!(#(#patterns => #writes,)*))
    };
    let (item, docs) = (ident.unraw().to_string(), docs(&input.attrs));
    let type_doc = (!docs.is_empty()).then(|| quote!(__udfkit::submit! { __udfkit::TypeDoc { module: ::core::module_path!(), item: #item, doc: &[#(#docs),*] } }));
    quote! {
        #errors
        const _: () = {
            use #krate::__private as __udfkit;
            #type_doc

            #[automatically_derived]
            impl #impl_generics __udfkit::UdfType for #ident #type_generics #where_clause {
                type At<'__a> = #ident<#(#borrowed),*>;
                type Reader<'__a> = &'__a __udfkit::Column;

                fn shape() -> __udfkit::Shape { #shape }

                #[inline]
                fn reader<'__a>(__column: &'__a __udfkit::Column) -> Self::Reader<'__a> { __column }

                #[inline]
                fn read<'__a>(__column: Self::Reader<'__a>, __row: ::core::primitive::usize) -> Self::At<'__a> { #read }

                #[inline]
                fn write(&self, __out: &mut __udfkit::Column) -> __udfkit::Result<()> { match self { #write } }

                fn heap_size(&self) -> ::core::primitive::usize { match self { #(#patterns => #heaps,)* } }
            }

            #[automatically_derived]
            impl #impl_generics __udfkit::Ret for #ident #type_generics #where_clause {
                type Lane = u8;

                fn result_shape() -> __udfkit::Shape { <Self as __udfkit::UdfType>::shape() }

                #[inline]
                fn put(self, __out: &mut __udfkit::Column) -> __udfkit::Result<()> { __udfkit::UdfType::write(&self, __out) }
            }
        };
    }
}

fn read_options(attrs: &[Attribute], name: &str, known: &[&str], errors: &mut Errors) -> Options {
    let mut options = Options::default();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("udf")) {
        if let Some(list) = errors.keep(attr.meta.require_list()) {
            options.read(list.tokens.clone(), &Place { name, known, variables: &[] }, errors);
        }
    }
    options
}

impl<'a> Record<'a> {
    fn read(
        name: &Ident,
        path: TokenStream,
        fields: &'a Fields,
        owner: &Ident,
        errors: &mut Errors,
    ) -> Self {
        let mut record = Self {
            name: name.unraw().to_string(),
            path,
            fields: Vec::new(),
            skipped: Vec::new(),
            is_transparent: false,
        };
        for (field, member) in fields.iter().zip(fields.members()) {
            let options = read_options(&field.attrs, "a field", &["name", "skip"], errors);
            let index = record.fields.len();
            let unnamed = || {
                field.ident.as_ref().map_or_else(
                    || format!("col{}", index + 1),
                    |ident| ident.unraw().to_string().to_lowercase(),
                )
            };
            let name = options.name.as_ref().map_or_else(unnamed, syn::LitStr::value);
            if options.name.is_some()
                && (options.skip || (field.ident.is_none() && fields.len() == 1))
            {
                errors.add(&options.name, "this field has no name in SQL: remove `name`");
            }
            if options.skip {
                record.skipped.push((member, &field.ty));
                continue;
            }
            if record.fields.iter().any(|earlier| earlier.name == name) {
                errors.add(&member, format_args!("two fields are named `{name}` in SQL, where case does not count: rename one"));
            }
            if is_recursive(&field.ty, owner) {
                errors.add(&field.ty, "no SQL type can hold itself: flatten it, or for an aggregate's state write #[udaf(state = serde)]");
            }
            record.fields.push(Field {
                member,
                name,
                ty: &field.ty,
                binding: format_ident!("__field{index}"),
            });
        }
        record.is_transparent = matches!(fields, Fields::Unnamed(_)) && record.fields.len() == 1;
        record
    }

    fn pattern(&self) -> TokenStream {
        let (path, fields) = (
            &self.path,
            self.fields.iter().map(|Field { member, binding, .. }| quote!(#member: #binding)),
        );
        quote!(#path { #(#fields,)* .. })
    }

    fn shape(&self) -> TokenStream {
        let (names, types): (Vec<_>, Vec<_>) =
            self.fields.iter().map(|field| (&field.name, field.ty)).unzip();
        if self.is_transparent {
            return quote!(#(<#types as __udfkit::UdfType>::shape())*);
        }
        quote!(__udfkit::Shape::of_struct(&[#((#names, <#types as __udfkit::UdfType>::shape)),*]))
    }

    fn read_from(&self) -> TokenStream {
        let Self { path, skipped, .. } = self;
        let fields = self.fields.iter().enumerate().map(|(index, Field { member, ty, .. })| {
            let column = if self.is_transparent {
                quote!(__column)
            } else {
                quote!(&__column.children()[#index])
            };
            let value = type_call(ty, "read_at", quote!(#column, __row));
            quote!(#member: #value)
        });
        let skipped = skipped.iter().map(|(member, ty)| {
            let value = shown_at(quote!(::core::default::Default::default()), ty);
            quote!(#member: #value)
        });
        quote!(#path { #(#fields,)* #(#skipped,)* })
    }

    fn write(&self) -> TokenStream {
        let (types, bindings): (Vec<_>, Vec<_>) =
            self.fields.iter().map(|field| (field.ty, &field.binding)).unzip();
        if self.is_transparent {
            return quote!(#(<#types as __udfkit::UdfType>::write(#bindings, __out))*);
        }
        let (count, indices) = (types.len(), 0..types.len());
        quote!({
            let __parts = __udfkit::struct_parts::<#count>(__out)?;
            #(<#types as __udfkit::UdfType>::write(#bindings, &mut __parts[#indices])?;)*
            __udfkit::write_struct(__out)
        })
    }

    fn heap_size(&self) -> TokenStream {
        let sizes = self.fields.iter().map(
            |Field { ty, binding, .. }| quote!(<#ty as __udfkit::UdfType>::heap_size(#binding)),
        );
        quote!(0 #(+ #sizes)*)
    }
}

/// A path such as `other::Point` is another type, whatever it ends in.
fn is_recursive(ty: &Type, owner: &Ident) -> bool {
    struct Find<'a>(&'a Ident, bool);
    impl syn::visit::Visit<'_> for Find<'_> {
        fn visit_type_path(&mut self, ty: &syn::TypePath) {
            let only = ty
                .path
                .segments
                .first()
                .filter(|_| ty.path.segments.len() == 1 && ty.qself.is_none());
            self.1 |=
                only.is_some_and(|segment| segment.ident == *self.0 || segment.ident == "Self");
            syn::visit::visit_type_path(self, ty);
        }
    }
    let mut find = Find(owner, false);
    syn::visit::Visit::visit_type(&mut find, ty);
    find.1
}
