// Included by udfkit's library and by the peer's. Before each body stand arrow-udf's signature and name for it.

use std::sync::LazyLock;

use regex::Regex;

static ORDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)order #?(\d{4,})").unwrap());

functions! {
    "clean_email(string) -> string" "peer_clean_email"
    fn clean_email(email: &str) -> String {
        email.trim().to_lowercase()
    }

    "phone_digits(string) -> string" "peer_phone_digits"
    fn phone_digits(phone: &str) -> String {
        phone.chars().filter(char::is_ascii_digit).collect()
    }

    "slug(string) -> string" "peer_slug"
    fn slug(title: &str) -> String {
        title.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect()
    }

    "squeeze(string) -> string" "peer_squeeze"
    fn squeeze(text: &str) -> String {
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    "initials(string) -> string" "peer_initials"
    fn initials(name: &str) -> String {
        name.split_whitespace().filter_map(|word| word.chars().next()).flat_map(char::to_uppercase).collect()
    }

    "mask_card(string) -> string" "peer_mask_card"
    fn mask_card(card: &str) -> Option<String> {
        let hidden = card.len().checked_sub(4)?;
        Some(format!("{}{}", "*".repeat(hidden), card.get(hidden..)?))
    }

    "order_code(string, int64) -> string" "peer_order_code"
    fn order_code(region: &str, id: i64) -> String {
        let region = region.to_uppercase();
        format!("{region}-{id}")
    }

    "price_label(float64) -> string" "peer_price_label"
    fn price_label(amount: f64) -> String {
        let sign = if amount < 0.0 { "-$" } else { "$" };
        format!("{sign}{:.2}", amount.abs())
    }

    "sorted_tags(string) -> string" "peer_sorted_tags"
    fn sorted_tags(tags: &str) -> String {
        let mut tags: Vec<&str> = tags.split(',').map(str::trim).collect();
        tags.sort_unstable();
        tags.dedup();
        tags.join(",")
    }

    "url_host(string) -> string" "peer_url_host"
    fn url_host(url: &str) -> Option<&str> {
        let rest = url.split_once(':')?.1.get(2..)?;
        rest.split('/').next()
    }

    "ip_number(string) -> int64" "peer_ip_number"
    fn ip_number(ip: &str) -> Option<i64> {
        let parts: Vec<u8> = ip.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        (parts.len() == 4).then(|| parts.iter().fold(0, |all, &part| all * 256 + i64::from(part)))
    }

    "passes_luhn(string) -> boolean" "peer_passes_luhn"
    fn passes_luhn(card: &str) -> bool {
        let digits = card.chars().rev().filter_map(|c| c.to_digit(10)).enumerate();
        digits.map(|(at, d)| if at % 2 == 0 { d } else { d * 2 % 10 + d / 5 }).sum::<u32>() % 10 == 0
    }

    "price_band(float64) -> string" "peer_price_band"
    fn price_band(amount: f64) -> &'static str {
        match amount {
            ..0.0 => "refund",
            ..100.0 => "low",
            ..500.0 => "medium",
            _ => "high value",
        }
    }

    "depot_km(float64, float64) -> float64" "peer_depot_km"
    fn depot_km(latitude: f64, longitude: f64) -> f64 {
        let (from, to) = (latitude.to_radians(), 40.7_f64.to_radians());
        let across = ((longitude + 74.0).to_radians() / 2.0).sin().powi(2);
        12_742.0 * (((to - from) / 2.0).sin().powi(2) + from.cos() * to.cos() * across).sqrt().asin()
    }

    "order_number(string) -> string" "peer_order_number"
    fn order_number(note: &str) -> Option<&str> {
        Some(ORDER.captures(note)?.get(1)?.as_str())
    }

    "browser(string) -> string" "peer_browser"
    fn browser(agent: &str) -> Option<String> {
        woothee::parser::Parser::new().parse(agent).map(|found| format!("{} on {}", found.name, found.os))
    }
}
