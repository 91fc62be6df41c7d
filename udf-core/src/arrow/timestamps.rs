//! Between moments and the ticks since 1970 of Arrow's timestamps.

use arrow_schema::TimeUnit;

use crate::column::Buf;
use crate::cpu::Cpu;
use crate::error::bail;
use crate::{Column, Moment, Result, Zone};

/// Appends a moment for each of `ticks`. With a `zone`, they are instants, and give its wall clock.
pub(super) fn from_ticks(ticks: &[i64], unit: TimeUnit, zone: Option<Zone>, moments: &mut Buf) {
    match unit {
        TimeUnit::Second => from_coarse_ticks::<1>(ticks, moments),
        TimeUnit::Millisecond => from_coarse_ticks::<1_000>(ticks, moments),
        TimeUnit::Microsecond => from_fine_ticks::<1_000_000>(ticks, moments),
        TimeUnit::Nanosecond => from_fine_ticks::<1_000_000_000>(ticks, moments),
    }
    if let Some(zone) = zone {
        for bits in moments.as_mut_slice() {
            *bits = Moment::from_bits(*bits).utc_to_local(&zone).bits();
        }
    }
}

fn from_coarse_ticks<const PER_SECOND: i64>(ticks: &[i64], moments: &mut Buf) {
    moments.extend_from_iter(ticks.iter().map(|ticks| {
        let nanos = ticks.rem_euclid(PER_SECOND) * (1_000_000_000 / PER_SECOND);
        Moment::pack(ticks.div_euclid(PER_SECOND), nanos as u32).bits()
    }));
}

/// Neither a 64-bit division nor an `i128` vectorises. So the seconds are estimated in a
/// double and then corrected, and a moment's two halves are written apart.
fn from_fine_ticks<const PER_SECOND: i64>(ticks: &[i64], moments: &mut Buf) {
    /// Added to a smaller number, it leaves that number, rounded, in the double's low bits.
    const SHIFTER: f64 = (3_u64 << 51) as f64;
    const SHIFTER_BITS: i64 = SHIFTER.to_bits().cast_signed();
    Cpu::best().run(
        ticks,
        moments,
        #[inline(always)]
        |ticks, moments| {
            moments.extend_from_iter(ticks.iter().map(
                #[inline(always)]
                |&ticks| {
                    let coarse =
                        f64::from_bits((SHIFTER_BITS + (ticks >> 13)).cast_unsigned()) - SHIFTER;
                    let shifted = coarse * (8192.0 / PER_SECOND as f64) + SHIFTER;
                    let nearest = shifted.to_bits().cast_signed() - SHIFTER_BITS;
                    let rest = ticks.wrapping_sub(nearest.wrapping_mul(PER_SECOND));
                    let (seconds, rest) =
                        if rest < 0 { (nearest - 1, rest + PER_SECOND) } else { (nearest, rest) };
                    let (low, high) = (rest * (1_000_000_000 / PER_SECOND), seconds);
                    if cfg!(target_endian = "little") { [low, high] } else { [high, low] }
                },
            ));
        },
    );
}

/// The ticks of a column of timestamps: with a `zone`, those of the instants at which its clocks
/// show them. A value that the unit cannot hold is an error.
pub(super) fn to_ticks(column: &Column, unit: TimeUnit, zone: Option<Zone>) -> Result<Vec<i64>> {
    let per_second: u32 = match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    };
    let tick = 1_000_000_000 / per_second;
    let to_ticks = |moment: Moment| {
        let moment = zone.map_or(moment, |zone| moment.local_to_utc(&zone));
        let ticks = i128::from(moment.seconds()) * i128::from(per_second)
            + i128::from(moment.nanos() / tick);
        i64::try_from(ticks).ok().filter(|_| moment.nanos().is_multiple_of(tick))
    };
    let ticks: Option<Vec<i64>> =
        column.iter::<Moment>().map(|moment| moment.map_or(Some(0), to_ticks)).collect();
    let Some(ticks) = ticks else {
        bail!("a timestamp is too far from 1970, or too precise, for Arrow's unit {unit:?}");
    };
    Ok(ticks)
}
