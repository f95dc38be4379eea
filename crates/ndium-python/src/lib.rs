//! `ndium._core`, the compiled part of the Python package.
//!
//! It holds the array class, Python's ways of passing numbers and sharing memory, and a plain function for
//! each operation. The signatures, defaults and docstrings that users see are in `python/ndium`.

#![allow(unsafe_op_in_unsafe_fn, reason = "PyO3's glue trips it when a macro of ours lists the methods")]

mod arguments;
#[allow(unsafe_code)]
mod array;
#[allow(unsafe_code)]
mod class;
#[allow(unsafe_code)]
mod cushion;
mod device;
mod dtype;
mod elementwise;
mod errors;
#[allow(unsafe_code)]
mod exchange;
#[allow(unsafe_code)]
mod gil;
#[allow(unsafe_code)]
mod indexing;
mod lists;
mod literal;
#[allow(unsafe_code)]
mod methods;
mod namespace;
mod operand;
mod os_error;
#[allow(unsafe_code)]
mod out;
#[allow(unsafe_code)]
mod pending;
#[allow(unsafe_code)]
mod quick;
#[allow(unsafe_code)]
mod scalar;
mod tracer;
mod type_names;
mod ufunc;

use pyo3::prelude::*;

type Object<'py> = Bound<'py, PyAny>;

#[pymodule(name = "_core", gil_used = true)]
mod extension {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::exchange::arrow::to_arrow;
    #[pymodule_export]
    use crate::namespace::{
        blas::{
            asum, axpy, blas_dot, copy_into, extreme, gemm, gemv, ger, nrm2, rot, rotg, rotmg, scal,
            structured, swap, wide_dot,
        },
        contract::{cross, einsum, einsum_path, matmul, outer, tensordot, vecdot},
        create::{arange, eye, full, linspace, to_order, triangle},
        cuda::{configure_gpu, gpu_model, gpu_settings, gpu_statistics, trim_gpu, use_pip_packages_in},
        diagnostics::{
            cache_limit, clear_cache, memory_statistics, num_threads, reset_peak, set_cache_limit,
            set_num_threads, start_profile, start_trap, stop_watching,
        },
        distance::{cdist, distance, pdist},
        fft::{frequencies, shift_spectrum, transform},
        files::{read_market, read_sparse_npz, write_market, write_sparse_npz},
        iterative::iterate,
        linalg::{
            Cholesky, Lu, Qr, cholesky, cond, det, eig, eigh, expm, inv, lstsq, matrix_norm, matrix_power,
            matrix_rank, pinv, slogdet, solve, solve_triangular, sqrtm, svd, svdvals, vector_norm,
        },
        manipulate::{
            broadcast_shapes, broadcast_to, diag, diagonal, diff, expand_dims, flip, gather_nd, join,
            may_share_memory, meshgrid, move_axes, one_hot, pad, permute, put_along_axis, ravel_multi_index,
            repeat, reshape, roll, rot90, scatter, split, squeeze, take, take_along_axis, tile,
            unravel_index, windows,
        },
        nn::{avg_pool, batch_norm, col2im, conv, im2col, max_pool, row_norm, softmax},
        order::{argsort, digitize, find, isin, nonzero, partition, searchsorted, sort, top_k, unique},
        polynomial::{Fit, PyBasis},
        printing::array_text,
        random::{LegacySource, ModernSource, Source, Stream},
        reduce::{cumulative, reduce, reduce_at},
        signal::{bessel_i0, convolve, gradient, interp, taper, trapezoid, unwrap},
        sparse_factors::{SparseFactors, spsolve, spsolve_triangular},
        sparse_matrix::Matrix,
        sparse_vector::SparseVec,
        statistics::{
            average, bin_edges, bin_numbers, bincount, corrcoef, cov, entropy, fits_float64, histogram,
            join_variables, logsumexp, nan_to_num, pca, quantiles, rescale, segment, weighted_quantiles,
        },
        storage::{load_file, map_file, npy_length, save_bytes, save_file, write_file},
        strides::as_strided,
        tables::{read_table, spell_table, write_table},
    };
    #[pymodule_export]
    use crate::{
        array::Operators,
        device::{PyDevice, all_devices},
        dtype::{PyDType, float_limits, integer_limits},
        elementwise::{activate, binary, clip, composite, is_close, part, round_to, select, unary},
        exchange::{asarray, dlpack::from_dlpack, interface::address_of, memory::reinterpret, wraps_arrays},
        indexing::apply_at,
        operand::result_type,
        out::{can_cast, deliver, written},
        pending::guarded,
        tracer::{Tracer, evaluate, trace},
        ufunc::PyUniversal,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::cushion::expect_whole(module.py())?;
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        crate::scalar::register(module)?;
        crate::quick::register(module)?;
        crate::gil::register(module)
    }
}
