//! Moves the results of the rows that were called to their places among all of a batch's rows.

use bytemuck::Pod;

use super::RowSet;
use super::buffer::Buf;

/// After its first `skipped` slots, `slots` has one for each of `rows`. It gets one for each row of
/// the batch: a row that is left out repeats the slot before it, or zero. Among offsets, that is an
/// empty range.
pub(super) fn spread<T: Pod>(slots: &mut Buf, skipped: usize, rows: &RowSet) {
    let dense = rows.count();
    slots.extend_with(rows.batch_len() - dense, T::zeroed());
    spread_slots::<T>(&mut slots.as_mut_slice()[skipped..], dense, rows.words());
}

fn spread_slots<T: Pod>(slots: &mut [T], mut dense: usize, present: &[u64]) {
    let mut end = slots.len();
    while dense > 0 && dense < end {
        let (start, mut word) = ((end - 1) & !63, present[(end - 1) / 64]);
        if end - start == 64 && dense >= 64 {
            // A whole word of rows comes from the last 64 that are left to move.
            let sources: [T; 64] = *slots[..dense].last_chunk().expect("there are 64");
            let mut left = 64_usize;
            for slot in slots[start..][..64].iter_mut().rev() {
                *slot = sources[left.wrapping_sub(1) % 64];
                left -= (word >> 63) as usize;
                word <<= 1;
            }
            (dense, end) = (dense - (64 - left), start);
        } else {
            end -= 1;
            slots[end] = slots[dense - 1];
            dense -= (word >> (end % 64) & 1) as usize;
        }
    }
    if dense == 0 {
        slots[..end].fill(T::zeroed());
    }
}
