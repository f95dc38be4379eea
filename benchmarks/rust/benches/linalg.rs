//! Decompositions in `f64`, beside faer and, with the feature `openblas`, OpenBLAS's LAPACK.
//!
//! Each peer enters twice, on one thread and on all, and gets its input in its own column-major order.

use std::hint::black_box;

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Mat, MatMut, MatRef, Par, Side};
use ndium::random::Generator;
use ndium::{Array, linalg};
use ndium_bench::{Entrant, Race, entrant};

#[derive(Clone, Copy)]
enum Work {
    Lu,
    Solve,
    Inverse,
    Cholesky,
    Qr,
    PivotedQr,
    Eigh,
    Svd,
    Eig,
}

const WORKS: [(&str, Work); 9] = [
    ("lu", Work::Lu),
    ("solve", Work::Solve),
    ("inverse", Work::Inverse),
    ("cholesky", Work::Cholesky),
    ("plain qr", Work::Qr),
    ("pivoted qr", Work::PivotedQr),
    ("eigh", Work::Eigh),
    ("svd", Work::Svd),
    ("eig", Work::Eig),
];

fn consume<R, E: std::fmt::Debug>(result: Result<R, E>) {
    black_box(&result.expect("the input is a sound one"));
}

fn ours<'a>(work: Work, a: &'a Array<f64>, b: &'a Array<f64>) -> Entrant<'a> {
    entrant("ndium", move || match work {
        Work::Lu => consume(linalg::lu(a)),
        Work::Solve => consume(linalg::solve(a, b)),
        Work::Inverse => consume(linalg::inv(a)),
        Work::Cholesky => consume(linalg::cholesky(a)),
        Work::Qr => consume(linalg::qr(a)),
        Work::PivotedQr => consume(linalg::qr_pivoted(a)),
        Work::Eigh => consume(linalg::eigh(a)),
        Work::Svd => consume(linalg::svd(a)),
        Work::Eig => consume(linalg::eig(a)),
    })
}

fn faers(work: Work, a: &Array<f64>, b: &Array<f64>) -> [Entrant<'static>; 2] {
    [("faer", Par::Seq), ("threaded", Par::rayon(0))].map(|(name, mode)| {
        let n = b.len();
        let (a, b) = (Mat::from_fn(n, n, |i, j| a[[i, j]]), Mat::from_fn(n, 1, |i, _| b[i]));
        entrant(name, move || {
            faer::set_global_parallelism(mode);
            match work {
                Work::Lu => _ = black_box(&a.partial_piv_lu()),
                Work::Solve => _ = black_box(&a.partial_piv_lu().solve(&b)),
                Work::Inverse => _ = black_box(&a.partial_piv_lu().inverse()),
                Work::Cholesky => consume(a.llt(Side::Lower)),
                Work::Qr => _ = black_box(&a.qr()),
                Work::PivotedQr => _ = black_box(&a.col_piv_qr()),
                Work::Eigh => consume(a.self_adjoint_eigen(Side::Lower)),
                Work::Svd => consume(a.thin_svd()),
                Work::Eig => consume(a.eigen()),
            }
        })
    })
}

fn small_solves(race: &mut Race, rng: &mut Generator) {
    let (a, b) = (rng.uniform([10_000, 4, 4], -1.0, 1.0), rng.uniform([10_000, 4, 1], -1.0, 1.0));
    let (matrices, sides) = (a.t().to_vec(), b.to_vec());
    let looped = |name, solve: fn(&[f64], &mut [f64])| {
        let (matrices, sides) = (&matrices, &sides);
        entrant(name, move || {
            faer::set_global_parallelism(Par::Seq);
            let mut x = sides.clone();
            matrices.chunks(16).zip(x.chunks_mut(4)).for_each(|(a, x)| solve(a, x));
            x
        })
    };
    let entrants = [
        ours(Work::Solve, &a, &b),
        looped("faer", |a, x| {
            let lu = MatRef::from_column_major_slice(a, 4, 4).partial_piv_lu();
            lu.solve_in_place(MatMut::from_column_major_slice_mut(x, 4, 1));
        }),
        #[cfg(feature = "openblas")]
        looped("OpenBLAS", lapack::solve_four),
    ];
    race.case("solve 10000x4x4", Some(20.0), entrants);
}

fn main() {
    let (mut race, mut rng) = (Race::from_arguments(), Generator::new(1));
    for n in [16, 128, 1024] {
        let (general, b) = (rng.uniform([n, n], -1.0, 1.0), rng.uniform(n, -1.0, 1.0));
        let definite = general.matmul(&general.t()) + Array::<f64>::eye(n);
        for (name, work) in WORKS {
            let a = if matches!(work, Work::Cholesky | Work::Eigh) { &definite } else { &general };
            let entrants = [ours(work, a, &b)].into_iter().chain(faers(work, a, &b));
            #[cfg(feature = "openblas")]
            let entrants = entrants.chain(lapack::entrants(work, a, &b));
            race.case(&format!("{name} {n}x{n}"), Some(0.9), entrants);
        }
    }
    small_solves(&mut race, &mut rng);
    race.finish();
}

/// LAPACK overwrites its input, so a copy is timed with it. Its outputs and workspace are made beforehand.
#[cfg(feature = "openblas")]
#[allow(unsafe_code)]
mod lapack {
    use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
    use std::time::Duration;

