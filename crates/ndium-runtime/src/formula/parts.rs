//! What a formula holds. None of it has a lifetime, so that its memory can serve the next formula.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;

use ndium_core::{MAX_INPUTS, Program, Result, Scalar, Value};
use ndium_host::tuning::memory::POOLED_FORMULAS;

use crate::{DynArray, DynRef, DynView};

/// An array that a formula reads. What it borrows is borrowed by that formula.
#[derive(Clone)]
pub struct Input {
    pub elements: NonNull<DynRef>,
    /// What holds the elements, unless they are borrowed.
    pub owner: Option<Arc<Owner>>,
}

/// An array that was given to a formula.
pub enum Owner {
    View(DynView<'static>),
    Array(DynArray),
}

impl From<Owner> for Input {
    fn from(owner: Owner) -> Input {
        let owner = Arc::new(owner);
        let elements = match &*owner {
            Owner::View(view) => NonNull::from(&**view),
            Owner::Array(array) => NonNull::from(&**array),
        };
        Input { elements, owner: Some(owner) }
    }
}

impl Deref for Input {
    type Target = DynRef;

    #[inline(always)]
    fn deref(&self) -> &DynRef {
        // SAFETY: the elements are the owner's, or are borrowed by the formula that the input is always within.
        unsafe { self.elements.as_ref() }
    }
}

/// A formula. An array or a number alone needs no program yet.
#[derive(Clone)]
pub enum Node {
    Array(Input),
    Scalar(Scalar),
    Steps(Pooled),
}

/// A program under construction, the arrays that it reads, and the shape that those broadcast to.
#[derive(Default)]
pub struct Parts {
    pub program: Program,
    /// The step that is the formula's result.
    pub value: Value,
    pub inputs: Vec<Input>,
    pub shape: Vec<usize>,
}

impl Parts {
    /// Takes in a formula, apart from its shape, and returns its value.
    #[inline(always)]
    pub fn absorb(&mut self, op: &'static str, node: &Node) -> Result<Value> {
        match node {
            Node::Scalar(value) => Ok(self.program.scalar(*value)),
            Node::Array(input) => {
                self.number(op, input).map(|index| self.program.input(index, input.dtype()))
            }
            Node::Steps(other) => {
                let mut numbers = [0; MAX_INPUTS];
                for (number, input) in numbers.iter_mut().zip(&other.inputs) {
                    *number = self.number(op, input)? as u8;
                }
                Ok(self.program.append(&other.program, &numbers, other.value))
            }
        }
    }

    /// The number of `input`, which is added unless it is there.
    #[inline(always)]
    fn number(&mut self, op: &'static str, input: &Input) -> Result<usize> {
        let elements: &DynRef = input;
        for (number, known) in self.inputs.iter().enumerate() {
            if known.address() == elements.address()
                && (known.elements == input.elements || known.is(elements))
            {
                return Ok(number);
            }
        }
        if let Some(first) = self.inputs.first() {
            first.device().expect(op, elements.device())?;
        }
        self.inputs.push(input.clone());
        Ok(self.inputs.len() - 1)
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
    #[inline(always)]
    fn new(shape: &[usize]) -> Pooled {
        let mut parts = POOL.try_with(|pool| pool.borrow_mut().pop()).ok().flatten().unwrap_or_default();
        parts.shape.clear();
        shape.iter().for_each(|&extent| parts.shape.push(extent));
        Pooled(Some(parts))
    }

    /// Moves the parts out, and leaves what may only be dropped.
    #[inline(always)]
    pub fn take(&mut self) -> Pooled {
        Pooled(self.0.take())
    }

    /// The program that just reads an array or a scalar, for a result of `shape`.
    #[inline(always)]
    pub fn of(op: &'static str, leaf: &Node, shape: &[usize]) -> Result<Pooled> {
        let mut parts = Pooled::new(shape);
        parts.value = parts.absorb(op, leaf)?;
        Ok(parts)
    }
}

impl Drop for Pooled {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(parts) = self.0.take() {
            recycle(parts);
        }
    }
}

fn recycle(mut parts: Box<Parts>) {
    parts.program.clear();
    parts.inputs.clear();
    // If the thread is exiting, they are simply freed.
    let _ = POOL.try_with(|pool| {
        Some(pool.borrow_mut()).filter(|pool| pool.len() < POOLED_FORMULAS).map(|mut pool| pool.push(parts))
    });
}

impl Clone for Pooled {
    fn clone(&self) -> Pooled {
        let mut copy = Pooled::new(&self.shape);
        copy.program.copy_from(&self.program);
        copy.value = self.value;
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
