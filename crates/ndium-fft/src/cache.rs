//! The plans that were used last.
//!
//! Each calling thread has its own small ones, so a short transform waits for no lock. Large ones are in the host's
//! cache, which heeds the limits on memory and gives them up when they lie unused.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use ndium_host::cache;
use ndium_host::scalar::Real;
use ndium_host::tuning::fft::{MOST_PLANS, SMALL_PLAN};
use rustfft::FftNum;

use crate::plan::Plan;
use crate::{Direction, Result};

struct Entry {
    key: [usize; 2],
    plan: Arc<dyn Any + Send + Sync>,
}

thread_local!(static PLANS: Cell<Vec<Entry>> = const { Cell::new(Vec::new()) });

pub fn plan<T: Real + FftNum>(direction: Direction, len: usize) -> Result<Arc<Plan<T>>> {
    // A thread that is exiting has no cache.
    let mut plans = PLANS.try_with(Cell::take).unwrap_or_default();
    let plan = find_or_add(&mut plans, direction, len);
    let _ = PLANS.try_with(|cache| cache.set(plans));
    plan
}

/// `plans` starts with the one used last.
fn find_or_add<T: Real + FftNum>(
    plans: &mut Vec<Entry>,
    direction: Direction,
    len: usize,
) -> Result<Arc<Plan<T>>> {
    let key = [direction as usize, len];
    if let Some(index) = plans.iter().position(|entry| entry.key == key && entry.plan.is::<Plan<T>>()) {
        plans[..=index].rotate_right(1);
        return Ok(plans[0].plan.clone().downcast().expect("its type was checked"));
    }
    let plan = cache::take(key).map_or_else(|| Plan::new(direction, len).map(Arc::new), Ok)?;
    if plan.bytes() <= SMALL_PLAN {
        plans.insert(0, Entry { key, plan: plan.clone() });
        plans.truncate(MOST_PLANS);
    } else {
        cache::keep(key, plan.bytes(), plan.clone());
    }
    Ok(plan)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recent_plans_are_reused_and_old_ones_dropped() {
        let get = |len| plan::<f32>(Direction::Forward, len).unwrap();
        let (kept, dropped) = (get(5), get(6));
        plan::<f64>(Direction::Forward, 5).unwrap();
        for len in 10..10 + MOST_PLANS {
            get(len);
            assert!(Arc::ptr_eq(&kept, &get(5)));
        }
        assert_eq!(Arc::strong_count(&dropped), 1);
    }

    #[test]
    fn a_large_plan_is_shared_and_can_be_given_up() {
        let get = || plan::<f64>(Direction::Forward, 1 << 14).unwrap();
        let first = get();
        assert!(Arc::ptr_eq(&first, &std::thread::spawn(get).join().unwrap()));
        cache::clear_cache();
        assert_eq!(Arc::strong_count(&first), 1);
    }
}
