//! `Str` and `Text` give what the standard library's methods do.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use udfkit::prelude::*;

fn written(write: impl FnOnce(&mut Text)) -> String {
    let mut out = Text::new();
    out.push('>');
    write(&mut out);
    out[1..].to_owned()
}

fn check(text: Str) {
    let plain = text.as_str();
    assert_eq!(written(|out| out.push_str(plain)), plain);
    assert_eq!(written(|out| out.push_lowercase(text)), plain.to_lowercase());
    assert_eq!(written(|out| out.push_uppercase(text)), plain.to_uppercase());
    assert_eq!(
        written(|out| out.push_filtered(text, char::is_alphabetic)),
        plain.replace(|c: char| !c.is_alphabetic(), "")
    );
    for to in ['-', '→'] {
        assert_eq!(
            written(|out| out.push_mapped(text, |c| if c == ',' { to } else { c })),
            plain.replace(',', &to.to_string())
        );
    }
    assert_eq!(
        written(|out| out.push_padded_start(text, 40, '·').unwrap()),
        format!("{plain:·>40}")
    );
    assert_eq!(written(|out| out.push_padded_end(text, 40, '0').unwrap()), format!("{plain:0<40}"));
    assert_eq!(
        written(|out| out.push_joined(text.words(), "; ")),
        plain.split_whitespace().collect::<Vec<_>>().join("; ")
    );
    assert_eq!(text.trimmed().as_str(), plain.trim());
    for separator in [',', 'é'] {
        assert!(text.split_on(separator).map(Str::as_str).eq(plain.split(separator)), "{plain:?}");
    }
}

#[test]
fn strings_of_every_length_alone_and_in_a_batch() {
    let mut random = StdRng::seed_from_u64(7);
    for alphabet in ["aZ9, \t\x0b\x1c", "aZ, éßΣİ\u{a0}😀"] {
        let letters: Vec<_> = alphabet.chars().collect();
        let mut text =
            |length| (0..length % 100).map(|_| letters.choose(&mut random).unwrap()).collect();
        let texts: Vec<String> = (0..300).map(&mut text).collect();
        texts.iter().for_each(|text| check(text.as_str().into()));
        let array = Column::from_values(&SqlType::String, &texts).unwrap().take_arrow();
        let batch = Column::from_arrow(&array, &SqlType::String, &Default::default()).unwrap();
        batch.iter::<Str>().flatten().for_each(check);
    }
}

#[test]
fn numbers_are_written_as_format_writes_them() {
    let mut random = StdRng::seed_from_u64(7);
    let edges = [
        0.0,
        -0.0,
        0.5,
        1.5,
        2.5,
        0.125,
        -0.375,
        5e-324,
        9.995,
        1e15,
        1e300,
        f64::NAN,
        f64::NEG_INFINITY,
    ];
    let others = (0..2000)
        .map(|_| random.random_range(-1.0..1.0) * 10_f64.powi(random.random_range(-25..20)));
    for number in edges.into_iter().chain(others) {
        for places in [0, 1, 2, 7, 18, 19, 40] {
            assert_eq!(
                written(|out| out.push_fixed(number, places)),
                format!("{number:.*}", places.into())
            );
        }
    }
    assert_eq!(written(|out| out.push_integer(i64::MIN)), i64::MIN.to_string());
}
