//! Factoring the Laplacian of a grid and solving one system, beside faer's bare factorisations.
//!
//! faer enters twice, on one thread and on all. ndium's time includes scaling, the test of rank, and refinement.

use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Mat, Par, Side};
use ndium::Array;
use ndium::sparse::{self, Format, SparseMatrix};
use ndium_bench::{Race, entrant};

#[derive(Clone, Copy, Debug)]
enum Work {
    Cholesky,
    Lu,
    Qr,
}

fn laplacian(side: usize, axes: u32) -> SparseMatrix<f64> {
    let [beside, on] = [(side - 1, -1.0), (side, 2.0)].map(|(len, value)| Array::full(len, value));
    let line = SparseMatrix::from_diagonals(Format::Csc, [side; 2], &[(-1, &beside), (0, &on), (1, &beside)])
        .unwrap();
    let eye = |axes| SparseMatrix::eye(Format::Csc, side.pow(axes));
    (1..axes).fold(line.clone(), |a, done| &a.kron(&eye(1)) + &eye(done).kron(&line)).to_format(Format::Csc)
}

fn for_faer(a: &SparseMatrix<f64>) -> SparseColMat<usize, f64> {
    let (rows, columns, values) = (a.rows().to_array(), a.columns().to_array(), a.values());
    let entry = |k| Triplet::new(rows[[k]] as usize, columns[[k]] as usize, values[[k]]);
    let entries: Vec<_> = (0..a.nnz()).map(entry).collect();
    SparseColMat::try_new_from_triplets(a.shape()[0], a.shape()[1], &entries).unwrap()
}

fn main() {
    let mut race = Race::from_arguments();
    for work in [Work::Cholesky, Work::Lu, Work::Qr] {
        for (side, axes) in [(10_000, 1), (200, 2), (24, 3)] {
            let a = laplacian(side, axes);
            let (theirs, n) = (for_faer(&a), a.shape()[0]);
            let (b, their_b) = (Array::ones(n), Mat::<f64>::ones(n, 1));
            let ours = entrant("ndium", || match work {
                Work::Cholesky => sparse::cholesky(&a).unwrap().solve(&b).unwrap(),
                Work::Lu => sparse::lu(&a).unwrap().solve(&b).unwrap(),
                Work::Qr => sparse::qr(&a).unwrap().solve(&b).unwrap(),
            });
            let (a, b) = (&theirs, &their_b);
            let [alone, threaded] = [("faer", Par::Seq), ("threaded", Par::rayon(0))].map(|(name, mode)| {
                entrant(name, move || {
                    faer::set_global_parallelism(mode);
                    match work {
                        Work::Cholesky => a.sp_cholesky(Side::Lower).unwrap().solve(b),
                        Work::Lu => a.sp_lu().unwrap().solve(b),
                        Work::Qr => a.sp_qr().unwrap().solve(b),
                    }
                })
            });
            race.case(&format!("sparse {work:?}, grid of {side}^{axes}"), None, [ours, alone, threaded]);
        }
    }
    race.finish();
}
