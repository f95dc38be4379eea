//! The ways to spell shapes, axes, indices and operands.

mod arithmetic;
mod axes;
mod operand;
mod shape;
mod slice;
mod subscripts;

pub(crate) use arithmetic::{apply, assign, combine, update};
pub use axes::{Axes, Keep, Position};
pub use operand::Operand;
pub(crate) use operand::Part;
pub use shape::{Coordinates, IndexType, Shape};
pub use slice::{Ellipsis, IntoIndex, NewAxis, stepped};
pub use subscripts::Subscripts;

/// A trait with this as a supertrait can be implemented only here. Its argument tells the traits apart.
pub trait Sealed<Role> {}
