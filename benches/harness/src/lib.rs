//! Times contenders against each other on a machine that may be noisy.

use std::time::{Duration, Instant};

const ROUNDS: usize = 15;
const TURN: Duration = Duration::from_millis(2);

/// The median seconds that one call of each contender takes. They take turns, so that a change in
/// the machine's speed falls on all of them.
pub fn race<const N: usize>(mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let calls = contenders.each_mut().map(|contender| {
        let (start, mut calls) = (Instant::now(), 0);
        while calls == 0 || start.elapsed() < TURN {
            contender();
            calls += 1;
        }
        calls
    });
    let mut times = [[0.0; ROUNDS]; N];
    for round in 0..ROUNDS {
        for ((contender, times), &calls) in contenders.iter_mut().zip(&mut times).zip(&calls) {
            let start = Instant::now();
            (0..calls).for_each(|_| contender());
            times[round] = start.elapsed().as_secs_f64() / f64::from(calls);
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}

/// The geometric mean.
pub fn geomean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Ends a race's output: every ratio, for the chart, and then their mean.
pub fn summarise(ratios: &[f64]) {
    let each: String = ratios.iter().map(|ratio| format!(" {ratio:.2}")).collect();
    println!("ratios{each}\ngeomean {:.2}", geomean(ratios));
}

/// Whether the command line asks for this case: it names no case, or a part of this one's name.
pub fn is_selected(case: &str) -> bool {
    std::env::args().len() == 1 || std::env::args().skip(1).any(|part| case.contains(&part))
}

/// The settings for a race that replays a few batches, whose results udfkit would otherwise keep.
pub fn without_reuse<Settings: FromIterator<(String, String)>>() -> Settings {
    [("udfkit.reuse_results".to_owned(), "false".to_owned())].into_iter().collect()
}
