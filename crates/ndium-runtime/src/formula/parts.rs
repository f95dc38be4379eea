//! What a formula holds. None of it has a lifetime, so that its memory can serve the next formula.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;

use ndium_core::layout::PerAxis;
use ndium_core::{MAX_INPUTS, Program, Result, Scalar, Value};
use ndium_host::tuning::memory::POOLED_FORMULAS;

use crate::{DynArray, DynRef, DynView};

/// An array that a formula reads. What it borrows is borrowed by that formula.
#[derive(Clone)]
pub enum Input {
    Borrowed(NonNull<DynRef>),
    View(Arc<DynView<'static>>),
    Owned(Arc<DynArray>),
}

impl Deref for Input {
    type Target = DynRef;

    #[inline(always)]
    fn deref(&self) -> &DynRef {
        match self {
            // SAFETY: an input is only ever within a formula, whose lifetime is that of the borrow.
            Input::Borrowed(elements) => unsafe { elements.as_ref() },
            Input::View(view) => view,
            Input::Owned(array) => array,
        }
    }
}

/// A formula. An array or a number alone needs no program yet.
#[derive(Clone)]
pub enum Node {
    Array(Input),
    Scalar(Scalar),
    Steps(Pooled, Value),
}

/// A program under construction, the arrays that it reads, and the shape that those broadcast to.
#[derive(Default)]
pub struct Parts {
    pub program: Program,
    pub inputs: Vec<Input>,
    pub shape: PerAxis<usize>,
}

impl Parts {
    /// Takes in a formula, apart from its shape, and returns its value.
    #[inline(always)]
    pub fn absorb(&mut self, op: &'static str, node: Node) -> Result<Value> {
        match node {
            Node::Scalar(value) => Ok(self.program.scalar(value)),
            Node::Array(input) => {
                let dtype = input.dtype();
                self.number(op, input).map(|index| self.program.input(index, dtype))
            }
            Node::Steps(mut other, value) => {
                let mut numbers = [0; MAX_INPUTS];
                for (number, input) in numbers.iter_mut().zip(other.inputs.drain(..)) {
                    *number = self.number(op, input)? as u8;
                }
                Ok(self.program.append(&other.program, &numbers, value))
            }
        }
    }

    /// The number of `input`, which is added unless it is there.
    #[inline(always)]
    fn number(&mut self, op: &'static str, input: Input) -> Result<usize> {
        if let Some(first) = self.inputs.first() {
            first.device().expect(op, input.device())?;
        }
        Ok(self.inputs.iter().position(|known| known.is(&input)).unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        }))
    }
}

/// Parts that go back to their thread's pool, since allocating them would take longer than a short formula does to run.
pub struct Pooled(Option<Box<Parts>>);

thread_local! {
    #[expect(clippy::vec_box, reason = "the boxes are what is kept")]
    static POOL: RefCell<Vec<Box<Parts>>> = const { RefCell::new(Vec::new()) };
}

impl Pooled {
    /// Parts with no steps and no inputs.
    #[inline]
    pub fn new(shape: &[usize]) -> Pooled {
        let mut parts = POOL.try_with(|pool| pool.borrow_mut().pop()).ok().flatten().unwrap_or_default();
        parts.shape.clear();
        shape.iter().for_each(|&extent| parts.shape.push(extent));
        Pooled(Some(parts))
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let Some(mut parts) = self.0.take() else { return };
        parts.program.clear();
        parts.inputs.clear();
        // If the thread is exiting, they are simply freed.
        let _ = POOL.try_with(|pool| {
            Some(pool.borrow_mut())
                .filter(|pool| pool.len() < POOLED_FORMULAS)
                .map(|mut pool| pool.push(parts))
        });
    }
}

impl Clone for Pooled {
    fn clone(&self) -> Pooled {
        let mut copy = Pooled::new(&self.shape);
        copy.program.copy_from(&self.program);
        copy.inputs.extend_from_slice(&self.inputs);
        copy
    }
}

impl Deref for Pooled {
    type Target = Parts;

    #[inline(always)]
    fn deref(&self) -> &Parts {
        self.0.as_ref().expect("they are taken only to be dropped")
    }
}

impl DerefMut for Pooled {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Parts {
        self.0.as_mut().expect("they are taken only to be dropped")
    }
}
