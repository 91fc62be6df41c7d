//! `ngrams` and `context_ngrams`, which estimate the commonest runs of words.

use std::cmp::Reverse;

use foldhash::HashMap;
use smallvec::SmallVec;
use udfkit::prelude::*;

type Words<'a> = List<'a, Option<&'a str>>;
type Sentences<'a> = List<'a, Option<Words<'a>>>;
type Word<'a> = Option<&'a str>;

#[derive(UdfType)]
struct Estimate<'a> {
    ngram: Vec<&'a str>,
    estfrequency: f64,
}

/// Counts runs of words, and forgets the rarest whenever it has too many.
#[derive(Default, UdfType)]
struct Counter {
    /// A key holds each word's length, a colon and the word, so that a known run costs no allocation.
    counts: HashMap<String, i64>,
    /// How many runs the answer has, or 0 before the first row.
    wanted: i64,
    /// How many runs outlive a pruning.
    kept: i64,
}

impl Counter {
    const LEAST_KEPT: i64 = 1000;

    fn prepare(&mut self, k: i64, precision: Variadic<i64>) -> Result<()> {
        let factor = precision.get(0).unwrap_or(1);
        if k < 1 || factor < 1 {
            return Err("k and the precision factor must be at least 1".into());
        }
        self.set_sizes(k, k.saturating_mul(factor.max(Self::LEAST_KEPT / k)))
    }

    fn set_sizes(&mut self, wanted: i64, kept: i64) -> Result<()> {
        if self.wanted != 0 && (self.wanted, self.kept) != (wanted, kept) {
            return Err("k and the precision factor must be the same in every row".into());
        }
        (self.wanted, self.kept) = (wanted, kept);
        Ok(())
    }

    /// Counts the words at the open places of each run of `length` that has the `given` words.
    fn count<'a>(
        &mut self,
        sentences: impl IntoIterator<Item = Words<'a>>,
        length: usize,
        given: impl Fn(usize) -> Word<'a>,
    ) {
        let mut key = String::new();
        for sentence in sentences {
            let words: SmallVec<[Word; 32]> = sentence.iter().collect();
            for run in words.windows(length).rev() {
                key.clear();
                let fits =
                    run.iter().enumerate().all(|(place, &word)| match (given(place), word) {
                        (None, Some(word)) => {
                            key.extend([itoa::Buffer::new().format(word.len()), ":", word]);
                            true
                        }
                        (given, word) => word.is_some() && given == word,
                    });
                if !fits {
                    continue;
                }
                if let Some(count) = self.counts.get_mut(&key) {
                    *count += 1;
                } else {
                    self.counts.insert(key.clone(), 1);
                    self.prune();
                }
            }
        }
    }

    fn count_ngrams<'a>(
        &mut self,
        sentences: impl IntoIterator<Item = Words<'a>>,
        n: i64,
    ) -> Result<()> {
        let length = usize::try_from(n).ok().filter(|&n| n > 0).ok_or("n must be at least 1")?;
        self.count(sentences, length, |_| None);
        Ok(())
    }

    fn count_in_context<'a>(
        &mut self,
        sentences: impl IntoIterator<Item = Words<'a>>,
        context: Words<'a>,
    ) -> Result<()> {
        let context: SmallVec<[Word; 8]> = context.iter().collect();
        if !context.contains(&None) {
            return Err("the context needs a NULL, which marks a word to count".into());
        }
        self.count(sentences, context.len(), |place| context[place]);
        Ok(())
    }

    fn prune(&mut self) {
        let kept = self.kept as usize;
        if self.counts.len() > kept.saturating_mul(2) {
            let mut all: Vec<_> = self.counts.drain().collect();
            all.select_nth_unstable_by(kept, |a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
            self.counts.extend(all.into_iter().take(kept));
        }
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        if other.wanted != 0 {
            self.set_sizes(other.wanted, other.kept)?;
        }
        for (key, count) in other.counts {
            *self.counts.entry(key).or_default() += count;
        }
        self.prune();
        Ok(())
    }

    fn commonest(&self) -> Option<Vec<Estimate<'_>>> {
        let mut all: Vec<_> =
            self.counts.iter().map(|(key, &count)| (Reverse(count), words_of(key))).collect();
        all.sort_unstable();
        all.truncate(self.wanted as usize);
        let estimate = |(Reverse(count), ngram)| Estimate { ngram, estfrequency: count as f64 };
        (!all.is_empty()).then(|| all.into_iter().map(estimate).collect())
    }
}

fn words_of(mut key: &str) -> Vec<&str> {
    let next = || {
        let (length, rest) = key.split_once(':')?;
        let word;
        (word, key) = rest.split_at_checked(length.parse().ok()?)?;
        Some(word)
    };
    std::iter::from_fn(next).collect()
}

fn at_most_four(call: &Call) -> Result<Vec<SqlType>> {
    if call.len() > 4 {
        return Err("takes three or four arguments".into());
    }
    Ok(call.types().to_vec())
}

#[derive(Default, UdfType)]
struct Ngrams(Counter);

/// `ngrams(words, n, k[, precision])`: the `k` commonest runs of `n` words, with their estimated counts.
///
/// The words are an array of strings, or an array of those as `sentences` gives. It remembers
/// `k * precision` runs, and about 1,000 at least. The counts are exact up to twice as many.
///
/// ```sql
/// SELECT ngrams(sentences('to be or not to be'), 2, 1);
/// -- [{"ngram":["to","be"],"estfrequency":2.0}]
/// ```
#[udaf(argument_types = at_most_four)]
impl Ngrams {
    fn iterate(&mut self, words: Words, n: i64, k: i64, precision: Variadic<i64>) -> Result<()> {
        self.0.prepare(k, precision)?;
        self.0.count_ngrams([words], n)
    }

    fn iterate(
        &mut self,
        words: Sentences,
        n: i64,
        k: i64,
        precision: Variadic<i64>,
    ) -> Result<()> {
        self.0.prepare(k, precision)?;
        self.0.count_ngrams(words.iter().flatten(), n)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0.merge(other.0)
    }

    fn terminate(&self) -> Option<Vec<Estimate<'_>>> {
        self.0.commonest()
    }
}

#[derive(Default, UdfType)]
struct ContextNgrams(Counter);

/// `context_ngrams(words, context, k[, precision])`: as `ngrams`, but of the words that stand where
/// the context has NULLs, in the runs that match the rest of it.
///
/// ```sql
/// SELECT context_ngrams(sentences('to be or not to be'), array('to', NULL), 5);
/// -- [{"ngram":["be"],"estfrequency":2.0}]
/// ```
#[udaf(argument_types = at_most_four)]
impl ContextNgrams {
    fn iterate<'a>(
        &mut self,
        words: Words<'a>,
        context: Words<'a>,
        k: i64,
        precision: Variadic<i64>,
    ) -> Result<()> {
        self.0.prepare(k, precision)?;
        self.0.count_in_context([words], context)
    }

    fn iterate<'a>(
        &mut self,
        words: Sentences<'a>,
        context: Words<'a>,
        k: i64,
        precision: Variadic<i64>,
    ) -> Result<()> {
        self.0.prepare(k, precision)?;
        self.0.count_in_context(words.iter().flatten(), context)
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.0.merge(other.0)
    }

    fn terminate(&self) -> Option<Vec<Estimate<'_>>> {
        self.0.commonest()
    }
}
