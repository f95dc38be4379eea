//! The one error type.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use crate::layout::MAX_RANK;
use crate::{DType, Device, DeviceId};

/// The result of anything in ndium that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, with the values at fault. `op` is always the operation that was called.
///
/// `Debug` prints the message too, so that `fn main() -> Result<()>` and `unwrap` read well.
#[derive(Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Error {
    /// The operands' shapes do not suit the operation or each other.
    #[non_exhaustive]
    Shape { op: &'static str, problem: String, shapes: Vec<Vec<usize>> },

    /// An axis that the array does not have.
    #[non_exhaustive]
    Axis { op: &'static str, axis: i128, shape: Vec<usize> },

    /// An index, or the end of a range, beyond an axis.
    #[non_exhaustive]
    Index { op: &'static str, index: i128, axis: usize, shape: Vec<usize> },

    /// Some other argument has a value that makes no sense.
    #[non_exhaustive]
    Argument { op: &'static str, problem: String },

    /// The operation is not defined for this element type.
    #[non_exhaustive]
    UnsupportedType { op: &'static str, dtype: DType },

    /// An array has another element type than the one needed.
    #[non_exhaustive]
    WrongType { op: &'static str, expected: DType, found: DType },

    /// Operands are on different devices.
    #[non_exhaustive]
    MixedDevices { op: &'static str, first: DeviceId, second: DeviceId },

    /// The device cannot do this.
    #[non_exhaustive]
    Unsupported { op: &'static str, device: DeviceId, remedy: &'static str },

    /// No such device can be used.
    #[non_exhaustive]
    NoDevice { name: String, reason: String },

    /// A device's driver or library reported a failure. It may come from earlier work that ran late.
    #[non_exhaustive]
    DeviceFault { device: DeviceId, problem: String },

    /// Memory could not be had. `bytes` is 0 if a device's library asked for it, and did not say how much.
    #[non_exhaustive]
    OutOfMemory { bytes: usize, device: DeviceId },

    /// A solver was given NaN or infinity. `matrix` is the place in the batch, empty if there is none.
    #[non_exhaustive]
    NotFinite { op: &'static str, matrix: Vec<usize> },

    /// A matrix has no inverse in working precision.
    #[non_exhaustive]
    Singular { op: &'static str, matrix: Vec<usize> },

    /// A matrix that must be positive definite is not.
    #[non_exhaustive]
    NotPositiveDefinite { op: &'static str, matrix: Vec<usize> },

    /// An iteration did not converge.
    #[non_exhaustive]
    NoConvergence { op: &'static str, matrix: Vec<usize> },

    /// An iterative solver stopped short of its tolerance. Both figures are relative to the right side.
    /// If it `stalled`, more iterations would not help.
    #[non_exhaustive]
    ToleranceNotMet { op: &'static str, iterations: usize, residual: f64, tolerance: f64, stalled: bool },

    /// A solver's result is too large for the element type.
    #[non_exhaustive]
    Overflow { op: &'static str, matrix: Vec<usize> },

    /// An exact result is beyond the values of the element type.
    #[non_exhaustive]
    OutOfRange { op: &'static str, value: String, dtype: DType },

    /// A trap stopped a `job`, which `made` NaN or infinity among its `len` results. `op` is the operation that
    /// the job was part of, or empty if that is not known.
    #[non_exhaustive]
    Trapped { op: &'static str, job: String, made: &'static str, len: usize, dtype: DType, device: DeviceId },

    /// The system could not read or write a file.
    #[non_exhaustive]
    Io { path: PathBuf, cause: Arc<io::Error> },

    /// A file's content is damaged, or not of the expected format.
    #[non_exhaustive]
    Format { path: PathBuf, place: Place, problem: String },
}

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// An offset from the start, counted from 0.
    Byte(u64),
    /// A line of text, counted from 1.
    Line(usize),
    /// A line and a column of delimited text, both counted from 1.
    Cell(usize, usize),
}

/// The variants cannot be built from other crates, which leaves room for more fields.
#[doc(hidden)]
impl Error {
    #[cold]
    pub fn shape(op: &'static str, problem: impl Into<String>, shapes: &[&[usize]]) -> Error {
        let shapes = shapes.iter().map(|shape| shape.to_vec()).collect();
        Error::Shape { op, problem: problem.into(), shapes }
    }

    #[cold]
    pub fn too_many_axes(op: &'static str, shape: &[usize]) -> Error {
        Error::shape(op, format!("an array has at most {MAX_RANK} axes"), &[shape])
    }

    #[cold]
    pub fn axis(op: &'static str, axis: i128, shape: &[usize]) -> Error {
        Error::Axis { op, axis, shape: shape.to_vec() }
    }

    #[cold]
    pub fn index(op: &'static str, index: i128, axis: usize, shape: &[usize]) -> Error {
        Error::Index { op, index, axis, shape: shape.to_vec() }
    }

    #[cold]
    pub fn argument(op: &'static str, problem: impl Into<String>) -> Error {
        Error::Argument { op, problem: problem.into() }
    }

    #[cold]
    pub fn out_of_range(op: &'static str, value: impl fmt::Display, dtype: DType) -> Error {
        Error::OutOfRange { op, value: value.to_string(), dtype }
    }

    #[cold]
    pub fn unsupported_type(op: &'static str, dtype: DType) -> Error {
        Error::UnsupportedType { op, dtype }
    }

    #[cold]
    pub fn wrong_type(op: &'static str, expected: DType, found: DType) -> Error {
        Error::WrongType { op, expected, found }
    }

    #[cold]
    pub fn mixed_devices(op: &'static str, first: Device, second: Device) -> Error {
        Error::MixedDevices { op, first: DeviceId(first), second: DeviceId(second) }
    }

    #[cold]
    pub fn unsupported(op: &'static str, device: Device, remedy: &'static str) -> Error {
        Error::Unsupported { op, device: DeviceId(device), remedy }
    }

    #[cold]
    pub fn no_device(name: &str, reason: impl Into<String>) -> Error {
        Error::NoDevice { name: name.to_owned(), reason: reason.into() }
    }

    #[cold]
    pub fn device_fault(device: Device, problem: impl Into<String>) -> Error {
        Error::DeviceFault { device: DeviceId(device), problem: problem.into() }
    }

    #[cold]
    pub fn out_of_memory(bytes: usize, device: Device) -> Error {
        Error::OutOfMemory { bytes, device: DeviceId(device) }
    }

    #[cold]
    pub fn breakdown(op: &'static str, why: crate::primitive::Breakdown, matrix: Vec<usize>) -> Error {
        use crate::primitive::Breakdown;
        match why {
            Breakdown::NotFinite => Error::NotFinite { op, matrix },
            Breakdown::Singular => Error::Singular { op, matrix },
            Breakdown::NotPositiveDefinite => Error::NotPositiveDefinite { op, matrix },
            Breakdown::NoConvergence => Error::NoConvergence { op, matrix },
            Breakdown::Overflow => Error::Overflow { op, matrix },
        }
    }

    #[cold]
    pub fn tolerance_not_met(
        op: &'static str,
        iterations: usize,
        [residual, tolerance]: [f64; 2],
        stalled: bool,
    ) -> Error {
        Error::ToleranceNotMet { op, iterations, residual, tolerance, stalled }
    }

    #[cold]
    pub fn trapped(job: String, made: &'static str, len: usize, dtype: DType, device: Device) -> Error {
        Error::Trapped { op: "", job, made, len, dtype, device: DeviceId(device) }
    }

    #[cold]
    pub fn io(path: impl Into<PathBuf>, cause: io::Error) -> Error {
        Error::Io { path: path.into(), cause: Arc::new(cause) }
    }

    #[cold]
    pub fn format(path: impl Into<PathBuf>, place: Place, problem: impl Into<String>) -> Error {
        Error::Format { path: path.into(), place, problem: problem.into() }
    }

    /// Names the operation that the user called, in place of the one that it is built from.
    #[cold]
    pub fn during(mut self, outer: &'static str) -> Error {
        use Error::*;
        match &mut self {
            Shape { op, .. }
            | Axis { op, .. }
            | Index { op, .. }
            | Argument { op, .. }
            | UnsupportedType { op, .. }
            | WrongType { op, .. }
            | MixedDevices { op, .. }
            | Unsupported { op, .. }
            | NotFinite { op, .. }
            | Singular { op, .. }
            | NotPositiveDefinite { op, .. }
            | NoConvergence { op, .. }
            | ToleranceNotMet { op, .. }
            | OutOfRange { op, .. }
            | Trapped { op, .. }
            | Overflow { op, .. } => *op = outer,
            NoDevice { .. } | DeviceFault { .. } | OutOfMemory { .. } | Io { .. } | Format { .. } => {}
        }
        self
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Error::*;
        match self {
            Shape { op, problem, shapes } => write!(f, "{op}: {problem}, for {}", Shapes(shapes)),
            Axis { op, axis, shape } => write!(f, "{op}: axis {axis} is out of range for shape {shape:?}"),
            Index { op, index, axis, shape } => {
                write!(f, "{op}: index {index} is out of range for axis {axis} of shape {shape:?}")
            }
            Argument { op, problem } => write!(f, "{op}: {problem}"),
            UnsupportedType { op, dtype } => write!(f, "{op} is not defined for {dtype}"),
            WrongType { op, expected, found } => {
                write!(f, "{op}: expected elements of {expected}, found {found}; convert them with `cast`")
            }
            MixedDevices { op, first, second } => write!(
                f,
                "{op}: one operand is on {first} and another on {second}; move one with `to_device`"
            ),
            Unsupported { op, device, remedy } => write!(f, "{op} is not available on {device}; {remedy}"),
            NoDevice { name, reason } => write!(f, "cannot use device `{name}`: {reason}"),
            DeviceFault { device, problem } => write!(f, "{device} failed: {problem}"),
            OutOfMemory { bytes: 0, device } => {
                write!(f, "out of memory: cannot allocate a workspace on {device}")
            }
            OutOfMemory { bytes, device } => {
                write!(f, "out of memory: cannot allocate {bytes} bytes on {device}")
            }
            NotFinite { op, matrix } => write!(f, "{op}: {} holds NaN or infinity", Which(matrix)),
            Singular { op, matrix } => write!(f, "{op}: {} is singular", Which(matrix)),
            NotPositiveDefinite { op, matrix } => {
                write!(f, "{op}: {} is not positive definite", Which(matrix))
            }
            NoConvergence { op, matrix } => {
                write!(f, "{op}: the iteration did not converge on {}", Which(matrix))
            }
            ToleranceNotMet { op, iterations, residual, tolerance, stalled } => write!(
                f,
                "{op}: no convergence: the residual is {residual:.2e} after {iterations} iterations, not {tolerance:.2e}{}",
                if *stalled { ", and it has stopped falling" } else { "" }
            ),
            Overflow { op, matrix } => {
                write!(f, "{op}: the result for {} is too large for its element type", Which(matrix))
            }
            OutOfRange { op, value, dtype } => write!(f, "{op}: {value} is out of range for {dtype}"),
            Trapped { op, job, made, len, dtype, device } => {
                if !op.is_empty() && op != job {
                    write!(f, "{op}: ")?;
                }
                write!(f, "{job} produced {made}, in a result of {len} {dtype} on {device}")
            }
            Io { path, cause } => write!(f, "{}: {cause}", path.display()),
            Format { path, place, problem } => write!(f, "{}, {place}: {problem}", path.display()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Byte(offset) => write!(f, "byte {offset}"),
            Place::Line(line) => write!(f, "line {line}"),
            Place::Cell(line, column) => write!(f, "line {line}, column {column}"),
        }
    }
}

/// Prints "shape A", "shapes A and B" or "shapes A, B and C".
struct Shapes<'a>(&'a [Vec<usize>]);

impl fmt::Display for Shapes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, shape) in self.0.iter().enumerate() {
            let before = match (i, self.0.len() - i) {
                (0, 1) => "shape ",
                (0, _) => "shapes ",
                (_, 1) => " and ",
                _ => ", ",
            };
            write!(f, "{before}{shape:?}")?;
        }
        Ok(())
    }
}

/// Prints which matrix of a batch is meant.
struct Which<'a>(&'a [usize]);

impl fmt::Display for Which<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => f.write_str("the matrix"),
            place => write!(f, "matrix {place:?} of the batch"),
        }
    }
}
