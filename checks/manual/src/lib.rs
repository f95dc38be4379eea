//! The examples in ndium's README and manual, as doc tests. The pages lie outside any crate that is published.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        struct $name;
    )+};
}

pages! {
    Readme: "../../../README.md",
    Blas: "../../../docs/blas.md",
    Diagnostics: "../../../docs/diagnostics.md",
    Fft: "../../../docs/fft.md",
    Gpu: "../../../docs/gpu.md",
    Guide: "../../../docs/guide.md",
    Interop: "../../../docs/interop.md",
    Linalg: "../../../docs/linalg.md",
    Nn: "../../../docs/nn.md",
    Random: "../../../docs/random.md",
    Statistics: "../../../docs/statistics.md",
    Tables: "../tests/tables.md",
}
