//! N-dimensional arrays and linear algebra: fast, and with nothing to install.
//!
//! ```
//! use ndium::{Array, Keep, array, s};
//!
//! let x = Array::<f64>::linspace(1.0, 6.0, 6).into_shape([2, 3]);
//! let centred = &x - x.mean_axis(Keep(-1));
//! assert_eq!(centred.matmul(&centred.t()), array![[2.0, 2.0], [2.0, 2.0]]);
//! assert_eq!(x.slice(s![.., ..;-1]), array![[3.0, 2.0, 1.0], [6.0, 5.0, 4.0]]);
//!
//! // One pass over memory, and no temporary array.
//! assert_eq!((2.0 * x.lazy() + &centred).sum(), 42.0);
//! ```
//!
//! # The types
//!
//! | type | what it is |
//! |---|---|
//! | [`Array`] | Owns its elements. Its constructors are the place to start |
//! | [`View`], [`ViewMut`] | Borrow elements, to read or to write |
//! | [`ArrayRef`] | What those three dereference to. It is the type for parameters, by `&` or `&mut` |
//! | [`Zip`] | A loop over several arrays, or their rows, in lock step |
//! | [`Expr`] | A fused formula, from [`lazy`](ArrayRef::lazy) |
//! | [`AnyArray`] | An array whose element type is known only at run time |
//! | [`Device`] | Where an array lives |
//!
//! The element type is static, and is one of those that implement [`Element`]. The rank, the
//! strides and the device are run-time values. Where an array is made of bare literals and the compiler
//! asks for a type, give one of them a suffix, as in `array![1.0, 2.0f64]`.
//!
//! # Names
//!
//! | form | meaning |
//! |---|---|
//! | `x.sum()`, `x.sum_axis(axes)` | Over all elements, giving a number; over some axes, giving an array. The axes come before a statistic's options |
//! | `slice`, `slice_mut`, `into_slice` | Borrows to read; borrows to write; consumes |
//! | `to_`, `as_`, `from_` | Copies; lends the same memory; constructs |
//! | `try_` | Returns an error where the plain form panics |
//! | `_with` | Takes options |
//! | `par_` | Runs a closure on all threads |
//!
//! Mathematical functions have the names of C or NumPy, so `log` is the natural logarithm. Tests such as `is_nan` have Rust's.
//!
//! # Features
//!
//! `linalg`, `sparse`, `fft`, `io` and `cuda` are on by default, and each adds the module of its name. `fft` also adds
//! `signal`, `sparse` needs `linalg`, and `io` has sparse matrices without their solvers.
//! `rayon` is on too, and adds its parallel iterators.
//! `faer`, `image`, `nalgebra`, `ndarray`, `rand` and `serde` each add exchange with that
//! crate.
//!
//! # Mistakes
//!
//! A wrong shape, axis or index panics at the caller's line, naming the operation and the shapes.
//! So do operands on different devices, and memory that cannot be had. Methods named `try_` return
//! the [`Error`] instead, as do construction from data, solvers, transfers and files.

#![warn(missing_debug_implementations)]

mod any;
mod arguments;
mod array;
#[allow(unsafe_code)]
mod array_ref;
pub mod blas;
mod closures;
mod contract;
#[allow(unsafe_code)]
mod create;
#[cfg(feature = "cuda")]
pub mod cuda;
mod device;
pub mod diagnostics;
pub mod distance;
mod element;
mod expr;
#[cfg(feature = "fft")]
pub mod fft;
mod flat_index;
mod grow;
#[allow(unsafe_code)]
mod index;
#[allow(unsafe_code)]
mod interop;
#[cfg(feature = "io")]
pub mod io;
#[allow(unsafe_code)]
pub mod iter;
#[cfg(feature = "linalg")]
pub mod linalg;
mod manipulate;
mod mask;
mod math;
pub mod memory;
mod mistakes;
pub mod nn;
mod operators;
mod order;
#[allow(unsafe_code)]
mod parts;
mod pick;
#[cfg(feature = "linalg")]
pub mod polynomial;
pub mod random;
mod rearrange;
mod reduce;
#[cfg(doctest)]
mod refusals;
mod samples;
mod scan;
mod select;
#[cfg(feature = "fft")]
pub mod signal;
#[cfg(any(feature = "sparse", feature = "io"))]
pub mod sparse;
mod standard;
pub mod statistics;
#[allow(unsafe_code)]
mod subview;
mod threads;
#[allow(unsafe_code)]
mod view;
mod wide;
mod write;
#[allow(unsafe_code)]
mod zip;

pub use any::AnyArray;
pub use arguments::{
    Axes, Coordinates, Ellipsis, IndexType, IntoIndex, Keep, NewAxis, Operand, Position, Shape, Subscripts,
};
pub use array::Array;
pub use array_ref::ArrayRef;
pub use contract::{einsum, try_einsum};
pub use device::{Device, with_device};
pub use element::{Arithmetic, Bits, Element, Field, Float, Integer, Number, Ordered};
pub use expr::Expr;
pub use flat_index::ravel_multi_index;
pub use manipulate::{broadcast_shapes, concat, meshgrid, stack};
pub use ndium_core::layout::{INFER, Index};
pub use ndium_core::{Complex, DType, DeviceId, Error, Kind, Order, Place, Result, bf16, f16};
pub use ndium_ops::pad::Pad;
pub use num_traits;
pub use order::Unique;
pub use select::TopK;
pub use threads::{num_threads, set_num_threads};
pub use view::{View, ViewMut};
pub use zip::{Indices, Producer, Zip};

#[doc(hidden)]
pub mod macro_support {
    pub use crate::arguments::stepped;
    pub use crate::create::from_nested;
}

/// The panicking half of the API is the fallible half and this.
trait OrPanic<T> {
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T> {
    #[inline]
    #[track_caller]
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => fail(error),
        }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn fail(error: Error) -> ! {
    panic!("{error}")
}
