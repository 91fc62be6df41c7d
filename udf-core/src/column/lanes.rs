//! Fixed-width values, side by side.

use std::mem::MaybeUninit;

use bytemuck::Pod;

use super::RowSet;
use super::buffer::{Buf, ROOM};
use super::spread::spread;
use crate::cpu::Cpu;

/// How a fixed-width value is held in a column.
pub trait Lane: Pod {}

impl<T: Pod> Lane for T {}

/// Evaluates `$body` with `$lane` as the unsigned integer of `$width` bytes.
macro_rules! with_lane_type {
    ($width:expr, $lane:ident => $body:expr) => {
        match $width {
            1 => with_lane_type!(@ u8, $lane => $body),
            2 => with_lane_type!(@ u16, $lane => $body),
            4 => with_lane_type!(@ u32, $lane => $body),
            8 => with_lane_type!(@ u64, $lane => $body),
            _ => with_lane_type!(@ u128, $lane => $body),
        }
    };
    (@ $ty:ty, $lane:ident => $body:expr) => {{
        type $lane = $ty;
        $body
    }};
}
pub(crate) use with_lane_type;

/// One lane for each row.
pub(crate) struct Lanes {
    /// The size of a lane, as a power of two.
    shift: u8,
    pub(crate) bytes: Buf,
}

impl Lanes {
    pub(super) fn of<T>() -> Self {
        Self { shift: size_of::<T>().ilog2() as u8, bytes: Buf::new() }
    }

    /// The size of a lane in bytes.
    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        1 << self.shift
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.bytes.len() >> self.shift
    }

    #[inline(always)]
    fn assert_width<T>(&self) {
        let fits =
            size_of::<T>().is_power_of_two() && size_of::<T>().ilog2() == u32::from(self.shift);
        assert!(fits, "a column was used as another type");
    }

    #[inline(always)]
    pub(crate) fn values<T: Lane>(&self) -> &[T] {
        self.assert_width::<T>();
        self.bytes.as_slice()
    }

    #[inline(always)]
    pub(crate) fn values_mut<T: Lane>(&mut self) -> &mut [T] {
        self.typed::<T>().as_mut_slice()
    }

    /// The buffer, for writing `T`s to it.
    #[inline(always)]
    pub(crate) fn typed<T: Lane>(&mut self) -> &mut Buf {
        self.assert_width::<T>();
        &mut self.bytes
    }

    pub(super) fn share(&mut self, source: &Self) {
        assert_eq!(self.shift, source.shift);
        self.bytes.clone_from(&source.bytes);
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        self.bytes.truncate(rows << self.shift);
    }

    pub(super) fn spread(&mut self, rows: &RowSet) {
        with_lane_type!(self.width(), T => spread::<T>(&mut self.bytes, 0, rows));
    }

    /// Appends the lane at `row` of `source`, which has the same width.
    #[inline(always)]
    pub(super) fn push_from(&mut self, source: &Self, row: usize) {
        with_lane_type!(self.width(), T => self.bytes.push(source.bytes.as_slice::<T>()[row]));
    }

    /// Appends `rows` lanes of zero.
    #[inline(always)]
    pub(crate) fn push_zeros(&mut self, rows: usize) {
        match rows << self.shift {
            bytes @ ..=ROOM => self.bytes.extend_short(&[0; ROOM], bytes),
            bytes => self.bytes.extend_with(bytes, 0_u8),
        }
    }

    /// Appends `count` lanes, if `write` fills them in.
    ///
    /// # Safety
    /// If `write` returns true, it has written every lane.
    #[inline(always)]
    pub(crate) unsafe fn write<T: Lane>(
        &mut self,
        count: usize,
        write: impl FnOnce(&mut [MaybeUninit<T>]) -> bool,
    ) {
        if write(self.typed::<T>().spare(count)) {
            // SAFETY: the caller's promise.
            unsafe { self.bytes.assume_written::<T>(count) };
        }
    }

    /// Replaces the lanes with `count` copies of `constant`'s first.
    pub(crate) fn fill_from(&mut self, constant: &Self, count: usize) {
        self.bytes.clear();
        with_lane_type!(self.width(), T => self.bytes.extend_with(count, constant.values::<T>()[0]));
    }

    /// Replaces the lanes with `count` of `source`'s from `start`, a multiple of 64, but with its
    /// lane at `stand_in` for each row that is not in `live`.
    pub(crate) fn patch_from(
        &mut self,
        source: &Self,
        start: usize,
        count: usize,
        live: &RowSet,
        stand_in: usize,
    ) {
        self.bytes.clear();
        with_lane_type!(self.width(), T => {
            let values = source.values::<T>();
            let (words, filler) = (&live.words()[start / 64..], values[stand_in]);
            // SAFETY: `blend` writes as many lanes as it is given values.
            unsafe { self.write(count, |out| {
                blend(&values[start..start + count], words, filler, out);
                true
            }) }
        });
    }
}

/// Zeroes each lane whose flag is 0, and returns whether there was one.
#[inline(never)]
pub(crate) fn zero_unflagged<T: Lane>(lanes: &mut [MaybeUninit<T>], flags: &[u8]) -> bool {
    let Some(first) = memchr::memchr(0, flags) else { return false };
    Cpu::best().run(
        &mut lanes[first..],
        &flags[first..],
        #[inline(always)]
        |lanes, flags| {
            for (lane, &flag) in lanes.iter_mut().zip(flags) {
                *lane = std::hint::select_unpredictable(flag == 0, MaybeUninit::zeroed(), *lane);
            }
        },
    );
    true
}

/// Writes each value whose bit in `live` is set, and `filler` in place of the others.
#[inline(always)]
fn blend<T: Lane>(values: &[T], live: &[u64], filler: T, out: &mut [MaybeUninit<T>]) {
    #[inline(always)]
    fn blend_word<T: Lane>(values: &[T], word: u64, filler: T, out: &mut [MaybeUninit<T>]) {
        // Testing the bits in lanes no wider than the values keeps the vectors full.
        let halves = [word as u32, (word >> 32) as u32];
        for (bit, (slot, &value)) in out.iter_mut().zip(values).enumerate() {
            let is_live = if size_of::<T>() >= 8 {
                word & (1 << bit) != 0
            } else {
                halves[bit / 32 % 2] & (1 << (bit % 32)) != 0
            };
            slot.write(std::hint::select_unpredictable(is_live, value, filler));
        }
    }
    assert!(values.len() == out.len() && values.len() <= live.len() * 64);
    Cpu::best().run(
        values,
        out,
        #[inline(always)]
        |values, out| {
            let ((whole, rest), (out_whole, out_rest)) =
                (values.as_chunks::<64>(), out.as_chunks_mut::<64>());
            for ((values, out), &word) in whole.iter().zip(out_whole).zip(live) {
                blend_word(values, word, filler, out);
            }
            if !rest.is_empty() {
                blend_word(rest, live[whole.len()], filler, out_rest);
            }
        },
    );
}
