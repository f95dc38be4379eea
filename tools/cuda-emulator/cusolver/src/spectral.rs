//! Eigenvalues and singular values of one matrix, with the argument names of `factor`.

use crate::handle::{Handle, Options, generic};
use crate::lapack::{Pointer, Type, by, out};
use crate::operand::{HOST_BYTES, Host, Operand, ask, everywhere, generic_workspace, within};
use crate::{Result, mode, require, status, triangle};

/// Calls a routine whose last arguments are a workspace, its length and, if it is complex, a real workspace.
///
/// # Safety
/// `arguments` are those before them, for a problem with no extent above `order`.
unsafe fn with_workspaces(t: Type, name: &str, arguments: &[Pointer], order: i32) -> i32 {
    let len = 8 * order + 8;
    let (mut work, mut real) = (Type::scratch(len), Type::scratch(len));
    let last = [out(&mut work), by(&len), out(&mut real)];
    // SAFETY: the caller's conditions, and none of these routines needs more than 5 elements for each line.
    unsafe { t.call(name, &[arguments, &last[..2 + usize::from(t.is_complex())]].concat()) }
}

/// Without vectors, `a` is destroyed.
pub fn eigh(t: Type, jobz: u8, uplo: u8, a: Host, values: Host) -> i32 {
    if !a.is_finite(t, within(uplo)) {
        return -1;
    }
    let name = if t.is_complex() { "heev" } else { "syev" };
    // SAFETY: `a` is square, with a value for each row.
    let info = unsafe {
        with_workspaces(
            t,
            name,
            &[by(&jobz), by(&uplo), by(&a.rows), a.start(), by(&a.lead), values.start()],
            a.rows,
        )
    };
    a.spoil(|_, _| jobz == b'N');
    info
}

/// `a` is destroyed.
pub fn svd(t: Type, [left, right]: [u8; 2], [a, values, u, vh]: [Host; 4]) -> i32 {
    if !a.is_finite(t, everywhere) {
        return -1;
    }
    let input = [by(&left), by(&right), by(&a.rows), by(&a.columns), a.start(), by(&a.lead)];
    let output = [values.start(), u.start(), by(&u.lead), vh.start(), by(&vh.lead)];
    // SAFETY: the outputs have the shapes that the letters ask for.
    let info = unsafe { with_workspaces(t, "gesvd", &[&input[..], &output].concat(), a.rows.max(a.columns)) };
    a.spoil(everywhere);
    info
}

