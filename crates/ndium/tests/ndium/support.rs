//! Seeded values and layouts, and a reference that reads arrays one index at a time.

use fastrand::Rng;
use ndium::{Array, ArrayRef, Complex, Element, Index, IntoIndex, bf16, f16};

/// An element type that tests can draw and compare.
pub trait Sample: Element {
    /// Mostly ordinary values, with the type's edges mixed in.
    fn any(rng: &mut Rng) -> Self;
    /// A whole number from -3 to 3, or what the type has of those. Sums of them are exact.
    fn small(rng: &mut Rng) -> Self;
    /// The same bits, except that all NaNs are one.
    fn same(self, other: Self) -> bool {
        self == other
    }
    fn complex(self) -> Complex<f64>;
}

impl Sample for bool {
    fn any(rng: &mut Rng) -> bool {
        rng.bool()
    }
    fn small(rng: &mut Rng) -> bool {
        rng.bool()
    }
    fn complex(self) -> Complex<f64> {
        f64::from(self).into()
    }
}

macro_rules! integers {
    ($($T:ty),+) => {$(
        impl Sample for $T {
            fn any(rng: &mut Rng) -> $T {
                match rng.u8(..8) {
                    0 => [0, 1, <$T>::MIN, <$T>::MAX, !0][rng.usize(..5)],
                    1..4 => rng.i8(-70..70) as $T,
                    _ => (rng.i64(..) >> rng.u32(..64)) as $T,
                }
            }
            fn small(rng: &mut Rng) -> $T {
                f64::from(rng.i8(-3..=3)) as $T
            }
            fn complex(self) -> Complex<f64> {
                (self as f64).into()
            }
        }
    )+};
}

integers!(i8, i16, i32, i64, u8, u16, u32, u64);

macro_rules! floats {
    ($($T:ident: $from:expr),+) => {$(
        impl Sample for $T {
            fn any(rng: &mut Rng) -> $T {
                let edges = [$T::NAN, -$T::NAN, $T::INFINITY, $T::NEG_INFINITY, $T::MAX, $T::MIN_POSITIVE];
                match rng.u8(..16) {
                    0 => edges[rng.usize(..edges.len())],
                    1 => $T::from_bits(rng.u64(..) as _),
                    2 => $from(if rng.bool() { 0.0 } else { -0.0 }),
                    3..6 => $from(f64::from(rng.i8(-9..9)) / 2.0),
                    _ => $from((rng.f64() - 0.5) * 1000.0),
                }
            }
            fn small(rng: &mut Rng) -> $T {
                $from(f64::from(rng.i8(-3..=3)))
            }
            fn same(self, other: $T) -> bool {
                self.to_bits() == other.to_bits() || (self.is_nan() && other.is_nan())
            }
            fn complex(self) -> Complex<f64> {
                f64::from(self).into()
            }
        }
    )+};
}

floats!(f16: f16::from_f64, bf16: bf16::from_f64, f32: (|x: f64| x as f32), f64: std::convert::identity::<f64>);

impl<T: Sample> Sample for Complex<T>
where
    Complex<T>: Element,
{
    fn any(rng: &mut Rng) -> Self {
        Complex::new(T::any(rng), T::any(rng))
    }
    fn small(rng: &mut Rng) -> Self {
        Complex::new(T::small(rng), T::small(rng))
    }
    fn same(self, other: Self) -> bool {
        self.re.same(other.re) && self.im.same(other.im)
    }
    fn complex(self) -> Complex<f64> {
        Complex::new(self.re.complex().re, self.im.complex().re)
    }
}

/// Runs a block once for each type of a group, with `T` standing for the type.
macro_rules! for_types {
    ([$($group:ident),+], $T:ident => $body:block) => { $(for_types!(@group $group, $T, $body);)+ };
    (@group boolean, $($rest:tt)+) => { for_types!(@each [bool], $($rest)+) };
    (@group integer, $($rest:tt)+) => { for_types!(@each [i8, i16, i32, i64, u8, u16, u32, u64], $($rest)+) };
    (@group half, $($rest:tt)+) => { for_types!(@each [ndium::f16, ndium::bf16], $($rest)+) };
    (@group real, $($rest:tt)+) => { for_types!(@each [f32, f64], $($rest)+) };
    (@group complex, $($rest:tt)+) => { for_types!(@each [ndium::Complex<f32>, ndium::Complex<f64>], $($rest)+) };
    (@group all, $T:ident, $body:block) => { for_types!([boolean, integer, half, real, complex], $T => $body) };
    (@each [$($type:ty),+], $T:ident, $body:block) => { $({ type $T = $type; $body })+ };
}
pub(crate) use for_types;

/// A shape of up to six axes and about `most` elements, with the extents at which paths change.
pub fn shape(rng: &mut Rng, most: usize) -> Vec<usize> {
    const EXTENTS: [usize; 22] =
        [1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 31, 33, 47, 48, 64, 65, 130, 600, 5000];
    let mut shape = Vec::new();
    for _ in 0..[0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 6][rng.usize(..13)] {
        let room = most / shape.iter().product::<usize>();
        shape.push(EXTENTS[rng.usize(..EXTENTS.len())].min(room));
    }
    rng.shuffle(&mut shape);
    if !shape.is_empty() && rng.u8(..25) == 0 {
        let axis = rng.usize(..shape.len());
        shape[axis] = 0;
    }
    shape
}

