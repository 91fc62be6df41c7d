//! A lookup in a large file, which is loaded once a process and shared by every thread.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use rangemap::RangeInclusiveMap;
use udfkit::prelude::*;

struct IpCountry(Arc<RangeInclusiveMap<u32, String>>);

/// The country of an IPv4 address, by a file of `first,last,country` lines.
///
/// ```sql
/// SELECT ip, ip_country(ip, 'examples/data/ip-ranges.csv')
/// FROM (SELECT explode(array('198.51.100.127', '198.51.100.128', '10.0.0.1', 'junk')) AS ip) t;
/// -- 198.51.100.127  JP
/// -- 198.51.100.128  KE
/// -- 10.0.0.1        NULL
/// -- junk            NULL
/// ```
#[udf]
impl IpCountry {
    fn initialize(call: &Call) -> Result<Self> {
        call.shared(call.constant(1)?, read_ranges).map(Self)
    }

    fn evaluate(&self, ip: &str, _file: &str) -> Option<&String> {
        self.0.get(&ip.parse::<Ipv4Addr>().ok()?.to_bits())
    }
}

fn read_ranges(path: &Path) -> Result<RangeInclusiveMap<u32, String>> {
    let number = |ip: &str| ip.parse().map(Ipv4Addr::to_bits);
    let range = |line: &str| match line.split(',').collect::<Vec<_>>()[..] {
        [first, last, country] => Ok((number(first)?..=number(last)?, country.to_owned())),
        _ => Err("a line is not `first,last,country`".into()),
    };
    std::fs::read_to_string(path)?.lines().map(range).collect()
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query = "SELECT ip_country('203.0.113.7', 'examples/data/ip-ranges.csv')";
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
