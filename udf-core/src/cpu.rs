//! Compiles a loop for each kind of CPU, and picks one at run time.

use std::sync::LazyLock;

/// A set of instructions that this machine has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Baseline,
    Avx2,
    Avx512,
}

const NAMES: [(Level, &str); 3] =
    [(Level::Baseline, "baseline"), (Level::Avx2, "avx2"), (Level::Avx512, "avx512")];

/// `UDFKIT_CPU` lowers the level, to test and time the other paths.
static BEST: LazyLock<Cpu> = LazyLock::new(|| {
    let wanted = std::env::var("UDFKIT_CPU").unwrap_or_default();
    let limit =
        NAMES.iter().find(|(_, name)| *name == wanted).map_or(Level::Avx512, |(level, _)| *level);
    Cpu(detect().min(limit))
});

#[cfg(target_arch = "x86_64")]
fn detect() -> Level {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    if !has!("avx2", "bmi1", "bmi2", "fma", "lzcnt", "popcnt") {
        Level::Baseline
    } else if has!("avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vpopcntdq") {
        Level::Avx512
    } else {
        Level::Avx2
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> Level {
    Level::Baseline
}

impl Cpu {
    /// The widest set in use.
    #[inline]
    pub fn best() -> Self {
        *BEST
    }

    /// The values of `UDFKIT_CPU` that this machine can run.
    pub fn available() -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().filter(|(level, _)| *level <= detect()).map(|(_, name)| name)
    }

    /// Runs `body`, which must be `#[inline(always)]`, compiled for this set. Slices passed as `a`
    /// and `b` are known not to overlap anything; captured ones are not.
    #[inline(always)]
    pub fn run<A, B, R>(self, a: A, b: B, body: impl FnOnce(A, B) -> R) -> R {
        if self.is_wide() { self.run_wide(a, b, body) } else { body(a, b) }
    }

    /// Whether a loop is worth a copy for this set. An x86 CPU without AVX2 is rare enough to do without.
    #[inline(always)]
    pub(crate) fn is_wide(self) -> bool {
        self.0 != Level::Baseline || cfg!(not(target_arch = "x86_64"))
    }

    /// As [`run`](Self::run), for a set that [is wide](Self::is_wide).
    #[inline(always)]
    pub(crate) fn run_wide<A, B, R>(self, a: A, b: B, body: impl FnOnce(A, B) -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        match self.0 {
            // SAFETY: a `Cpu` never exceeds what `detect` found.
            Level::Avx512 => unsafe { avx512(a, b, body) },
            // SAFETY: as above.
            Level::Avx2 => unsafe { avx2(a, b, body) },
            Level::Baseline => unreachable!(),
        }
        #[cfg(not(target_arch = "x86_64"))]
        body(a, b)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt")]
fn avx2<A, B, R>(a: A, b: B, body: impl FnOnce(A, B) -> R) -> R {
    body(a, b)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(
    enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq"
)]
fn avx512<A, B, R>(a: A, b: B, body: impl FnOnce(A, B) -> R) -> R {
    body(a, b)
}