/// A shape of at least `least` elements, which threads will share.
pub fn large_shape(rng: &mut Rng, least: usize) -> Vec<usize> {
    let mut shape = shape(rng, 3000);
    shape.retain(|&extent| extent > 0);
    shape.push(least / shape.iter().product::<usize>() + rng.usize(1..9));
    rng.shuffle(&mut shape);
    shape
}

/// A shape that broadcasts to `shape`, and half the time is it.
pub fn narrower(rng: &mut Rng, shape: &[usize]) -> Vec<usize> {
    if rng.bool() {
        return shape.to_vec();
    }
    shape[rng.usize(..=shape.len() / 2)..]
        .iter()
        .map(|&extent| if rng.u8(..3) == 0 { 1 } else { extent })
        .collect()
}

/// How an array is cut from a larger one: the larger one's shape, the slice of it, and the order of axes.
pub struct Cut {
    pub whole: Vec<usize>,
    pub slice: Vec<Index>,
    pub order: Vec<usize>,
}

impl Cut {
    /// C order, F order, any order, or one with steps, reversals and margins as well.
    pub fn new(rng: &mut Rng, shape: &[usize]) -> Cut {
        let style = rng.u8(..5);
        let mut order: Vec<_> = (0..shape.len()).collect();
        match style {
            0 | 1 => {}
            2 => order.reverse(),
            _ => rng.shuffle(&mut order),
        }
        let (mut whole, mut slice) = (vec![0; shape.len()], vec![(..).into_index(); shape.len()]);
        for (&axis, &extent) in order.iter().zip(shape) {
            let plain = !matches!(style, 1 | 4) || rng.bool();
            let (step, margin) =
                if plain { (1i32, 0) } else { ([1, -1, 2, -2, 3][rng.usize(..5)], rng.usize(..2)) };
            let span = extent * step.unsigned_abs() as usize;
            (whole[axis], slice[axis]) = (span + margin, ndium::s![margin..;step][0]);
        }
        Cut { whole, slice, order }
    }
}

/// An array of `shape` in a random layout.
pub fn array<T: Sample>(rng: &mut Rng, shape: &[usize], draw: fn(&mut Rng) -> T) -> Array<T> {
    let cut = Cut::new(rng, shape);
    let values = (0..cut.whole.iter().product()).map(|_| draw(rng)).collect();
    Array::from_vec(values, &cut.whole).unwrap().into_slice(&cut.slice).into_permuted(&cut.order)
}

/// Visits every index of `shape` in C order.
pub fn for_each_index(shape: &[usize], visit: &mut dyn FnMut(&[usize])) {
    let mut index = vec![0; shape.len()];
    for _ in 0..shape.iter().product() {
        visit(&index);
        for axis in (0..shape.len()).rev() {
            index[axis] += 1;
            if index[axis] < shape[axis] {
                break;
            }
            index[axis] = 0;
        }
    }
}

/// The elements of `x` broadcast to `shape`, in C order. It uses nothing of the engine.
pub fn spread<T: Element>(x: &ArrayRef<T>, shape: &[usize]) -> Vec<T> {
    let (mut values, mut own) = (Vec::new(), vec![0; x.ndim()]);
    for_each_index(shape, &mut |index| {
        for (axis, position) in own.iter_mut().enumerate() {
            *position = if x.shape()[axis] == 1 { 0 } else { index[shape.len() - x.ndim() + axis] };
        }
        values.push(x[&own]);
    });
    values
}

pub fn elements<T: Element>(x: &ArrayRef<T>) -> Vec<T> {
    spread(x, x.shape())
}

#[track_caller]
pub fn assert_same<T: Sample>(
    got: &ArrayRef<T>,
    shape: &[usize],
    expected: &[T],
    context: &dyn Fn() -> String,
) {
    assert_eq!((got.shape(), got.len()), (shape, expected.len()), "{}", context());
    for (i, (got, expected)) in elements(got).into_iter().zip(expected).enumerate() {
        assert!(got.same(*expected), "element {i} is {got:?}, not {expected:?}: {}", context());
    }
}

pub fn describe<T: Element>(x: &ArrayRef<T>) -> String {
    format!("{} {:?} by {:?}", T::DTYPE, x.shape(), x.strides())
}

/// Runs `work` in a rayon pool of its own.
pub fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Runs the tests that match `filters` in a new process with these variables, and returns what it printed.
pub fn rerun(filters: &[&str], variables: &[(&str, &str)]) -> String {
    // An emulator, where the system cannot start this program by itself.
    let runner = std::env::var_os("NDIUM_TEST_RUNNER");
    let mut words = runner.into_iter().chain([std::env::current_exe().unwrap().into()]);
    let mut command = std::process::Command::new(words.next().unwrap());
    command.args(words);
    let output = command.args(filters).arg("--nocapture").envs(variables.iter().copied()).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && !text.contains("running 0 tests"), "with {variables:?}:\n{text}");
    text
}

/// Whether this process runs `test` alone. If not, one that does is started, and must pass.
pub fn isolated(test: &str) -> bool {
    let alone = std::env::var_os("NDIUM_TEST_ALONE").is_some();
    if !alone {
        rerun(&["--exact", test], &[("NDIUM_TEST_ALONE", "1")]);
    }
    alone
}
