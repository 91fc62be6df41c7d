//! Moves the results of the rows that were called to their places among all of a batch's rows.

use bytemuck::Pod;

use super::buffer::Buf;
use super::{RowSet, ones};

/// Up to this many missing rows in 64, moving blocks beats moving each slot.
const FEW_GAPS: u32 = 4;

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
        if end - start == 64 && dense >= 64 && word.count_zeros() <= FEW_GAPS {
            // Each run of rows between two gaps moves as one block.
            let sources: [[T; 64]; 2] = [*slots[..dense].last_chunk().expect("there are 64"); 2];
            let (sources, gaps) = (sources.as_flattened(), word.count_zeros() as usize);
            let mut block = [sources[0]; 128];
            block[..64].copy_from_slice(&sources[gaps..][..64]);
            for (passed, gap) in ones(!word).enumerate() {
                block[gap..][..64].copy_from_slice(&sources[gap + gaps - passed - 1..][..64]);
            }
            slots[start..][..64].copy_from_slice(&block[..64]);
            (dense, end) = (dense - (64 - gaps), start);
        } else if end - start == 64 && dense >= 64 {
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
