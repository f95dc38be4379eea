//! LU, Cholesky and QR. In each routine `t` is a data type, `d` and `h` are the device's and the host's workspaces.

use crate::handle::{Handle, Options, generic};
use crate::lapack::{Type, by, out};
use crate::operand::{HOST_BYTES, Operand, ask, everywhere, generic_workspace, within};
use crate::{status, triangle};

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgetrf_bufferSize(
    handle: Option<&Handle>,
    options: Option<&Options>,
    m: i64,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    compute: i32,
    d: Option<&mut usize>,
    h: Option<&mut usize>,
) -> i32 {
    status(|| {
        generic(handle, options).and(ask(Operand::matrix(Type::of(&[t, compute])?, a, [m, n], lda)?, 0, d, h))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgetrf(
    handle: Option<&Handle>,
    options: Option<&Options>,
    m: i64,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    pivots: usize,
    compute: i32,
    d: usize,
    d_bytes: usize,
    h: usize,
    h_bytes: usize,
    info: usize,
) -> i32 {
    status(|| {
        let t = Type::of(&[t, compute])?;
        let a = Operand::matrix(t, a, [m, n], lda)?;
        let pivots = Operand::vector(size_of::<i64>(), pivots, a.rows.min(a.columns));
        let workspace = generic_workspace((d, d_bytes), (h, h_bytes), 0, a)?;
        generic(handle, options)?.submit([a, pivots], workspace, info, 1, move |[a, pivots], _| {
            if !a.is_finite(t, everywhere) {
                return -1;
            }
            let mut rows = vec![0i32; pivots.rows as usize];
            // SAFETY: the operands have these shapes.
            let info = unsafe {
                t.call("getrf", &[by(&a.rows), by(&a.columns), a.start(), by(&a.lead), out(&mut rows)])
            };
            (0..).zip(rows).for_each(|(k, row)| pivots.set(k, 0, &i64::from(row).to_ne_bytes()));
            info
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXpotrf_bufferSize(
    handle: Option<&Handle>,
    options: Option<&Options>,
    uplo: i32,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    compute: i32,
    d: Option<&mut usize>,
    h: Option<&mut usize>,
) -> i32 {
    status(|| {
        generic(handle, options).and(triangle(uplo)).and(ask(
            Operand::matrix(Type::of(&[t, compute])?, a, [n, n], lda)?,
            0,
            d,
            h,
        ))
    })
}

/// The other triangle may serve as workspace.
#[unsafe(no_mangle)]
extern "C" fn cusolverDnXpotrf(
    handle: Option<&Handle>,
    options: Option<&Options>,
    uplo: i32,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    compute: i32,
    d: usize,
    d_bytes: usize,
    h: usize,
    h_bytes: usize,
    info: usize,
) -> i32 {
    status(|| {
        let (t, uplo) = (Type::of(&[t, compute])?, triangle(uplo)?);
        let a = Operand::matrix(t, a, [n, n], lda)?;
        let workspace = generic_workspace((d, d_bytes), (h, h_bytes), 0, a)?;
        generic(handle, options)?.submit([a], workspace, info, 1, move |[a], _| {
            if !a.is_finite(t, within(uplo)) {
                return -1;
            }
            a.spoil(|i, j| !within(uplo)(i, j));
            // SAFETY: the operand has this shape.
            unsafe { t.call("potrf", &[by(&uplo), by(&a.rows), a.start(), by(&a.lead)]) }
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgeqrf_bufferSize(
    handle: Option<&Handle>,
    options: Option<&Options>,
    m: i64,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    t_taus: i32,
    _taus: usize,
    compute: i32,
    d: Option<&mut usize>,
    h: Option<&mut usize>,
) -> i32 {
    status(|| {
        generic(handle, options).and(ask(
            Operand::matrix(Type::of(&[t, t_taus, compute])?, a, [m, n], lda)?,
            HOST_BYTES,
            d,
            h,
        ))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgeqrf(
    handle: Option<&Handle>,
    options: Option<&Options>,
    m: i64,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    t_taus: i32,
    taus: usize,
    compute: i32,
    d: usize,
    d_bytes: usize,
    h: usize,
    h_bytes: usize,
    info: usize,
) -> i32 {
    status(|| {
        let t = Type::of(&[t, t_taus, compute])?;
        let a = Operand::matrix(t, a, [m, n], lda)?;
        let taus = Operand::vector(t.size(), taus, a.rows.min(a.columns));
        let workspace = generic_workspace((d, d_bytes), (h, h_bytes), HOST_BYTES, a)?;
        generic(handle, options)?.submit([a, taus], workspace, info, 1, move |[a, taus], _| {
            if !a.is_finite(t, everywhere) {
                return -1;
            }
            // SAFETY: the operands have these shapes.
            unsafe {
                t.call(
                    "geqr2",
                    &[
                        by(&a.rows),
                        by(&a.columns),
                        a.start(),
                        by(&a.lead),
                        taus.start(),
                        out(&mut Type::scratch(a.columns)),
                    ],
                )
            }
        })
    })
}
