//! Calling the copy of a library that was chosen here.
//!
//! cudarc's functions would look for a copy of their own, by the unversioned name first. So they are never called, and
//! serve only to give each symbol its type.

use std::ffi::c_void;

/// Calls a function that cudarc declares, under that function's conditions. It panics if there is no such
/// symbol.
///
/// `vendor!(LIBRARY, sys::f(x))` is for a `Library` of this crate that has been loaded, and looks the symbol up
/// once. `vendor!(in &library, sys::f(x))` is for any open `libloading::Library`.
#[macro_export]
macro_rules! vendor {
    (in $library:expr, $($path:ident)::+($($argument:expr),* $(,)?)) => {
        $crate::vendor!(@at $crate::calls::address($library, stringify!($($path)::+)), $($path)::+, $($argument),*)
    };
    (@at $address:expr, $function:path, $($argument:expr),*) => {{
        let declared: unsafe fn($($crate::inferred!($argument)),*) -> _ = $function;
        $crate::calls::typed_as(declared, $address)($($argument),*)
    }};
    ($library:expr, $($path:ident)::+($($argument:expr),* $(,)?)) => {{
        static ADDRESS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        let find = || $crate::calls::address($library.opened(), stringify!($($path)::+));
        $crate::vendor!(@at *ADDRESS.get_or_init(find), $($path)::+, $($argument),*)
    }};
}

/// One `_` for each argument.
#[macro_export]
macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// A pointer to a Rust function that wraps a C function with the same parameters.
pub trait Declared {
    /// A pointer to the C function.
    type Foreign: Copy;
}

macro_rules! declared {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<Status, $first, $($rest),*> Declared for unsafe fn($first, $($rest),*) -> Status {
            type Foreign = unsafe extern "C" fn($first, $($rest),*) -> Status;
        }
        declared!($($rest)*);
    };
}
declared!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);

/// The function at `address`, with its type.
///
/// # Safety
/// `address` is that of a function with the parameters of `_declared`.
pub unsafe fn typed_as<D: Declared>(_declared: D, address: usize) -> D::Foreign {
    // SAFETY: `Foreign` is a pointer to such a function.
    unsafe { std::mem::transmute_copy(&std::ptr::with_exposed_provenance::<c_void>(address)) }
}

/// The address of a function, unless this version of the library lacks it.
pub fn find(library: &libloading::Library, symbol: &str) -> Option<usize> {
    // SAFETY: the symbol is only taken as an address.
    unsafe { library.get::<*const c_void>(symbol.as_bytes()) }.ok().map(|found| found.expose_provenance())
}

/// The address of the function that the last part of `path` names.
pub fn address(library: &libloading::Library, path: &str) -> usize {
    let symbol = path.rsplit(':').next().unwrap_or(path).trim();
    find(library, symbol).unwrap_or_else(|| panic!("NVIDIA's library has no {symbol}"))
}
