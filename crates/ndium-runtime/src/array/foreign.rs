//! Memory that is borrowed or taken from outside, or goes back there.

use ndium_core::{Address, Buffer, DType, Error, Layout, Native, Operand, Order, Result};
use ndium_cpu::CPU;

use super::{Dyn, DynArray, DynRef, DynView, DynViewMut};

/// Describes `layout` within the `len` elements at `start`, with its lowest element at `start` itself.
fn place(op: &'static str, start: *mut u8, len: usize, dtype: DType, layout: Layout) -> Result<DynRef> {
    let (below, span) = layout.reach();
    if span > len {
        let problem = format!("strides {:?} span {span} elements, but there are {len}", layout.strides());
        return Err(Error::shape(op, problem, &[layout.shape()]));
    }
    Ok(DynRef(Operand {
        address: Address(start).offset((below * dtype.size()) as isize),
        device: CPU,
        layout,
        dtype,
    }))
}

/// The dense layout of `shape`, if that has exactly `len` elements.
#[inline(always)]
fn exactly(op: &'static str, len: usize, shape: &[usize]) -> Result<Layout> {
    #[cold]
    fn misfit(op: &'static str, len: usize, shape: &[usize]) -> Error {
        let problem = |layout: Layout| format!("{} elements are needed, but there are {len}", layout.len());
        Layout::dense(op, shape, Order::C)
            .map_or_else(|error| error, |layout| Error::shape(op, problem(layout), &[shape]))
    }
    Layout::packed(shape).filter(|layout| layout.len() == len).ok_or_else(|| misfit(op, len, shape))
}

/// Describes the `len` elements at `start` as `shape`, in C order.
#[inline(always)]
fn packed<T: Native>(start: *mut T, len: usize, shape: &[usize]) -> Result<DynRef> {
    let layout = exactly("from_slice", len, shape)?;
    Ok(DynRef(Operand { address: Address(start.cast()), device: CPU, layout, dtype: T::TYPE }))
}

const STRIDED: &str = "from_strided";

/// Describes host elements whose first is at `first`, refusing what can be seen to be wrong.
fn at_pointer(op: &'static str, first: *mut u8, dtype: DType, layout: Layout) -> Result<DynRef> {
    let align = dtype.real().size();
    let address = match first.addr() {
        // C libraries give no pointer for no elements.
        _ if layout.is_empty() => Buffer::EMPTY.start(),
        0 => return Err(Error::argument(op, "the pointer is null")),
        address if address.is_multiple_of(align) => Address(first),
        _ => {
            let problem = format!("the pointer {first:p} is not aligned to the {align} bytes of {dtype}");
            return Err(Error::argument(op, problem));
        }
    };
    Ok(DynRef(Operand { address, device: CPU, layout, dtype }))
}

fn expect_distinct(op: &'static str, layout: &Layout) -> Result<()> {
    if layout.is_nested() {
        return Ok(());
    }
    let problem = format!("strides {:?} may reach one element twice", layout.strides());
    Err(Error::shape(op, problem, &[layout.shape()]))
}

impl<'a> DynView<'a> {
    /// Borrows host elements, whose first is at `first`.
    ///
    /// # Safety
    /// Invariants 1 and 2 hold during `'a`.
    pub unsafe fn at_pointer<T: Native>(op: &'static str, first: *const T, layout: Layout) -> Result<Self> {
        let elements = at_pointer(op, first.cast_mut().cast(), T::TYPE, layout)?;
        Ok(Dyn { elements, owner: Default::default() })
    }

    /// Borrows `data` in C order.
    #[inline(always)]
    pub fn borrow<T: Native>(data: &'a [T], shape: &[usize]) -> Result<Self> {
        Ok(Dyn { elements: packed(data.as_ptr().cast_mut(), data.len(), shape)?, owner: Default::default() })
    }

