//! A seeded table of customers' orders, with 2% NULLs.

use rand::distr::weighted::WeightedIndex;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

pub const COLUMNS: [&str; 15] = [
    "email",
    "phone",
    "title",
    "name",
    "card",
    "region",
    "id",
    "amount",
    "tags",
    "url",
    "ip",
    "latitude",
    "longitude",
    "note",
    "agent",
];

const SKEWED_VALUES: usize = 300;

/// Each column's cell as text.
pub type Row = [Option<String>; COLUMNS.len()];

/// Rows that hardly repeat, or else 300 different ones, of which the nth is drawn 1/n as often as the first.
pub fn rows(count: usize, is_skewed: bool) -> Vec<Row> {
    let random = &mut StdRng::seed_from_u64(16);
    let few: Vec<_> = (0..SKEWED_VALUES).map(|_| cells(random)).collect();
    let ranks = WeightedIndex::new((1..=SKEWED_VALUES).map(|rank| 1.0 / rank as f64)).unwrap();
    let row = |_| {
        let cells = if is_skewed { few[random.sample(&ranks)].clone() } else { cells(random) };
        cells.map(|cell| (!random.random_bool(0.02)).then_some(cell))
    };
    (0..count).map(row).collect()
}

/// Of 3 to 9 letters. One in fifty has an accent.
fn word(random: &mut StdRng) -> String {
    let mut word: String =
        (0..random.random_range(3..=9)).map(|_| random.random_range('a'..='z')).collect();
    if random.random_bool(0.5) {
        word[..1].make_ascii_uppercase();
    }
    if random.random_bool(0.02) { word + "é" } else { word }
}

fn words(random: &mut StdRng, most: usize, separators: &[&str]) -> String {
    let first = word(random);
    (1..random.random_range(2..=most))
        .fold(first, |text, _| text + separators.choose(random).unwrap() + &word(random))
}

fn digits(random: &mut StdRng, count: usize) -> String {
    (0..count).map(|_| random.random_range('0'..='9')).collect()
}

fn agent(random: &mut StdRng) -> String {
    let (major, build) = (random.random_range(90..140), digits(random, 5));
    match random.random_range(0..4) {
        0 => format!(
            "Mozilla/5.0 (X11; Linux x86_64; rv:{major}.0) Gecko/201{build} Firefox/{major}.0"
        ),
        1 => format!(
            "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 Version/17.4 Mobile/{build} Safari/604.1"
        ),
        _ => format!(
            "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/{major}.0.{build}.1 Safari/537.36"
        ),
    }
}

fn cells(random: &mut StdRng) -> [String; COLUMNS.len()] {
    let pad = [" ", "", "", ""].choose(random).unwrap();
    let [a, b, c, d] = random.random::<[u8; 4]>();
    let card_digits = random.random_range(15..=16);
    [
        format!("{pad}{}@{}.example{pad}", words(random, 2, &[".", "_"]), word(random)),
        format!("+1 ({}) {}-{}", digits(random, 3), digits(random, 3), digits(random, 4)),
        words(random, 6, &[" ", " ", " ", "  ", ": "]),
        words(random, 3, &[" "]),
        digits(random, card_digits),
        ["eu", "us-east", "apac", "latam"].choose(random).unwrap().to_string(),
        random.random_range(0..1_000_000_000).to_string(),
        random.random_range(-50.0..900.0).to_string(),
        words(random, 5, &[",", ", "]),
        format!("https://{}.example/{}", word(random), words(random, 3, &["/"])),
        format!("{a}.{b}.{c}.{d}"),
        random.random_range(-60.0..70.0).to_string(),
        random.random_range(-180.0..180.0).to_string(),
        format!(
            "{} {} #{} {}",
            words(random, 4, &[" "]),
            ["Order", "order", "ticket"].choose(random).unwrap(),
            digits(random, 6),
            word(random)
        ),
        agent(random),
    ]
}