/// The type of the matrices, if that of the values is its real type.
pub fn with_real_values(matrices: &[i32], values: i32) -> Result<Type> {
    let t = Type::of(matrices)?;
    Type::of(&[t.real() as i32, values]).and(Ok(t))
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXsyevd_bufferSize(
    handle: Option<&Handle>,
    options: Option<&Options>,
    jobz: i32,
    uplo: i32,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    t_w: i32,
    _w: usize,
    compute: i32,
    d: Option<&mut usize>,
    h: Option<&mut usize>,
) -> i32 {
    status(|| {
        generic(handle, options).and(mode(jobz)).and(triangle(uplo))?;
        ask(Operand::matrix(with_real_values(&[t, compute], t_w)?, a, [n, n], lda)?, 0, d, h)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXsyevd(
    handle: Option<&Handle>,
    options: Option<&Options>,
    jobz: i32,
    uplo: i32,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    t_w: i32,
    w: usize,
    compute: i32,
    d: usize,
    d_bytes: usize,
    h: usize,
    h_bytes: usize,
    info: usize,
) -> i32 {
    status(|| {
        let (t, jobz, uplo) = (with_real_values(&[t, compute], t_w)?, mode(jobz)?, triangle(uplo)?);
        let a = Operand::matrix(t, a, [n, n], lda)?;
        let (w, workspace) = (
            Operand::vector(t.real().size(), w, a.rows),
            generic_workspace((d, d_bytes), (h, h_bytes), 0, a)?,
        );
        generic(handle, options)?
            .submit([a, w], workspace, info, 1, move |[a, w], _| eigh(t, jobz, uplo, a, w))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgesvd_bufferSize(
    handle: Option<&Handle>,
    options: Option<&Options>,
    _left: u8,
    _right: u8,
    m: i64,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    t_s: i32,
    _s: usize,
    t_u: i32,
    _u: usize,
    _ldu: i64,
    t_vh: i32,
    _vh: usize,
    _ldvh: i64,
    compute: i32,
    d: Option<&mut usize>,
    h: Option<&mut usize>,
) -> i32 {
    status(|| {
        generic(handle, options)?;
        ask(
            Operand::matrix(with_real_values(&[t, t_u, t_vh, compute], t_s)?, a, [m, n], lda)?,
            HOST_BYTES,
            d,
            h,
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgesvd(
    handle: Option<&Handle>,
    options: Option<&Options>,
    left: u8,
    right: u8,
    m: i64,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    t_s: i32,
    s: usize,
    t_u: i32,
    u: usize,
    ldu: i64,
    t_vh: i32,
    vh: usize,
    ldvh: i64,
    compute: i32,
    d: usize,
    d_bytes: usize,
    h: usize,
    h_bytes: usize,
    info: usize,
) -> i32 {
    status(|| {
        let t = with_real_values(&[t, t_u, t_vh, compute], t_s)?;
        require(m >= n, "gesvd takes no wide matrix")?;
        require(b"ASN".contains(&left) && b"ASN".contains(&right), "jobu and jobvt are A, S or N")?;
        let width =
            |job, all| [(b'A', all), (b'S', n)].iter().find(|pair| pair.0 == job).map_or(0, |pair| pair.1);
        let a = Operand::matrix(t, a, [m, n], lda)?;
        let (u, vh) = (
            Operand::matrix(t, u, [m, width(left, m)], ldu)?,
            Operand::matrix(t, vh, [n, width(right, n)], ldvh)?,
        );
        let (s, workspace) = (
            Operand::vector(t.real().size(), s, a.columns),
            generic_workspace((d, d_bytes), (h, h_bytes), HOST_BYTES, a)?,
        );
        generic(handle, options)?
            .submit([a, s, u, vh], workspace, info, 1, move |operands, _| svd(t, [left, right], operands))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgeev_bufferSize(
    handle: Option<&Handle>,
    options: Option<&Options>,
    _left: i32,
    _right: i32,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    _t_w: i32,
    _w: usize,
    t_l: i32,
    _l: usize,
    _ldl: i64,
    t_r: i32,
    _r: usize,
    _ldr: i64,
    compute: i32,
    d: Option<&mut usize>,
    h: Option<&mut usize>,
) -> i32 {
    status(|| {
        generic(handle, options).and(ask(
            Operand::matrix(Type::of(&[t, t_l, t_r, compute])?, a, [n, n], lda)?,
            HOST_BYTES,
            d,
            h,
        ))
    })
}

/// Of the two forms that the values of a real matrix may take, only the complex one is offered.
#[unsafe(no_mangle)]
extern "C" fn cusolverDnXgeev(
    handle: Option<&Handle>,
    options: Option<&Options>,
    left: i32,
    right: i32,
    n: i64,
    t: i32,
    a: usize,
    lda: i64,
    t_w: i32,
    w: usize,
    t_l: i32,
    _l: usize,
    _ldl: i64,
    t_r: i32,
    r: usize,
    ldr: i64,
    compute: i32,
    d: usize,
    d_bytes: usize,
    h: usize,
    h_bytes: usize,
    info: usize,
) -> i32 {
    status(|| {
        let (t, left, right) = (Type::of(&[t, t_l, t_r, compute])?, mode(left)?, mode(right)?);
        require(left == b'N', "geev gives no left eigenvectors")?;
        let (a, r) = (
            Operand::matrix(t, a, [n, n], lda)?,
            Operand::matrix(t, r, [n, if right == b'V' { n } else { 0 }], ldr)?,
        );
        let w = Operand::vector(Type::of(&[t.complex() as i32, t_w])?.size(), w, a.rows);
        let workspace = generic_workspace((d, d_bytes), (h, h_bytes), HOST_BYTES, a)?;
        generic(handle, options)?
            .submit([a, w, r], workspace, info, 1, move |[a, w, r], _| eig(t, right, a, w, r))
    })
}

/// `a` is destroyed.
fn eig(t: Type, right: u8, a: Host, values: Host, vectors: Host) -> i32 {
    if !a.is_finite(t, everywhere) {
        return -1;
    }
    // LAPACK gives the values of a real matrix as all their real parts, and all their imaginary ones.
    let mut scratch = Type::scratch(a.rows);
    let parts =
        Operand { columns: 2, ..Operand::vector(t.real().size(), out(&mut scratch) as usize, a.rows) };
    // SAFETY: the scratch has room for as many complex numbers, and outlives this.
    let parts = unsafe { Host::new(parts) };
    let outputs = if t.is_complex() {
        vec![values.start()]
    } else {
        vec![parts.part(0, 1).start(), parts.part(1, 1).start()]
    };
    let input = [by(&b'N'), by(&right), by(&a.rows), a.start(), by(&a.lead)];
    let last = [std::ptr::null_mut(), by(&a.lead), vectors.start(), by(&vectors.lead)];
    // SAFETY: `a` is square, and the outputs suit it.
    let info = unsafe { with_workspaces(t, "geev", &[&input[..], &outputs, &last].concat(), a.rows) };
    if !t.is_complex() {
        (0..a.rows).for_each(|k| values.set(k, 0, &[parts.get(k, 0), parts.get(k, 1)].concat()));
    }
    a.spoil(everywhere);
    info
}