    use super::{Array, Entrant, Work, entrant};

    const COLUMN_MAJOR: i32 = 102;

    type F = *mut f64;
    type I = *mut i32;

    #[rustfmt::skip]
    unsafe extern "C" {
        safe fn openblas_get_num_procs() -> i32;
        safe fn openblas_set_num_threads(count: i32);
        fn LAPACKE_dgetrf_work(order: i32, m: i32, n: i32, a: F, lda: i32, pivots: I) -> i32;
        fn LAPACKE_dgesv_work(order: i32, n: i32, sides: i32, a: F, lda: i32, pivots: I, b: F, ldb: i32) -> i32;
        fn LAPACKE_dgetri_work(order: i32, n: i32, a: F, lda: i32, pivots: I, work: F, len: i32) -> i32;
        fn LAPACKE_dpotrf_work(order: i32, half: u8, n: i32, a: F, lda: i32) -> i32;
        fn LAPACKE_dgeqrf_work(order: i32, m: i32, n: i32, a: F, lda: i32, taus: F, work: F, len: i32) -> i32;
        fn LAPACKE_dgeqp3_work(order: i32, m: i32, n: i32, a: F, lda: i32, pivots: I, taus: F,
            work: F, len: i32) -> i32;
        fn LAPACKE_dsyevd_work(order: i32, job: u8, half: u8, n: i32, a: F, lda: i32, values: F,
            work: F, len: i32, integers: I, count: i32) -> i32;
        fn LAPACKE_dgesdd_work(order: i32, job: u8, m: i32, n: i32, a: F, lda: i32, values: F,
            u: F, ldu: i32, vt: F, ldvt: i32, work: F, len: i32, integers: I) -> i32;
        fn LAPACKE_dgeev_work(order: i32, left_job: u8, right_job: u8, n: i32, a: F, lda: i32, re: F, im: F,
            left: F, ldl: i32, right: F, ldr: i32, work: F, len: i32) -> i32;
    }

    fn use_threads(count: i32) {
        static CURRENT: AtomicI32 = AtomicI32::new(0);
        if CURRENT.load(Relaxed) != count {
            CURRENT.store(count, Relaxed);
            openblas_set_num_threads(count);
        }
    }

    pub fn solve_four(a: &[f64], x: &mut [f64]) {
        let (mut a, x): ([f64; 16], &mut [f64; 4]) = (a.try_into().unwrap(), x.try_into().unwrap());
        use_threads(1);
        // SAFETY: the arrays have the sizes that are given.
        unsafe {
            LAPACKE_dgesv_work(COLUMN_MAJOR, 4, 1, a.as_mut_ptr(), 4, [0; 4].as_mut_ptr(), x.as_mut_ptr(), 4)
        };
    }

    pub fn entrants(work: Work, a: &Array<f64>, b: &Array<f64>) -> [Entrant<'static>; 2] {
        [("OpenBLAS", 1, 3), ("threaded", openblas_get_num_procs(), 150)].map(|(name, threads, rest)| {
            let (matrix, side, n) = (a.t().to_vec(), b.to_vec(), b.len());
            let len = 8 * n * n + 1000 * n + 5000;
            let mut buffers = [n * n, n, n, n * n, n * n, len].map(|len| vec![0.0; len]);
            let mut integers = vec![0; 16 * n];
            let run = move || {
                use_threads(threads);
                buffers[0].copy_from_slice(&matrix);
                buffers[1].copy_from_slice(&side);
                integers[..n].fill(0);
                let [a, b, values, u, v, w] = buffers.each_mut().map(|buffer| buffer.as_mut_ptr());
                let (order, n, len, p) = (COLUMN_MAJOR, n as i32, len as i32, integers.as_mut_ptr());
                // SAFETY: each buffer is at least as long as these routines ask for.
                let status = unsafe {
                    match work {
                        Work::Lu => LAPACKE_dgetrf_work(order, n, n, a, n, p),
                        Work::Solve => LAPACKE_dgesv_work(order, n, 1, a, n, p, b, n),
                        Work::Inverse => {
                            LAPACKE_dgetrf_work(order, n, n, a, n, p)
                                | LAPACKE_dgetri_work(order, n, a, n, p, w, len)
                        }
                        Work::Cholesky => LAPACKE_dpotrf_work(order, b'L', n, a, n),
                        Work::Qr => LAPACKE_dgeqrf_work(order, n, n, a, n, values, w, len),
                        Work::PivotedQr => LAPACKE_dgeqp3_work(order, n, n, a, n, p, values, w, len),
                        Work::Eigh => {
                            LAPACKE_dsyevd_work(order, b'V', b'L', n, a, n, values, w, len, p, 16 * n)
                        }
                        Work::Svd => {
                            LAPACKE_dgesdd_work(order, b'S', n, n, a, n, values, u, n, v, n, w, len, p)
                        }
                        Work::Eig => {
                            LAPACKE_dgeev_work(order, b'N', b'V', n, a, n, values, b, u, n, v, n, w, len)
                        }
                    }
                };
                assert_eq!(status, 0);
            };
            entrant(name, run).resting(Duration::from_millis(rest))
        })
    }
}
