//! Generic functions whose code is compiled once, in the crate that defines them.

use std::any::Any;

/// Defines each row as a public function over `T: $family`, for the types listed.
///
/// The function only jumps to a body that is compiled for its type, so a caller's crate instantiates no kernel, and
/// links only those that it names. In a row, `T` is also a concrete type, so write
/// [`Magnitude<T>`](crate::scalar::Magnitude) for `T::Real`.
#[macro_export]
macro_rules! compiled {
    (T: $family:ident in $types:tt; $(
        $(#[$doc:meta])* fn $name:ident $parameters:tt $(-> $output:ty)? = $body:expr;
    )*) => {$(
        $crate::compiled!([$(#[$doc])*] $name: $family in $types $parameters $parameters ($($output)?) $body);
    )*};
    (
        [$($doc:tt)*] $name:ident: $family:ident in [$($type:ty),+]
        $parameters:tt ($($argument:ident: $kind:ty),* $(,)?) $output:tt $body:expr
    ) => {
        $($doc)*
        #[inline(always)]
        #[allow(type_alias_bounds, unused_parens, clippy::too_many_arguments, clippy::unused_unit)]
        pub fn $name<T: $family> $parameters -> $output {
            use $crate::scalar::Element as Identified;
            type Routine<T: $family> = fn($($kind),*) -> $output;
            const { assert!($(T::ID == <$type as Identified>::ID)||+, "the routine is not compiled for this type") };
            let routine: Routine<T> = $(if const { T::ID == <$type as Identified>::ID } {
                type T = $type;
                #[inline(never)]
                fn compiled $parameters -> $output { $body }
                $crate::compiled::same_type(compiled as Routine<T>)
            } else)+ {
                unreachable!()
            };
            routine($($argument),*)
        }
    };
}

/// `value`, where the caller knows that `A` and `B` are one type. The optimiser removes the check.
#[doc(hidden)]
#[inline(always)]
pub fn same_type<A: Any, B: Any + Copy>(value: A) -> B {
    *(&value as &dyn Any).downcast_ref().expect("each element type has its own ID")
}
