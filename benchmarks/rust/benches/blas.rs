//! The BLAS through ndium's public API, beside faer and, with the `openblas` feature, OpenBLAS.
//!
//! Every entrant works in place on the same column-major memory, which is the peers' own order.

#![allow(unsafe_code, reason = "the peers are given ndium's memory")]

use std::hint::black_box as hide;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::matmul::{dot::inner_prod, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Conj, MatMut, Par};
use ndium::blas::{self, Diagonal, Side, Triangle};
use ndium::random::Generator;
use ndium::{Array, Element, ViewMut};
use ndium_bench::{Entrant, Race, entrant};

const TARGET: Option<f64> = Some(0.9);

fn main() {
    let mut race = Race::from_arguments();
    for n in [16, 128, 1024] {
        single(&mut race, n);
        double(&mut race, n);
    }
    race.finish();
}

/// A matrix that all the entrants of a case use, one at a time.
#[derive(Clone, Copy)]
struct Shared<T> {
    start: *mut T,
    shape: [usize; 2],
}

impl<T: Element> Shared<T> {
    /// Lends out an array in C order as its column-major transpose.
    fn new(array: &mut Array<T>) -> Shared<T> {
        let shape = [array.len_of(1), array.len_of(0)];
        Shared { start: array.as_slice_mut().expect("it is contiguous").as_mut_ptr(), shape }
    }

    fn ndium<'a>(self) -> ViewMut<'a, T> {
        // SAFETY: the array outlives the cases, and the entrants never run together.
        let elements = unsafe { std::slice::from_raw_parts_mut(self.start, self.shape[0] * self.shape[1]) };
        let matrix =
            ViewMut::from_strided(elements, self.shape, [1, self.shape[0] as isize]).expect("it fits");
        matrix.into_squeezed(..)
    }

    fn faer<'a>(self) -> MatMut<'a, T> {
        // SAFETY: as above.
        unsafe {
            MatMut::from_raw_parts_mut(
                hide(self.start),
                self.shape[0],
                self.shape[1],
                1,
                self.shape[0] as isize,
            )
        }
    }
}

/// faer on one thread and, for work that it might share, on all.
fn faer_modes<'a, R>(shareable: bool, work: impl Fn(Par) -> R + Copy + 'a) -> Vec<Entrant<'a>> {
    let threaded = shareable.then(|| entrant("threaded", move || work(Par::rayon(0))));
    [entrant("faer", move || work(Par::Seq))].into_iter().chain(threaded).collect()
}

/// OpenBLAS's Fortran routine `$name`, which takes everything by address.
#[cfg(feature = "openblas")]
macro_rules! openblas {
    ($shareable:expr, $name:expr => $result:ty, $($argument:expr),+) => {{
        unsafe extern "C" {
            #[link_name = $name]
            fn routine($(_: openblas!(@address $argument)),+) -> $result;
        }
        // SAFETY: the arguments are the routine's, and describe live memory.
        let call = move || unsafe { routine($(hide($argument as *const _ as *const std::ffi::c_void)),+) };
        // Its threads spin for about a tenth of a second before they sleep.
        Some(entrant("OpenBLAS", call).resting(std::time::Duration::from_millis(if $shareable { 130 } else { 3 })))
    }};
    (@address $argument:expr) => { *const std::ffi::c_void };
}

#[cfg(not(feature = "openblas"))]
macro_rules! openblas {
    ($shareable:expr, $name:expr => $result:ty, $($argument:expr),+) => {{
        $(let _ = $argument;)+
        None
    }};
}

