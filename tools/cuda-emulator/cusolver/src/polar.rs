//! The SVD by way of the polar decomposition. LAPACK has no such routine, so only its results are imitated.

use crate::handle::{Handle, Options, generic};
use crate::lapack::Type;
use crate::operand::{HOST_BYTES, Host, Operand, ask, everywhere, generic_workspace};
use crate::spectral::{svd, with_real_values};
use crate::{mode, require, status};

/// Conjugates and transposes a square matrix.
fn take_adjoint(t: Type, v: Host) {
    let conjugate = |mut bytes: Vec<u8>| {
        if t.is_complex() {
            bytes[if cfg!(target_endian = "little") { t.size() - 1 } else { t.size() / 2 }] ^= 0x80;
        }
        bytes
    };
    for (i, j) in (0..v.rows).flat_map(|j| (0..=j).map(move |i| (i, j))) {
        let (upper, lower) = (conjugate(v.get(i, j)), conjugate(v.get(j, i)));
        v.set(i, j, &lower);
        v.set(j, i, &upper);
    }
}

/// NVIDIA's routine perturbs a matrix that is nearly singular, and says by how much. Here that spoils its values.
fn perturb(t: Type, values: Host) -> f64 {
    let value = |k| match values.get(k, 0)[..] {
        [a, b, c, d] => f32::from_ne_bytes([a, b, c, d]).into(),
        ref double => f64::from_ne_bytes(double.try_into().expect("a value has 4 or 8 bytes")),
    };
    let change = 16.0 * value(0) * if t.real() == Type::S { f32::EPSILON.into() } else { f64::EPSILON };
    if value(values.rows - 1) >= change {
        return 0.0;
    }
    values.spoil(everywhere);
    change
}

#[unsafe(no_mangle)]
#[rustfmt::skip]
extern "C" fn cusolverDnXgesvdp_bufferSize(
    handle: Option<&Handle>, options: Option<&Options>, jobz: i32, _econ: i32, m: i64, n: i64, t: i32, a: usize,
    lda: i64, t_s: i32, _s: usize, t_u: i32, _u: usize, _ldu: i64, t_v: i32, _v: usize, _ldv: i64, compute: i32,
    d: Option<&mut usize>, h: Option<&mut usize>,
) -> i32 {
    status(|| {
        generic(handle, options).and(mode(jobz))?;
        ask(Operand::matrix(with_real_values(&[t, t_u, t_v, compute], t_s)?, a, [m, n], lda)?, HOST_BYTES, d, h)
    })
}

#[unsafe(no_mangle)]
#[rustfmt::skip]
unsafe extern "C" fn cusolverDnXgesvdp(
    handle: Option<&Handle>, options: Option<&Options>, jobz: i32, econ: i32, m: i64, n: i64, t: i32, a: usize,
    lda: i64, t_s: i32, s: usize, t_u: i32, u: usize, ldu: i64, t_v: i32, v: usize, ldv: i64, compute: i32,
    d: usize, d_bytes: usize, h: usize, h_bytes: usize, info: usize, change: usize,
) -> i32 {
    status(|| {
        let t = with_real_values(&[t, t_u, t_v, compute], t_s)?;
        require(m >= n && mode(jobz)? == b'V', "it is asked for the vectors of no wide matrix, as only this stand-in needs")?;
        require(change != 0, "the perturbation has a place")?;
        let (job, width) = if econ == 0 { (b'A', m) } else { (b'S', n) };
        let (a, s) = (Operand::matrix(t, a, [m, n], lda)?, Operand::vector(t.real().size(), s, n as i32));
        let (u, v) = (Operand::matrix(t, u, [m, width], ldu)?, Operand::matrix(t, v, [n, n], ldv)?);
        let workspace = generic_workspace((d, d_bytes), (h, h_bytes), HOST_BYTES, a)?;
        generic(handle, options)?.submit([a, s, u, v], workspace, info, 1, move |operands @ [_, s, _, v], _| {
            let info = svd(t, [job; 2], operands);
            take_adjoint(t, v);
            // SAFETY: the caller keeps the place until the work is done.
            unsafe { (change as *mut f64).write(perturb(t, s)) };
            info
        })
    })
}
