//! One run of a check, and the arrays that it draws.

use std::ops::Bound;

use fastrand::Rng;
use ndium_core::layout::Index;
use ndium_core::{Complex, DType, Device, Kind, Order, Result, Scalar};
use ndium_runtime::cuda::Gpu;
use ndium_runtime::{DynArray, DynRef, elementwise, transfer};

/// How an array lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    C,
    F,
    /// In C order, one element past the start of its buffer, so that wide accesses are misaligned.
    Shifted,
    /// With a margin around each axis.
    Inset,
    /// Every other position of each axis.
    Stepped,
    /// In F order, with each axis backwards.
    Reversed,
}

impl Form {
    pub const ALL: &[Form] = &[Form::C, Form::F, Form::Shifted, Form::Inset, Form::Stepped, Form::Reversed];
}

/// What an array holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    /// Small numbers with few digits and many ties, whose sums and products are exact.
    Small,
    /// Floats between -1 and 1 with all their digits.
    Unit,
    /// Numbers of every size, with the edges of the type and IEEE's special values.
    Any,
}

/// One array, on the host in C order and on the device in some form.
pub struct Twin {
    pub host: DynArray,
    pub device: DynArray,
}

pub struct Trial {
    pub device: Device,
    /// Whether to try every combination.
    pub full: bool,
    pub rng: Rng,
    turn: usize,
}

impl Trial {
    pub fn new(device: Device, full: bool) -> Trial {
        Trial { device, full, rng: Rng::with_seed(7), turn: 0 }
    }

    pub fn gpu(&self) -> &'static Gpu {
        Gpu::of(self.device).expect("the check is for GPUs")
    }

    /// Every pair, or in a covering sample the next one, so that repeated calls go through both lists.
    pub fn some<A: Copy, B: Copy>(&mut self, first: &[A], second: &[B]) -> Vec<(A, B)> {
        if self.full {
            return first.iter().flat_map(|&a| second.iter().map(move |&b| (a, b))).collect();
        }
        self.turn += 1;
        vec![(first[self.turn % first.len()], second[self.turn % second.len()])]
    }

    /// Every pair, or in a covering sample enough that each item of both lists comes once.
    pub fn each<A: Copy, B: Copy>(&mut self, first: &[A], second: &[B]) -> Vec<(A, B)> {
        let calls = if self.full { 1 } else { first.len().max(second.len()) };
        (0..calls).flat_map(|_| self.some(first, second)).collect()
    }

    fn real(&mut self, dtype: DType, values: Values) -> f64 {
        const EDGES: [f64; 12] =
            [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, 65504.0, 6e-8, 1e-40, 1e-310, f64::INFINITY, f64::NAN];
        let sign = if self.rng.bool() { 1.0 } else { -1.0 };
        let widest = if dtype.real() == DType::F64 {
            1020.0
        } else if dtype == DType::F16 {
            16.0
        } else {
            126.0
        };
        match (values, self.rng.u8(..4)) {
            (Values::Small, _) => self.rng.i8(-4..=4).into(),
            (Values::Unit, _) => sign * self.rng.f64(),
            (_, 0) => sign * EDGES[self.rng.usize(..EDGES.len())],
            (_, 1) => sign * ((2.0 * self.rng.f64() - 1.0) * widest).exp2(),
            _ => sign * 4.0 * self.rng.f64(),
        }
    }

    pub fn scalar(&mut self, dtype: DType, values: Values) -> Scalar {
        match dtype.kind() {
            Kind::Bool => Scalar::new(self.rng.bool()),
            Kind::Float | Kind::Complex => {
                Scalar::from_complex(dtype, Complex::new(self.real(dtype, values), self.real(dtype, values)))
            }
            _ if values != Values::Any => Scalar::from_f64(dtype, self.rng.i8(-4..=4).into()),
            _ => {
                let least = 1 << (8 * dtype.size() - 1);
                let choices = [
                    self.rng.u64(..),
                    self.rng.u64(..) >> self.rng.u32(..64),
                    self.rng.i64(-2..70) as u64,
                    least,
                    u64::MAX,
                ];
                Scalar::from_bytes(
                    dtype,
                    &choices[self.rng.usize(..choices.len())].to_le_bytes()[..dtype.size()],
                )
            }
        }
    }

    /// A host array in C order.
    pub fn draw(&mut self, dtype: DType, shape: &[usize], values: Values) -> Result<DynArray> {
        transfer::from_bytes(dtype, shape, Order::C, |bytes| {
            for element in bytes.chunks_mut(dtype.size()) {
                let words = self.scalar(dtype, values).words().map(u64::to_ne_bytes);
                element.copy_from_slice(&words.as_flattened()[..dtype.size()]);
            }
            Ok(())
        })
    }

    pub fn twin(&mut self, dtype: DType, shape: &[usize], form: Form, values: Values) -> Result<Twin> {
        let host = self.draw(dtype, shape, values)?;
        Ok(Twin { device: self.place(&host, form)?, host })
    }

    /// A copy of a host array on the device. It is laid out on the host, so no kernel of the device takes part.
    pub fn place(&mut self, x: &DynRef, form: Form) -> Result<DynArray> {
        let range = |start: usize, end: usize, step| Index::Range {
            start: start as i128,
            end: Bound::Excluded(end as i128),
            step,
        };
        let cut = |&extent: &usize| match form {
            Form::Inset => (extent + 3, range(1, extent + 1, 1)),
            Form::Stepped => (2 * extent + 1, range(1, 2 * extent + 1, 2)),
            Form::Reversed => (extent, range(0, extent, -1)),
            _ => (extent, Index::ALL),
        };
        let (whole, slice): (Vec<_>, Vec<_>) = match form {
            Form::Shifted => (vec![x.layout().len() + 1], vec![range(1, x.layout().len() + 1, 1)]),
            _ => x.shape().iter().map(cut).unzip(),
        };
        let order = if matches!(form, Form::F | Form::Reversed) { Order::F } else { Order::C };
        // What lies between the elements must not reach a result.
        let filler = Scalar::from_f64(x.dtype(), if x.dtype().is_field() { f64::NAN } else { 99.0 });
        let mut whole = ndium_ops::create::full("place", x.device(), &whole, order, filler)?;
        elementwise::assign(
            whole.view_mut().slice(&slice)?.reshape(x.shape())?.target(),
            ndium_runtime::Arg::Array(x),
        )?;
        transfer::into_device(whole, self.device)?.slice(&slice)?.reshape(x.shape())
    }
}
