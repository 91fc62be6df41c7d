//! The functions that build strings, written with `Str` and `Text` in no more lines.

use udfkit::prelude::*;

#[udf]
fn fast_clean_email(email: Str, out: &mut Text) {
    out.push_lowercase(email.trimmed())
}

#[udf]
fn fast_phone_digits(phone: Str, out: &mut Text) {
    out.push_filtered(phone, |c| c.is_ascii_digit())
}

#[udf]
fn fast_slug(title: Str, out: &mut Text) {
    out.push_mapped(title, |c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
}

#[udf]
fn fast_squeeze(text: Str, out: &mut Text) {
    out.push_joined(text.words(), " ")
}

#[udf]
fn fast_initials(name: Str, out: &mut Text) {
    name.words().for_each(|word| out.push_uppercase(word.split_at_char(1).0))
}

#[udf]
fn fast_mask_card(card: Str, out: &mut Text) -> Option<()> {
    let shown = card.get(card.len().checked_sub(4)?..)?;
    out.push_padded_start(shown, card.len(), '*').ok()
}

#[udf]
fn fast_order_code(region: Str, id: i64, out: &mut Text) -> std::fmt::Result {
    out.push_uppercase(region);
    write!(out, "-{id}")
}

#[udf]
fn fast_price_label(amount: f64, out: &mut Text) {
    out.push_str(if amount < 0.0 { "-$" } else { "$" });
    out.push_fixed(amount.abs(), 2)
}

#[udf]
fn fast_sorted_tags(tags: Str, out: &mut Text) {
    let mut tags: Vec<&str> = tags.split_on(',').map(|tag| tag.trimmed().as_str()).collect();
    tags.sort_unstable();
    tags.dedup();
    out.push_joined(tags, ",")
}

#[udf]
fn fast_url_host(url: Str) -> Option<Str> {
    let rest = url.narrow(url.split_once_on(':')?.1.as_str().get(2..)?);
    rest.split_on('/').next()
}