    /// Borrows elements of `data`. The one with the lowest address is `data[0]`.
    pub fn borrow_strided<T: Native>(data: &'a [T], shape: &[usize], strides: &[isize]) -> Result<Self> {
        let layout = Layout::strided(STRIDED, shape, strides)?;
        let elements = place(STRIDED, data.as_ptr().cast_mut().cast(), data.len(), T::TYPE, layout)?;
        Ok(Dyn { elements, owner: Default::default() })
    }
}

impl<'a> DynViewMut<'a> {
    /// Borrows `data` in C order.
    #[inline(always)]
    pub fn borrow<T: Native>(data: &'a mut [T], shape: &[usize]) -> Result<Self> {
        Ok(Dyn { elements: packed(data.as_mut_ptr(), data.len(), shape)?, owner: Default::default() })
    }

    /// Borrows distinct elements of `data`. The one with the lowest address is `data[0]`.
    pub fn borrow_strided<T: Native>(data: &'a mut [T], shape: &[usize], strides: &[isize]) -> Result<Self> {
        let layout = Layout::strided(STRIDED, shape, strides)?;
        expect_distinct(STRIDED, &layout)?;
        let elements = place(STRIDED, data.as_mut_ptr().cast(), data.len(), T::TYPE, layout)?;
        Ok(Dyn { elements, owner: Default::default() })
    }

    /// Borrows distinct host elements, whose first is at `first`.
    ///
    /// # Safety
    /// Invariant 1 holds during `'a`, and nothing else reaches the elements meanwhile.
    pub unsafe fn at_pointer<T: Native>(op: &'static str, first: *mut T, layout: Layout) -> Result<Self> {
        expect_distinct(op, &layout)?;
        Ok(Dyn { elements: at_pointer(op, first.cast(), T::TYPE, layout)?, owner: Default::default() })
    }

    /// Treats host memory as an array in C order, which must be written before it is read.
    ///
    /// # Safety
    /// `start` is aligned and has room for the elements, and nothing else uses it during `'a`.
    pub(crate) unsafe fn over_host_memory(start: *mut u8, dtype: DType, shape: &[usize]) -> Result<Self> {
        let layout = Layout::dense("to_vec", shape, Order::C)?;
        Ok(Dyn {
            elements: DynRef(Operand { address: Address(start), device: CPU, layout, dtype }),
            owner: Default::default(),
        })
    }
}

impl DynArray {
    /// An array on the CPU that takes over `values`, in C order, without a copy.
    #[inline]
    pub fn from_vec<T: Native>(values: Vec<T>, shape: &[usize]) -> Result<DynArray> {
        let layout = exactly("from_vec", values.len(), shape)?;
        // SAFETY: the vector holds exactly the layout's elements.
        Ok(unsafe { DynArray::from_buffer(Buffer::from_vec(values), CPU, T::TYPE, layout) })
    }

    /// An array on the CPU that takes over `values`, and has `layout` around `values[first]`.
    pub fn within_vec<T: Native>(
        op: &'static str,
        values: Vec<T>,
        first: usize,
        layout: Layout,
    ) -> Result<Self> {
        expect_distinct(op, &layout)?;
        let (len, owner) = (values.len(), Buffer::from_vec(values));
        let Some(lowest) = first.checked_sub(layout.reach().0).filter(|&lowest| lowest <= len) else {
            return Err(Error::argument(op, "the strides lead outside the vector"));
        };
        let start = owner.start().offset((lowest * size_of::<T>()) as isize);
        Ok(Dyn { elements: place(op, start.0, len - lowest, T::TYPE, layout)?, owner })
    }

    /// The elements in C order, in the array's own memory if a vector can take that over.
    pub fn into_vec<T: Native>(mut self) -> Result<Vec<T>> {
        let in_place = self.0.address == self.owner.start() && self.0.layout.is_contiguous(Order::C);
        if in_place && self.0.device == CPU && self.0.dtype == T::TYPE {
            // SAFETY: the buffer starts with the elements.
            match unsafe { self.owner.into_vec(self.elements.0.layout.len()) } {
                Ok(values) => return Ok(values),
                Err(buffer) => self.owner = buffer,
            }
        }
        crate::transfer::to_vec(&self)
    }
}
