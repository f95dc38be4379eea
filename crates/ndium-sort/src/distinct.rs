//! Finding out that a long row holds only a few distinct values.

use ndium_host::tuning::sort::DISTINCT_SLOTS;

use crate::order::Ranked;

/// At this load, few look-ups need a second slot.
const MOST: usize = DISTINCT_SLOTS / 8;

/// The distinct first words of the ranks in `part`, if they are few. Many are given up after the first few hundred.
pub fn few<T: Ranked>(part: &[T]) -> Option<Vec<i64>> {
    // The first value needs no slot, so it marks the empty ones.
    let empty = part.first()?.rank()[0];
    let mut found = vec![empty];
    let mut table = [empty; DISTINCT_SLOTS];
    for &value in part {
        let rank = value.rank()[0];
        let hash = ((rank ^ rank >> 32) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (hash >> (u64::BITS - DISTINCT_SLOTS.ilog2())) as usize;
        for probes in 0.. {
            if table[slot] == rank {
                break;
            }
            // Values that collide again and again would cost more than they save.
            if found.len() == MOST || probes == 8 {
                return None;
            }
            if table[slot] == empty {
                table[slot] = rank;
                found.push(rank);
                break;
            }
            slot = (slot + 1) % DISTINCT_SLOTS;
        }
    }
    Some(found)
}
