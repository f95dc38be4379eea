//! The families, their inputs and their budgets.

use ndium::distance::{Metric, cdist};
use ndium::nn::{self, Window};
use ndium::random::Generator;
use ndium::{AnyArray, Array, Complex, Order, View, fft, linalg, s};

pub const COLUMNS: usize = 1024;
const BINS: usize = 64;

/// Uniform random values, which have the same bits on every device.
pub struct Inputs {
    x: Array<f32>,
    y: Array<f32>,
    /// As many as `x` has elements, below [`BINS`].
    numbers: Array<i64>,
    /// True for half of `x`.
    mask: Array<bool>,
    cube: Array<Complex<f32>>,
    /// Matrices of 16 x 16, with as many elements in all as `x`. They are positive definite.
    matrices: Array<f32>,
}

impl Inputs {
    pub fn new(rows: usize) -> Inputs {
        let mut rng = Generator::new(1);
        let [x, y] = [(); 2].map(|()| rng.uniform([rows, COLUMNS], 0f32, 1.0));
        let noise = y.reshape([4 * rows, 16, 16]);
        Inputs {
            numbers: rng.integers([rows * COLUMNS], 0..BINS as i64),
            mask: x.gt(0.5),
            cube: rng.uniform([rows / 2, 32, 32], -1f32, 1.0).cast(),
            matrices: &noise + noise.swap_axes(1, 2) + Array::<f32>::eye(16) * 40.0,
            x,
            y,
        }
    }

    fn line(&self) -> View<'_, f32> {
        self.x.reshape([self.x.len()])
    }

    fn row(&self) -> View<'_, f32> {
        self.y.slice(s![0])
    }
}

/// The most that a family may cost. Traffic is in units of the array `x`.
pub struct Budget {
    pub launches: f64,
    pub waits: f64,
    pub read: f64,
    pub written: f64,
    /// A percentage of warps' accesses.
    pub uncoalesced: f64,
}

pub struct Family {
    pub name: &'static str,
    pub work: fn(&Inputs) -> AnyArray,
    /// The traffic of reading each input once and writing the result once.
    pub least: f64,
    pub budget: Budget,
}

macro_rules! families {
    ($($name:literal, $least:literal, [$launches:literal, $waits:literal, $read:literal, $written:literal, $uncoalesced:literal], |$inputs:ident| $work:expr;)+) => {
        pub const FAMILIES: &[Family] = &[$(Family {
            name: $name,
            work: |$inputs| $work.into(),
            least: $least,
            budget: Budget { launches: $launches as f64, waits: $waits as f64, read: $read, written: $written, uncoalesced: $uncoalesced as f64 },
        }),+];
    };
}

// The name, the least traffic, and the budget's launches, waits, reads, writes and uncoalesced percentage.
// Where every row reads the same weights, each reading counts, though a cache would serve it.
// A sort that writes at most 5 arrays moves its keys at most 5 times, and a top-k that writes a tenth of one sorts
// nothing whole.
families! {
    "`a + b`", 3.0, [1, 0, 2.0, 1.0, 0], |i| &i.x + &i.y;
    "Transpose", 2.0, [1, 0, 1.0, 1.0, 0], |i| i.x.t().to_order(Order::C);
    "Sum", 1.0, [2, 0, 1.05, 0.05, 2], |i| i.x.sum_axis(..);
    "Sums of rows", 1.0, [1, 0, 1.05, 0.05, 2], |i| i.x.sum_axis(1);
    "Sums of columns", 1.0, [2, 0, 1.05, 0.05, 5], |i| i.x.sum_axis(0);
    "Variances of rows", 1.0, [1, 0, 1.05, 0.05, 2], |i| i.x.var_axis(1, 0);
    "Norms of rows", 1.0, [1, 0, 1.05, 0.05, 2], |i| linalg::vector_norm(&i.x, 1, 2);
    "Softmax", 2.0, [1, 0, 1.0, 1.0, 0], |i| nn::softmax(&i.x, 1);
    "Layer norm", 2.0, [1, 0, 3.0, 1.0, 0], |i| nn::layer_norm(&i.x, Some(&i.row()), Some(&i.row()), 1e-5);
    "RMS norm", 2.0, [1, 0, 2.0, 1.0, 0], |i| nn::rms_norm(&i.x, Some(&i.row()), 1e-5);
    "Scan", 2.0, [3, 0, 1.05, 1.05, 2], |i| i.line().cumulative_sum(0);
    "Scans of rows", 2.0, [1, 0, 1.0, 1.0, 0], |i| i.x.cumulative_sum(1);
    "Scans of columns", 2.0, [3, 0, 2.05, 1.05, 2], |i| i.x.cumulative_sum(0);
    "Selection by a mask", 1.25, [3, 1, 0.85, 0.55, 2], |i| i.x.filter(&i.mask);
    "Sort", 2.0, [6, 0, 5.5, 5.0, 5], |i| i.line().sorted(0);
    "Sorts of rows", 2.0, [1, 0, 1.0, 1.0, 0], |i| i.x.sorted(1);
    "Argsort", 3.0, [6, 0, 8.5, 9.0, 5], |i| i.line().argsort(0);
    "Top 50", 1.0, [7, 0, 5.2, 0.1, 5], |i| i.line().top_k(50, 0).values;
    "Top 8 of rows", 1.02, [4, 0, 5.2, 0.1, 5], |i| i.x.top_k(8, 1).values;
    "Median", 1.0, [7, 0, 5.2, 1.2, 5], |i| i.line().median_axis(0);
    "Indexing by an array", 3.0, [1, 1, 3.0, 1.0, 15], |i| i.line().take(&i.numbers, 0);
    "`bincount`", 2.0, [4, 1, 4.1, 0.1, 5], |i| i.numbers.bincount(BINS);
    "Segment sums", 3.0, [7, 2, 9.0, 0.1, 10], |i| i.line().segment_sum(&i.numbers, BINS);
    "Distances to 16 points in 16 dimensions", 2.0, [4, 1, 2.1, 1.05, 5], |i| {
        cdist(&i.x.reshape([i.x.len() / 16, 16]), &i.y.slice(s![..16, ..16]), Metric::Euclidean)
    };
    "Distances to 16 points in 1,024 dimensions (cuBLAS's traffic is not counted)", 1.14, [16, 2, 5.7, 1.2, 5], |i| cdist(&i.x, &i.y.slice(s![..16]), Metric::Euclidean);
    "Convolution, 3 x 3, 4 to 4 channels", 2.0, [1, 0, 9.0, 1.0, 5], |i| {
        let filters = i.y.slice(s![0, ..144]);
        nn::conv(&i.x.reshape([i.x.len() / 4096, 4, 32, 32]), &filters.reshape([4, 4, 3, 3]), None, &Window::new().same())
    };
    "Cholesky of 16 x 16 matrices", 1.53, [2, 1, 0.55, 1.05, 10], |i| linalg::cholesky(&i.matrices).expect("they are definite").into_factor();
    "Inverses of 16 x 16 matrices", 2.0, [2, 1, 1.05, 1.05, 5], |i| linalg::inv(&i.matrices).expect("they are regular");
    "Fourier transform of three axes (cuFFT's traffic is not counted)", 2.0, [1, 0, 0.0, 0.0, 0], |i| fft::fft(&i.cube, [0, 1, 2]);
}
