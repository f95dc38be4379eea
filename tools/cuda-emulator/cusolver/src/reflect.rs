//! Forming and applying the `Q` of a QR factorisation.

use crate::handle::{Handle, checked};
use crate::lapack::{Type, by, out};
use crate::operand::{Operand, ask_typed, typed_workspace};
use crate::{Result, letter, require, status};

/// The matrix and the taus of `orgqr`.
fn to_form(t: Type, [m, n, k]: [i32; 3], a: usize, lda: i32, taus: usize) -> Result<[Operand; 2]> {
    require(m >= n && n >= k && k >= 0, "m >= n >= k >= 0")?;
    Ok([Operand::matrix(t, a, [m.into(), n.into()], lda.into())?, Operand::vector(t.size(), taus, k)])
}

fn form(handle: &Handle, t: Type, [a, taus]: [Operand; 2], work: usize, len: i32, info: usize) -> Result {
    handle.submit([a, taus], typed_workspace(t, work, len, a)?, info, 1, move |[a, taus], _| {
        let (name, mut work) = (if t.is_complex() { "ung2r" } else { "org2r" }, Type::scratch(a.columns));
        // SAFETY: the operands have these shapes.
        unsafe {
            t.call(
                name,
                &[
                    by(&a.rows),
                    by(&a.columns),
                    by(&taus.rows),
                    a.start(),
                    by(&a.lead),
                    taus.start(),
                    out(&mut work),
                ],
            )
        }
    })
}

/// The letters of `ormqr`, and its reflections, taus and other matrix.
struct Product([u8; 2], [Operand; 3]);

fn to_apply(
    t: Type,
    [side, form]: [i32; 2],
    [m, n, k]: [i32; 3],
    (a, lda): (usize, i32),
    taus: usize,
    (c, ldc): (usize, i32),
) -> Result<Product> {
    let (side, form) =
        (letter(side, b"LR", "side is left or right")?, letter(form, b"NTC", "trans is N, T or C")?);
    require(
        form != if t.is_complex() { b'T' } else { b'C' },
        "trans is C for a complex type, and T for a real one",
    )?;
    let order = if side == b'L' { m } else { n };
    require(k <= order, "k is at most the order of Q")?;
    let (a, c) = (
        Operand::matrix(t, a, [order.into(), k.into()], lda.into())?,
        Operand::matrix(t, c, [m.into(), n.into()], ldc.into())?,
    );
    Ok(Product([side, form], [a, Operand::vector(t.size(), taus, k), c]))
}

fn apply(
    handle: &Handle,
    t: Type,
    Product([side, form], operands): Product,
    work: usize,
    len: i32,
    info: usize,
) -> Result {
    handle.submit(operands, typed_workspace(t, work, len, operands[2])?, info, 1, move |[a, taus, c], _| {
        let (name, mut work) =
            (if t.is_complex() { "unm2r" } else { "orm2r" }, Type::scratch(c.rows.max(c.columns)));
        let sizes = [by(&side), by(&form), by(&c.rows), by(&c.columns), by(&taus.rows)];
        let operands = [a.start(), by(&a.lead), taus.start(), c.start(), by(&c.lead), out(&mut work)];
        // SAFETY: the operands have these shapes.
        unsafe { t.call(name, &[&sizes[..], &operands].concat()) }
    })
}

macro_rules! export {
    ($($t:ident: $form_size:ident $form:ident $apply_size:ident $apply:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $form_size(
            handle: Option<&Handle>, m: i32, n: i32, k: i32, a: usize, lda: i32, taus: usize, len: Option<&mut i32>,
        ) -> i32 {
            status(|| checked(handle).and(ask_typed(to_form(Type::$t, [m, n, k], a, lda, taus)?[0], len)))
        }

        #[unsafe(no_mangle)]
        extern "C" fn $form(
            handle: Option<&Handle>, m: i32, n: i32, k: i32, a: usize, lda: i32, taus: usize,
            work: usize, len: i32, info: usize,
        ) -> i32 {
            status(|| {
                let operands = to_form(Type::$t, [m, n, k], a, lda, taus)?;
                form(checked(handle)?, Type::$t, operands, work, len, info)
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $apply_size(
            handle: Option<&Handle>, side: i32, trans: i32, m: i32, n: i32, k: i32,
            a: usize, lda: i32, taus: usize, c: usize, ldc: i32, len: Option<&mut i32>,
        ) -> i32 {
            status(|| {
                let product = to_apply(Type::$t, [side, trans], [m, n, k], (a, lda), taus, (c, ldc))?;
                checked(handle).and(ask_typed(product.1[2], len))
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $apply(
            handle: Option<&Handle>, side: i32, trans: i32, m: i32, n: i32, k: i32,
            a: usize, lda: i32, taus: usize, c: usize, ldc: i32, work: usize, len: i32, info: usize,
        ) -> i32 {
            status(|| {
                let product = to_apply(Type::$t, [side, trans], [m, n, k], (a, lda), taus, (c, ldc))?;
                apply(checked(handle)?, Type::$t, product, work, len, info)
            })
        }
    )*};
}

export! {
    S: cusolverDnSorgqr_bufferSize cusolverDnSorgqr cusolverDnSormqr_bufferSize cusolverDnSormqr;
    D: cusolverDnDorgqr_bufferSize cusolverDnDorgqr cusolverDnDormqr_bufferSize cusolverDnDormqr;
    C: cusolverDnCungqr_bufferSize cusolverDnCungqr cusolverDnCunmqr_bufferSize cusolverDnCunmqr;
    Z: cusolverDnZungqr_bufferSize cusolverDnZungqr cusolverDnZunmqr_bufferSize cusolverDnZunmqr;
}
