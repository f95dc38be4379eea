//! Jacobi's method, for matrices that fit in shared memory together with their vectors.

use ndium_core::Result;

use super::job::{Job, UNREAD, Work};
use super::qr::Reflections;
use super::teams::{Room, Route, Share, kernels};

const JACOBI: &str = kernels!("jacobi.cu");

/// Teams for matrices that are not wide, if they have the room. A team has a few threads for each pair of columns.
fn teams(job: &Job<'_>, shape @ [m, n]: [usize; 2], with_vectors: bool) -> Option<Share> {
    let rows = if with_vectors { m + n } else { m };
    // Each column has a value, a place and half a rotation.
    let room = Room::default()
        .and_matrix(job.dtype, [rows, n])
        .and(n, job.dtype.real().size())
        .and(n, 4)
        .and(n, job.dtype.size());
    (job.route(shape) == Route::Resident && job.fits(room)).then(|| job.resident(1, rows * n, room))
}

/// Whether [`eigh`] is for these matrices. Its work grows faster with their order than that of a reduction.
pub fn suits_eigh(job: &Job<'_>, shape: [usize; 2], with_vectors: bool) -> bool {
    shape[0] <= job.gpu.block() / 4 && teams(job, shape, with_vectors).is_some()
}

pub fn suits_svd(job: &Job<'_>, tall: [usize; 2], with_vectors: bool) -> bool {
    teams(job, tall, with_vectors).is_some()
}

/// The eigenvectors take the place of `a`, which is normalised and has both its triangles.
pub unsafe fn eigh(job: &Job<'_>, a: &Work, values: &Work, with_vectors: bool) -> Result<()> {
    let share = teams(job, a.shape(), with_vectors).expect("the method suits");
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(JACOBI, "jacobi_eigh", share, |arguments| {
            arguments.stack(a.matrices).address(values.at(0)).size(with_vectors.into())
        })
    }
}

/// `a` is normalised, and is not wide. Given the `width` of `U`, it returns that and `V`.
pub unsafe fn svd(
    job: &mut Job<'_>,
    a: Work,
    values: &Work,
    width: Option<usize>,
) -> Result<Option<[Work; 2]>> {
    let (n, share) = (a.shape()[1], teams(job, a.shape(), width.is_some()).expect("the method suits"));
    let v = width.map(|_| job.work(job.dtype, [n, n])).transpose()?;
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(JACOBI, "jacobi_svd", share, |arguments| {
            arguments.stack(a.matrices).address(values.at(0)).stack(v.as_ref().map_or(UNREAD, |v| v.matrices))
        })?;
        let (Some(width), Some(v)) = (width, v) else { return Ok(None) };
        // Dividing U S by S would fail where a value is zero. Its Q is U but for signs, whatever the rank and the width.
        let reflections = Reflections::new(job, a, None)?;
        job.launch(JACOBI, "take_signs", Share::lines(1, n * n), |arguments| {
            arguments.stack(reflections.packed.matrices).stack(v.matrices)
        })?;
        Ok(Some([reflections.form(job, width)?, v]))
    }
}
