//! Turns a row of the table in [`crate::symbols`] into a Fortran and a C function for each type.
//!
//! | form | Fortran | C |
//! |---|---|---|
//! | `action` | returns nothing | the same |
//! | `value` | returns a real number | the same |
//! | `complex` | returns a complex number | writes it through a last argument |
//! | `place` | counts from 1 | counts from 0 |
//! | `matrix` | column-major; checks its arguments | the same, with the layout as a first argument |

macro_rules! export {
    ($(
        $form:ident $module:ident::$routine:ident $fixed:tt $parameters:tt $(-> $output:ident)? [$($names:tt)*];
    )*) => {
        $(export!(@row {$form $module::$routine, $fixed $parameters $($output)?} $($names)*);)*
    };
    (@row $call:tt $($type:ty: $fortran:ident $c:ident),*) => {$(
        #[allow(dead_code)]
        const _: () = {
            type T = $type;
            type R = <T as Scalar>::Real;
            export!(@pair $fortran $c $call);
        };
    )*};

    (@pair $fortran:ident $c:ident {action $routine:path, [] $parameters:tt}) => {
        export!(@plain $fortran Fortran from_fortran $routine, $parameters -> (), (), |done| done);
        export!(@plain $c C from_c $routine, $parameters -> (), (), |done| done);
    };
    (@pair $fortran:ident $c:ident {value $routine:path, [] $parameters:tt $output:ident}) => {
        export!(@plain $fortran Fortran from_fortran $routine, $parameters -> $output, Real::of(f64::NAN), |x| x);
        export!(@plain $c C from_c $routine, $parameters -> $output, Real::of(f64::NAN), |x| x);
    };
    (@pair $fortran:ident $c:ident {place $routine:path, [] $parameters:tt}) => {
        export!(@plain $fortran Fortran from_fortran $routine, $parameters -> c_int, None, level1::from_one);
        export!(@plain $c C from_c $routine, $parameters -> usize, None, Option::unwrap_or_default);
    };
    (@pair $fortran:ident $c:ident {complex $routine:path, [] ($($name:ident: $kind:ty),*)}) => {
        const FAILED: T = T::new(R::NAN, R::NAN);
        export!(@plain $fortran Fortran from_fortran $routine, ($($name: $kind),*) -> T, FAILED, |x| x);

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $c($($name: <$kind as Argument>::C,)* result: Out<T>) {
            // SAFETY: the contract.
            unsafe {
                export!(@read from_c $($name: $kind),*);
                result.write(guard_value(stringify!($c), FAILED, || $routine($($name),*)));
            }
        }
    };
    (@pair $fortran:ident $c:ident {matrix $routine:path, [$($fixed:expr)?] ($($name:ident: $kind:ty),* $(,)?)}) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $fortran($($name: <$kind as Argument>::Fortran),*) {
            // SAFETY: the contract.
            unsafe {
                export!(@read from_fortran $($name: $kind),*);
                guard(stringify!($fortran), || $routine($($fixed,)? Layout::ColMajor, $($name),*));
            }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $c(layout: c_int, $($name: <$kind as Argument>::C),*) {
            // SAFETY: the contract.
            unsafe {
                export!(@read from_c layout: Flag, $($name: $kind),*);
                guard(stringify!($c), || $routine($($fixed,)? layout.layout()?, $($name),*));
            }
        }
    };

    (
        @plain $symbol:ident $interface:ident $read:ident $routine:path, ($($name:ident: $kind:ty),* $(,)?)
        -> $output:ty, $failed:expr, $finish:expr
    ) => {
        #[unsafe(no_mangle)]
        #[allow(clippy::unused_unit, clippy::redundant_closure_call)]
        unsafe extern "C" fn $symbol($($name: <$kind as Argument>::$interface),*) -> $output {
            // SAFETY: the contract.
            unsafe {
                export!(@read $read $($name: $kind),*);
                ($finish)(guard_value(stringify!($symbol), $failed, || $routine($($name),*)))
            }
        }
    };
    // Replaces each raw argument by its value, which knows its position.
    (@read $read:ident $($name:ident: $kind:ty),*) => {
        let mut position = 0;
        $(
            position += 1;
            let $name = <$kind as Argument>::$read($name, Place { position, name: stringify!($name) });
        )*
    };
}

pub(crate) use export;
