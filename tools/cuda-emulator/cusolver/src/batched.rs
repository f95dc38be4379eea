//! The eigenproblems of a batch, which is taken as one matrix with the columns of each after those of the one before.

use crate::handle::{Handle, Options, generic};
use crate::lapack::Type;
use crate::operand::{Operand, ask, generic_workspace};
use crate::spectral::{eigh, with_real_values};
use crate::{Result, mode, require, status, triangle};

fn batch(t: Type, address: usize, [rows, columns]: [i64; 2], lead: i64, count: i64) -> Result<Operand> {
    // The manual has only the second limit. Users of the real library have met the first.
    require((1..1 << 15).contains(&count), "a batch has from 1 to 2^15 matrices")?;
    require(lead * columns * count < 1 << 31, "a batch has fewer than 2^31 elements")?;
    Operand::matrix(t, address, [rows, columns * count], lead)
}

#[unsafe(no_mangle)]
#[rustfmt::skip]
extern "C" fn cusolverDnXsyevBatched_bufferSize(
    handle: Option<&Handle>, options: Option<&Options>, jobz: i32, uplo: i32, n: i64, t: i32, a: usize, lda: i64,
    t_w: i32, _w: usize, compute: i32, d: Option<&mut usize>, h: Option<&mut usize>, count: i64,
) -> i32 {
    status(|| {
        generic(handle, options).and(mode(jobz)).and(triangle(uplo))?;
        ask(batch(with_real_values(&[t, compute], t_w)?, a, [n, n], lda, count)?, 0, d, h)
    })
}

#[unsafe(no_mangle)]
#[rustfmt::skip]
extern "C" fn cusolverDnXsyevBatched(
    handle: Option<&Handle>, options: Option<&Options>, jobz: i32, uplo: i32, n: i64, t: i32, a: usize, lda: i64,
    t_w: i32, w: usize, compute: i32, d: usize, d_bytes: usize, h: usize, h_bytes: usize, info: usize, count: i64,
) -> i32 {
    status(|| {
        let (t, jobz, uplo) = (with_real_values(&[t, compute], t_w)?, mode(jobz)?, triangle(uplo)?);
        let (a, w) = (batch(t, a, [n, n], lda, count)?, batch(t.real(), w, [n, 1], n, count)?);
        let workspace = generic_workspace((d, d_bytes), (h, h_bytes), 0, a)?;
        generic(handle, options)?.submit([a, w], workspace, info, count as i32, move |[a, w], k| {
            eigh(t, jobz, uplo, a.part(k, a.rows), w.part(k, 1))
        })
    })
}