macro_rules! cases {
    ($function:ident, $T:ident, $letter:literal) => {
        fn $function(race: &mut Race, n: usize) {
            let mut rng = Generator::new(1);
            let mut draw = |shape: [usize; 2]| rng.uniform::<$T>(shape, -1.0, 1.0);
            let mut arrays = [draw([1, n]), draw([1, n]), draw([n, n]), draw([n, n]), draw([n, n]), draw([n, n]) * 1e-9 + Array::eye(n)];
            let [x, y, a, b, c, l] = arrays.each_mut().map(Shared::new);
            let (px, py, pa, pb, pc, pl) = (x.start, y.start, a.start, b.start, c.start, l.start);
            let [mut vx, mut vy, va, vb, mut vc, vl] = [x, y, a, b, c, l].map(Shared::ndium);
            let (len, big) = (n as i32, n > 16);
            let (zero, one, minus, small, cosine, sine): ($T, $T, $T, $T, $T, $T) = (0.0, 1.0, -1.0, 1e-9, 0.6, 0.8);

            macro_rules! case {
                ($name:literal, $ours:expr, $faer:expr, $openblas:expr) => {
                    let name = format!("{} {}, {n}", $name, $T::DTYPE);
                    race.case(&name, TARGET, [entrant("ndium", || $ours)].into_iter().chain($faer).chain($openblas));
                };
            }

            case!("dot", blas::dot(hide(&vx), hide(&vy)),
                faer_modes(false, |_| inner_prod(x.faer().as_ref().col(0).transpose(), Conj::No, y.faer().as_ref().col(0), Conj::No)),
                openblas!(false, concat!($letter, "dot_") => $T, &len, px, &1, py, &1));
            case!("nrm2", blas::nrm2(hide(&vx)), faer_modes(false, |_| x.faer().norm_l2()),
                openblas!(false, concat!($letter, "nrm2_") => $T, &len, px, &1));
            case!("asum", blas::asum(hide(&vx)), faer_modes(false, |_| x.faer().norm_l1()),
                openblas!(false, concat!($letter, "asum_") => $T, &len, px, &1));
            case!("iamax", blas::iamax(hide(&vx)), None,
                openblas!(false, concat!("i", $letter, "amax_") => i32, &len, px, &1));
            case!("axpy", blas::axpy(hide(small), hide(&vx), hide(&mut vy)),
                faer_modes(false, |_| faer::zip!(y.faer(), x.faer()).for_each(|faer::unzip!(y, x)| *y += small * *x)),
                openblas!(false, concat!($letter, "axpy_") => (), &len, &small, px, &1, py, &1));
            case!("scal", blas::scal(hide(minus), hide(&mut vy)), None,
                openblas!(false, concat!($letter, "scal_") => (), &len, &minus, py, &1));
            case!("swap", blas::swap(hide(&mut vx), hide(&mut vy)), None,
                openblas!(false, concat!($letter, "swap_") => (), &len, px, &1, py, &1));
            case!("rot", blas::rot(hide(&mut vx), hide(&mut vy), hide(cosine), hide(sine)), None,
                openblas!(false, concat!($letter, "rot_") => (), &len, px, &1, py, &1, &cosine, &sine));
            case!("copy", blas::copy(hide(&vx), hide(&mut vy)), faer_modes(false, |_| y.faer().copy_from(x.faer())),
                openblas!(false, concat!($letter, "copy_") => (), &len, px, &1, py, &1));

            case!("gemv", blas::gemv(1.0, hide(&va), hide(&vx), 0.0, hide(&mut vy)),
                faer_modes(big, |par| matmul(y.faer(), Accum::Replace, a.faer(), x.faer(), one, par)),
                openblas!(big, concat!($letter, "gemv_") => (), &b'N', &len, &len, &one, pa, &len, px, &1, &zero, py, &1));
            case!("transposed gemv", blas::gemv(1.0, blas::Transpose(hide(&va)), hide(&vx), 0.0, hide(&mut vy)),
                faer_modes(big, |par| matmul(y.faer(), Accum::Replace, a.faer().transpose(), x.faer(), one, par)),
                openblas!(big, concat!($letter, "gemv_") => (), &b'T', &len, &len, &one, pa, &len, px, &1, &zero, py, &1));
            case!("gemm", blas::gemm(1.0, hide(&va), hide(&vb), 0.0, hide(&mut vc)),
                faer_modes(big, |par| matmul(c.faer(), Accum::Replace, a.faer(), b.faer(), one, par)),
                openblas!(big, concat!($letter, "gemm_") => (), &b'N', &b'N', &len, &len, &len, &one, pa, &len, pb, &len, &zero, pc, &len));
            let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            case!("syrk", blas::syrk(Triangle::Lower, 1.0, hide(&va), 0.0, hide(&mut vc)),
                faer_modes(big, |par| triangular::matmul(c.faer(), lower, Accum::Replace, a.faer(), whole, a.faer().transpose(), whole, one, par)),
                openblas!(big, concat!($letter, "syrk_") => (), &b'L', &b'N', &len, &len, &one, pa, &len, &zero, pc, &len));
            case!("trsm", blas::trsm(Side::Left, Triangle::Lower, Diagonal::Stored, 1.0, hide(&vl), hide(&mut vc)),
                faer_modes(big, |par| solve_lower_triangular_in_place(l.faer().as_ref(), c.faer(), par)),
                openblas!(big, concat!($letter, "trsm_") => (), &b'L', &b'L', &b'N', &b'N', &len, &len, &one, pl, &len, pc, &len));
        }
    };
}

cases!(single, f32, "s");
cases!(double, f64, "d");
