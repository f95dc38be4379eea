//! Every routine against a plain reference, on every kind of layout.

/// Runs a generic check for the four types of the BLAS, or with `floats`, for the 16-bit ones too.
macro_rules! for_types {
    (floats $check:ident) => {{
        $check::<half::f16>();
        $check::<half::bf16>();
        for_types!($check)
    }};
    ($check:ident) => {{
        $check::<f32>();
        $check::<f64>();
        $check::<num_complex::Complex<f32>>();
        $check::<num_complex::Complex<f64>>();
    }};
}

mod gemm;
mod level1;
mod level2;
mod level3;
mod reference;
mod settings;
