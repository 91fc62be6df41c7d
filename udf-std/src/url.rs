//! `parse_url` and `parse_url_tuple`, by the rules of `java.net.URL`: nothing is decoded or tidied.

use std::net::Ipv6Addr;

use udfkit::prelude::*;

use crate::coercion::tuple_columns;

struct ParseUrl;

/// A part of a URL, or the value of a key in its query. Nothing is decoded.
///
/// The part is `PROTOCOL`, `AUTHORITY`, `USERINFO`, `HOST`, `FILE`, `PATH`, `QUERY` or `REF`. As in
/// Hive, the protocol must be http, https, ftp, file, jar or mailto; anything else gives NULL.
///
/// ```sql
/// SELECT parse_url('https://example.com/a?x=1', 'HOST'), parse_url('http://a?x=1', 'QUERY', 'x');
/// -- example.com	1
/// ```
#[udf]
impl ParseUrl {
    fn evaluate<'a>(url: Str<'a>, part: &str) -> Option<Str<'a>> {
        Some(url.narrow(Url::parse(url)?.part(part)?))
    }

    fn evaluate<'a>(url: Str<'a>, part: &str, key: &str) -> Option<Str<'a>> {
        Some(url.narrow(Url::parse(url).filter(|_| part == "QUERY")?.parameter(key)?))
    }
}

struct ParseUrlTuple;

/// One row with several parts of a URL, named as for `parse_url`, or as `QUERY:key`.
///
/// ```sql
/// SELECT parse_url_tuple('http://example.com/p?a=1', 'HOST', 'PATH', 'QUERY:a');
/// -- example.com	/p	1
/// ```
#[udtf]
impl ParseUrlTuple {
    fn columns(call: &Call) -> Result<Vec<(String, SqlType)>> {
        tuple_columns(call)
    }

    fn process<'a>(
        url: Option<Str<'a>>,
        parts: Variadic<'a, Option<&'a str>>,
    ) -> impl Iterator<Item = StructOf<impl Iterator<Item = Option<&'a str>>>> {
        let url = url.and_then(Url::parse);
        std::iter::once(StructOf(parts.iter().map(
            move |part| match part?.strip_prefix("QUERY:") {
                Some(key) => url?.parameter(key),
                None => url?.part(part?),
            },
        )))
    }
}

#[derive(Clone, Copy, Default)]
struct Url<'a> {
    protocol: &'a str,
    authority: Option<&'a str>,
    user: Option<&'a str>,
    host: &'a str,
    /// The path, the query and the reference, which are cut apart only on demand.
    rest: &'a str,
}

impl<'a> Url<'a> {
    #[inline(always)]
    fn parse(whole: Str<'a>) -> Option<Self> {
        let text = whole.as_str().trim_matches(|c| c <= ' ');
        let text = after_scheme(text, "url").unwrap_or(text);
        let (protocol, rest) = ["https", "http", "ftp", "file", "jar", "mailto"]
            .into_iter()
            .find_map(|protocol| Some((protocol, after_scheme(text, protocol)?)))?;
        let mut url = Self { protocol, rest, ..Self::default() };
        match (protocol, rest.strip_prefix("//")) {
            ("mailto", _) => return (!rest.is_empty()).then_some(url),
            ("jar", _) => return rest.contains("!/").then_some(url),
            (_, Some(rest)) if !rest.starts_with("//") => {
                let rest = whole.narrow(rest);
                let end = rest.position(|byte| is_one_of(byte, b"/?#")).unwrap_or(rest.len());
                let authority = rest.slice(..end);
                (url.authority, url.rest) = (Some(authority.as_str()), &rest.as_str()[end..]);
                (url.user, url.host) = match authority.position(|byte| is_one_of(byte, b"@:[")) {
                    None => (None, authority.as_str()),
                    Some(_) => user_and_host(authority.as_str())?,
                };
            }
            _ => {}
        }
        Some(url)
    }

    #[inline(always)]
    fn part(self, name: &str) -> Option<&'a str> {
        let file = || cut(self.rest, b'#').0;
        match name {
            "PROTOCOL" => Some(self.protocol),
            "AUTHORITY" => self.authority,
            "USERINFO" => self.user,
            "HOST" => Some(self.host),
            "FILE" => Some(file()),
            "PATH" => Some(cut(file(), b'?').0),
            "QUERY" => cut(file(), b'?').1,
            "REF" => cut(self.rest, b'#').1,
            _ => None,
        }
    }

    fn parameter(self, key: &str) -> Option<&'a str> {
        self.part("QUERY")?.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
    }
}

/// `None` if the address or the port is malformed.
fn user_and_host(authority: &str) -> Option<(Option<&str>, &str)> {
    let (user, server) = match cut(authority, b'@') {
        (_, Some(server)) if server.contains('@') => return Some((None, "")),
        (user, Some(server)) => (Some(user), server),
        (server, None) => (None, server),
    };
    let (host, port) = if server.starts_with('[') {
        let (host, after) = server.split_at(server.find(']')? + 1);
        cut(&host[1..host.len() - 1], b'%').0.parse::<Ipv6Addr>().ok()?;
        (host, if after.is_empty() { None } else { Some(after.strip_prefix(':')?) })
    } else {
        cut(server, b':')
    };
    port.is_none_or(|port| port.is_empty() || port.parse().is_ok_and(|port: i32| port >= -1))
        .then_some((user, host))
}

/// Tests a byte without a branch, so that a scan vectorises.
#[inline(always)]
fn is_one_of(byte: u8, &[first, second, third]: &[u8; 3]) -> bool {
    (byte == first) | (byte == second) | (byte == third)
}

#[inline]
fn after_scheme<'a>(text: &'a str, scheme: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(scheme.len())?;
    rest.strip_prefix(':').filter(|_| start.eq_ignore_ascii_case(scheme))
}

/// The text before the first `mark`, and the text after it if there is one.
#[inline]
fn cut(text: &str, mark: u8) -> (&str, Option<&str>) {
    memchr::memchr(mark, text.as_bytes())
        .map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}
