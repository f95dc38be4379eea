//! Releasing foreign memory without recursion.
//!
//! An array can be over NumPy's, which is over one of ours, and so on. A loop that goes back and forth makes
//! that chain as long as it likes, and each link released from within the last would overflow the stack.

use std::cell::RefCell;

type Link = Box<dyn Send + Sync>;

thread_local! {
    /// While this thread is releasing an owner, those that have come free meanwhile.
    static WAITING: RefCell<Option<Vec<Link>>> = const { RefCell::new(None) };
}

/// What keeps foreign memory alive.
pub struct Owner(Option<Link>);

impl Owner {
    pub fn new(owner: impl Send + Sync + 'static) -> Owner {
        Owner(Some(Box::new(owner)))
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // If the thread is ending, the field is dropped as usual.
        _ = WAITING.try_with(|waiting| {
            let is_outermost = waiting.borrow().is_none();
            waiting.borrow_mut().get_or_insert_default().extend(self.0.take());
            if is_outermost {
                let next = || waiting.borrow_mut().as_mut()?.pop();
                // An owner may run Python code, through which an interruption could not unwind.
                ndium_host::interrupt::uninterrupted(|| std::iter::from_fn(next).for_each(drop));
                waiting.take();
            }
        });
    }
}
