//! The classes' Python methods.
//!
//! They call everything else, while everything else needs the classes. So they stand apart from those, at the top.

mod array;
mod changes;
mod dtype;
mod operators;
mod scalar;
mod tracer;
mod ufunc;

/// Declares a class's methods, with an operator such as `+=` for each op that has one. They call `Self::update`.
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
            $(fn $operator(this: &Bound<'_, Self>, other: &Bound<'_, PyAny>) -> Result<()> {
                Self::update(this, Function::of(Op::$op), other)
            })+

            fn __ipow__(this: &Bound<'_, Self>, other: &Bound<'_, PyAny>, _modulus: Option<&Bound<'_, PyAny>>) -> Result<()> {
                Self::update(this, Function::of(Op::Pow), other)
            }

            $($methods)+
        }
    };
}
use with_updates;
