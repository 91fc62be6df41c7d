//! Prints the times, and ranks them.

use std::collections::{BTreeMap, HashSet};

use crate::calls::SweepCall;
use crate::kernels::Cost;

const SHOWN: usize = 15;

/// Each case, and the one with ten times its input.
const TENFOLD: [(&str, &str); 3] =
    [("plain", "million"), ("kilobyte", "ten_kilobytes"), ("groups", "million_groups")];

/// Ten times the input may take so many times as long: there is noise, and it outgrows a cache.
const MOST_GROWTH: f64 = 20.0;

/// Below so many nanoseconds a byte, a call only waits for memory.
const MEMORY_BOUND: f64 = 0.5;

/// A row whose group is not in the cache may wait so many nanoseconds for it.
const CACHE_MISS: f64 = 60.0;

pub struct Times<'a> {
    pub call: &'a SweepCall,
    /// Through the Rust API, by the name of the case.
    pub linked: BTreeMap<&'static str, Cost>,
    /// The nanoseconds that the `plain` table takes through each other interface.
    pub others: Vec<(&'static str, f64)>,
}

/// A figure, the call that it is of, and what it was measured on.
type Entry<'a> = (f64, &'a SweepCall, String);

pub fn print_call(Times { call, linked, others }: &Times) {
    let rows = linked["plain"].rows as f64;
    let linked = linked.iter().map(|(case, cost)| (*case, cost.a_row()));
    let all = linked.chain(others.iter().map(|(interface, nanos)| (*interface, nanos / rows)));
    let cells: Vec<_> = all.map(|(name, nanos)| format!("{name} {nanos:.1}")).collect();
    println!("{call:<44} {}", cells.join("  "));
}

pub fn print_rankings(all: &[Times]) {
    let costs = || all.iter().flat_map(|times| times.linked.iter().map(|cost| (times.call, cost)));
    let batched = costs().filter(|(_, (case, _))| **case != "one_row");
    rank("ns a byte", batched.map(|(call, (case, cost))| (cost.a_byte(), call, case.to_string())));
    let alone = |times: &'_ Times| times.linked["one_row"].a_row();
    rank("ns a call of one row", all.iter().map(|times| (alone(times), times.call, String::new())));

    let growths = all.iter().flat_map(|Times { call, linked, .. }| {
        TENFOLD.into_iter().filter_map(move |(from, to)| {
            let (small, large) = (linked.get(from)?, linked.get(to)?);
            let allowed = MOST_GROWTH * small.nanos + CACHE_MISS * large.rows as f64;
            (large.nanos > allowed && large.a_byte() > MEMORY_BOUND)
                .then(|| (large.nanos / small.nanos, *call, format!("{from} to {to}")))
        })
    });
    rank("superlinear: times as long on ten times the input", growths);

    for interface in ["plugin", "command"] {
        let gaps = all.iter().filter_map(|Times { call, linked, others }| {
            let (&(_, nanos), own) =
                (others.iter().find(|other| other.0 == interface)?, linked["plain"]);
            let a_row =
                format!("{:.1} ns a row, against {:.1}", nanos / own.rows as f64, own.a_row());
            Some(((nanos - own.nanos) / own.bytes as f64, *call, a_row))
        });
        rank(&format!("ns a byte that the {interface} adds"), gaps);
    }
}

/// Prints the highest figures, one for each function.
fn rank<'a>(title: &str, entries: impl Iterator<Item = Entry<'a>>) {
    let (mut entries, mut seen) = (entries.collect::<Vec<_>>(), HashSet::new());
    entries.sort_by(|a, b| b.0.total_cmp(&a.0));
    entries.retain(|(_, call, _)| seen.insert(&call.function));
    println!("\n{title}{}", if entries.is_empty() { ": none" } else { "" });
    for (figure, call, note) in entries.iter().take(SHOWN) {
        println!("{figure:>9.1}  {call:<48} {note}");
    }
}
