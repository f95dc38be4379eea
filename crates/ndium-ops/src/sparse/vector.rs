//! Sparse vectors, and level 1 of the sparse BLAS.
//!
//! Each routine gathers the dense operand's elements at the stored indices, runs the dense routine on
//! those, and scatters them back if they changed. So it runs wherever those do.

use ndium_core::layout::MAX_ELEMENTS;
use ndium_core::{DType, Error, Result, Scalar};

use crate::take::{Chosen, take};
use crate::{DynArray, DynRef, Target, blas, create, devices, elementwise, expect, mask, transfer};

/// A vector that is zero except at some indices.
pub struct SparseVector {
    len: usize,
    /// Strictly increasing `i64`s below `len`. They are never handed out to be written.
    indices: DynArray,
    /// One for each index, on the same device.
    values: DynArray,
    /// The first place that is not stored, which is `len` if all are.
    first_gap: usize,
}

impl SparseVector {
    /// The vector of `len` elements with `values` at the distinct `indices`, in any order.
    pub fn new(len: usize, indices: &DynRef, mut values: DynArray) -> Result<SparseVector> {
        const OP: &str = "SparseVec::new";
        expect::field(OP, values.dtype())?;
        if indices.layout().rank() != 1 || indices.shape() != values.shape() {
            let problem = "the indices and values must be vectors of one length";
            return Err(Error::shape(OP, problem, &[indices.shape(), values.shape()]));
        }
        if len > MAX_ELEMENTS {
            return Err(Error::shape(OP, "there are too many elements to address", &[&[len]]));
        }
        indices.device().expect(OP, values.device())?;
        let mut listed = match indices.dtype() {
            dtype if dtype.is_integer() => elementwise::cast(indices, DType::I64)?.into_vec::<i64>()?,
            dtype => return Err(Error::wrong_type(OP, DType::I64, dtype)),
        };
        if let Some(&outside) = listed.iter().find(|&&place| place as u64 >= len as u64) {
            let index = if indices.dtype() == DType::U64 { (outside as u64).into() } else { outside.into() };
            return Err(Error::index(OP, index, 0, &[len]));
        }
        if !listed.is_sorted() {
            let mut order = create::numbers(OP, devices::CPU, &[listed.len()])?.into_vec::<i64>()?;
            order.sort_unstable_by_key(|&entry| listed[entry as usize]);
            listed.sort_unstable();
            values = take(&values, &*beside(order, &values)?, 0)?;
        }
        if let Some(pair) = listed.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::argument(OP, format!("index {} is given twice", pair[0])));
        }
        let first_gap = listed.iter().zip(0..).take_while(|&(&place, expected)| place == expected).count();
        Ok(SparseVector { len, indices: beside(listed, &values)?, values, first_gap })
    }

    /// The elements of the vector `dense` that are not zero.
    pub fn from_dense(dense: &DynRef) -> Result<SparseVector> {
        let &[len] = dense.shape() else {
            return Err(Error::shape("SparseVec::from_dense", "a vector has one axis", &[dense.shape()]));
        };
        let indices = mask::positions(dense)?;
        SparseVector::new(len, &indices, take(dense, &indices, 0)?)
    }

    /// A copy on `device`.
    pub fn to_device(&self, device: ndium_core::Device) -> Result<SparseVector> {
        let (indices, values) =
            (transfer::to_device(&self.indices, device)?, transfer::to_device(&self.values, device)?);
        Ok(SparseVector { indices, values, ..*self })
    }

    /// The number of elements, stored or not.
    pub fn extent(&self) -> usize {
        self.len
    }

    /// The stored indices, in increasing order.
    pub fn indices(&self) -> &DynRef {
        &self.indices
    }

    /// The values at those indices.
    pub fn values(&self) -> &DynRef {
        &self.values
    }

    /// The values, to write.
    pub fn values_mut(&mut self) -> crate::DynViewMut<'_> {
        self.values.view_mut()
    }

    /// Every element, stored or not.
    pub fn to_dense(&self) -> Result<DynArray> {
        let mut dense = create::zeros("to_dense", self.values.device(), &[self.len], self.values.dtype())?;
        self.scatter(dense.target())?;
        Ok(dense)
    }

    fn expect_beside(&self, op: &'static str, dense: &DynRef) -> Result<()> {
        if dense.shape() != [self.len] {
            return Err(Error::shape(
                op,
                "the sparse and the dense vector differ in shape",
                &[&[self.len], dense.shape()],
            ));
        }
        self.values.expect_alike(op, dense)
    }

    /// The elements of `dense` at the stored indices.
    fn read(&self, op: &'static str, dense: &DynRef) -> Result<DynArray> {
        self.expect_beside(op, dense)?;
        take(dense, &self.indices, 0)
    }

    /// Writes `values`, which are like the stored ones, to the stored indices of `dense`.
    fn write(&self, op: &'static str, values: &DynRef, dense: Target<'_>) -> Result<()> {
        self.expect_beside(op, &dense)?;
        Chosen::along(op, &dense, &self.indices, 0)?.scatter(dense, values, true).map(drop)
    }

    /// The sum of `self * dense` over the stored indices, with `self` conjugated if asked.
    pub fn dot(&self, op: &'static str, conjugate: bool, dense: &DynRef) -> Result<Scalar> {
        blas::dot(op, self.values.dtype(), &self.values, conjugate, &*self.read(op, dense)?)
    }

    /// `dense += alpha * self`.
    pub fn axpy(&self, alpha: Scalar, dense: Target<'_>) -> Result<()> {
        let mut met = self.read("axpy", &dense)?;
        blas::axpy(alpha, &self.values, met.target())?;
        self.write("axpy", &met, dense)
    }

    /// Replaces each pair `(self, dense)` at a stored index with `h` times it.
    pub fn rot(&mut self, dense: Target<'_>, h: [[f64; 2]; 2]) -> Result<()> {
        let mut met = self.read("rot", &dense)?;
        blas::rot("rot", met.dtype(), self.values.target(), met.target(), h)?;
        self.write("rot", &met, dense)
    }

    /// Takes the values from the stored indices of `dense`.
    pub fn gather(&mut self, dense: &DynRef) -> Result<()> {
        self.values = self.read("gather", dense)?;
        Ok(())
    }

    /// Takes the values from the stored indices of `dense`, and leaves zeros there.
    pub fn gather_and_zero(&mut self, dense: Target<'_>) -> Result<()> {
        const OP: &str = "gather_and_zero";
        let met = self.read(OP, &dense)?;
        let zero = create::zeros(OP, met.device(), &[], met.dtype())?;
        self.write(OP, &*zero.view().broadcast_to(met.shape())?, dense)?;
        self.values = met;
        Ok(())
    }

    /// Writes the values to their indices in `dense`, and leaves its others alone.
    pub fn scatter(&self, dense: Target<'_>) -> Result<()> {
        self.write("scatter", &self.values, dense)
    }

    /// The first place of a NaN, or else of the largest or the smallest `|re| + |im|`, stored or not.
    pub fn extreme(&self, largest: bool) -> Result<Option<usize>> {
        let Some(entry) = blas::extreme(self.values.dtype(), &self.values, largest)? else {
            return Ok((self.len > 0).then_some(0));
        };
        let place = transfer::element(&self.indices, &[entry])?.get::<i64>() as usize;
        let value = transfer::element(&self.values, &[entry])?.to_complex();
        let is_zero = value == ndium_core::Complex::ZERO;
        Ok(Some(match largest {
            _ if value.is_nan() || self.first_gap == self.len => place,
            _ if is_zero => place.min(self.first_gap),
            true => place,
            false => self.first_gap,
        }))
    }
}

/// `listed` as an array on the device of `other`.
fn beside(listed: Vec<i64>, other: &DynRef) -> Result<DynArray> {
    let len = listed.len();
    transfer::into_device(DynArray::from_vec(listed, &[len])?, other.device())
}
