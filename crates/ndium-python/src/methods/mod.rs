//! The classes' Python methods.
//!
//! They call everything else, while everything else needs the classes. So they stand apart from those, at the top.

mod array;
mod dtype;
mod operators;
mod scalar;
mod tracer;

/// Declares a class's methods, with an operator such as `+=` for each op that has one. They call `self.update`.
macro_rules! with_updates {
    (impl $class:ident $methods:tt) => {
        with_updates! {
            @ $class $methods
            __iadd__ Add, __isub__ Subtract, __imul__ Multiply, __itruediv__ Divide, __ifloordiv__ FloorDivide,
            __imod__ Remainder, __iand__ And, __ior__ Or, __ixor__ Xor, __ilshift__ ShiftLeft, __irshift__ ShiftRight
        }
    };
    (@ $class:ident { $($methods:tt)+ } $($operator:ident $op:ident),+) => {
        #[pymethods]
        impl $class {
            $(fn $operator(&self, other: &Bound<'_, PyAny>) -> Result<()> {
                self.update(Function::of(Op::$op), other)
            })+

            fn __ipow__(&self, other: &Bound<'_, PyAny>, _modulus: Option<&Bound<'_, PyAny>>) -> Result<()> {
                self.update(Function::of(Op::Pow), other)
            }

            $($methods)+
        }
    };
}
use with_updates;
