//! Macros for writing a register as a table from each operation to its instructions.

/// Writes each row as an inlined method of a register, whose body may use intrinsics. So each body is
/// unsafe code, and one in a safe method may need nothing but the level that its register proves.
#[macro_export]
macro_rules! intrinsics {
    ($($($keyword:ident)+ ($($parameters:tt)*) $(-> $output:ty)? = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        $($keyword)+($($parameters)*) $(-> $output)? {
            // SAFETY: a safe method has a register or mask, which proves the level. An unsafe one
            // has its caller's word for the level and the memory.
            unsafe { $body }
        }
    )*};
}

/// Declares a register and its mask, from the instructions for `+`, `-`, `*` and `/`, for `&` and `|`, and the rest.
macro_rules! register {
    (
        $name:ident($raw:ty): $add:ident, $sub:ident, $mul:ident, $div:ident;
        $mask:ident($raw_mask:ty): $and:ident, $or:ident;
        neg($x:ident) = $neg:expr; not($y:ident) = $not:expr; bits($z:ident) = $bits:expr;
    ) => {
        register!($name($raw), Neg neg($x) = $neg, Add add $add, Sub sub $sub, Mul mul $mul, Div div $div);
        register!($mask($raw_mask), Not not($y) = $not, BitAnd bitand $and, BitOr bitor $or);

        impl Mask for $mask {
            intrinsics! { fn bits(self) -> u32 = { let $z = self.0; $bits }; }
        }
    };
    (
        $name:ident($raw:ty), $Unary:ident $unary:ident($x:ident) = $body:expr,
        $($Binary:ident $binary:ident $call:ident),*
    ) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name($raw);

        impl $Unary for $name {
            type Output = Self;
            intrinsics! { fn $unary(self) -> Self = { let $x = self.0; Self($body) }; }
        }

        $(impl $Binary for $name {
            type Output = Self;
            intrinsics! { fn $binary(self, y: Self) -> Self = Self($call(self.0, y.0)); }
        })*
    };
}

pub(super) use register;
