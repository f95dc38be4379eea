//! Turns each routine into a Fortran and a C function for each of its types.
//!
//! A routine has a form, a name for the reader, the standard's parameters and a body. Then come its Fortran and C
//! names for each element type
//! `T`, whose real type is `R`. Routines that share a body are told apart by the items after `with`.
//!
//! | form | Fortran | C |
//! |---|---|---|
//! | `action` | returns nothing | the same |
//! | `value` | returns a real number | the same |
//! | `complex` | returns a complex number | writes it through a last argument |
//! | `index` | counts from 1, with 0 for none | counts from 0 |
//! | `matrix` | column-major; checks its arguments | the same, with the layout as a first argument |

macro_rules! export {
    ($(
        $form:ident unsafe fn $name:ident $parameters:tt $(-> $output:ident)? $body:block
        $(for $names:tt $(with $items:tt)?)+;
    )*) => {
        $(export!(@groups {$form $parameters $body $($output)?} $($names [$($items)?])+);)*
    };
    (@groups $routine:tt $([$($type:ty: $fortran:ident $c:ident),+ $(,)?] $items:tt)+) => {
        $($(export!(@type $type, $items $fortran $c $routine);)+)+
    };
    (@type $type:ty, [$({$($item:item)*})?] $fortran:ident $c:ident $routine:tt) => {
        #[allow(dead_code, unused_imports, unused_unsafe)]
        #[allow(clippy::unused_unit, clippy::redundant_closure_call, clippy::useless_conversion)]
        const _: () = {
            use $crate::arguments::{Argument, Flag, Layout, Origin};
            use $crate::errors::{guard, guard_value};
            type T = $type;
            type R = <T as Scalar>::Real;
            $($($item)*)?
            export!(@pair $fortran $c $routine);
        };
    };

    (@pair $fortran:ident $c:ident {action $parameters:tt $body:block}) => {
        export!(@symbol $fortran Fortran from_fortran [] $parameters -> (), guard_value(()), $body, |x| x);
        export!(@symbol $c C from_c [] $parameters -> (), guard_value(()), $body, |x| x);
    };
    (@pair $fortran:ident $c:ident {value $parameters:tt $body:block $output:ident}) => {
        const FAILED: $output = <$output>::NAN;
        export!(@symbol $fortran Fortran from_fortran [] $parameters -> $output, guard_value(FAILED), $body, |x| x);
        export!(@symbol $c C from_c [] $parameters -> $output, guard_value(FAILED), $body, |x| x);
    };
    (@pair $fortran:ident $c:ident {index $parameters:tt $body:block}) => {
        const FROM_ONE: fn(Option<usize>) -> c_int = |index| index.map_or(0, |index| index as c_int + 1);
        export!(@symbol $fortran Fortran from_fortran [] $parameters -> c_int, guard_value(None), $body, FROM_ONE);
        export!(@symbol $c C from_c [] $parameters -> usize, guard_value(None), $body, Option::unwrap_or_default);
    };
    (@pair $fortran:ident $c:ident {complex $parameters:tt $body:block}) => {
        const FAILED: T = T::new(R::NAN, R::NAN);
        export!(@symbol $fortran Fortran from_fortran [] $parameters -> T, guard_value(FAILED), $body, |x| x);
        export!(@symbol $c C from_c [result] $parameters -> (), guard_value(FAILED), $body, |x| result.write(x));
    };
    (@pair $fortran:ident $c:ident {matrix ($layout:ident, $($rest:tt)*) $body:block}) => {
        export!(@symbol $fortran Fortran from_fortran [] ($($rest)*) -> (), guard(),
            { let $layout = Layout::ColMajor; $body; Ok(()) }, |x| x);
        export!(@symbol $c C from_c [] ($layout: Flag, $($rest)*) -> (), guard(),
            { let $layout = $layout.layout()?; $body; Ok(()) }, |x| x);
    };

    (
        @symbol $symbol:ident $interface:ident $read:ident [$($result:ident)?] ($($name:ident: $kind:ty),* $(,)?)
        -> $output:ty, $guard:ident($($failed:expr)?), $body:block, $finish:expr
    ) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol($($name: <$kind as Argument>::$interface,)* $($result: Out<T>)?) -> $output {
            let mut position = 0;
            // SAFETY: the BLAS requires of its caller that each pointer covers the elements which the sizes and
            // increments describe, and that no output overlaps another argument. The body makes views of just those.
            unsafe {
                // Each raw argument is replaced by its value, which knows where it stood.
                $(
                    position += 1;
                    let $name = <$kind as Argument>::$read($name, Origin { position, name: stringify!($name) });
                )*
                ($finish)($guard(stringify!($symbol), $($failed,)? || $body))
            }
        }
    };
}

pub(crate) use export;
