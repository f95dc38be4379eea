//! One call or so of each family of operations.

use ndium::distance::{Metric, cdist};
use ndium::random::Generator;
use ndium::signal::{Mode, convolve};
use ndium::sparse::{self, Format, Iteration, SparseMatrix, SparseVec};
use ndium::{Array, Pad, Result, array, fft, io, linalg, nn};

pub struct Inputs {
    /// Positive definite.
    square: Array<f64>,
    /// As many elements, in one axis.
    long: Array<f64>,
    /// A permutation of its places.
    places: Array<i64>,
    /// Positive definite, with a row for each of them.
    band: SparseMatrix<f64>,
    folder: tempfile::TempDir,
}

impl Inputs {
    pub fn new(side: usize) -> Inputs {
        let (mut rng, len) = (Generator::new(1), side * side);
        let noise = rng.uniform([side, side], 0.0, 1.0);
        let (beside, along) = (array![-1.0], array![8.0]);
        let diagonals = [(-1, &*beside), (0, &*along), (1, &*beside)];
        Inputs {
            square: &noise + noise.t() + Array::eye(side) * (2 * side) as f64,
            long: rng.uniform(len, 1.0, 2.0),
            places: rng.permutation(len),
            band: SparseMatrix::from_diagonals(Format::Csr, [len, len], &diagonals).unwrap(),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Saves `content` under a name that no other thread or process is using, and loads it.
    fn through_file(&self, extension: &str, content: &impl io::Savable) -> Result<io::Loaded> {
        let folder = tempfile::tempdir_in(&self.folder).unwrap();
        let path = folder.path().join(format!("x.{extension}"));
        io::save(&path, content)?;
        io::load(&path)
    }
}

/// A name, and what gives a number that depends on the whole result.
pub type Operation = (&'static str, fn(&Inputs) -> Result<f64>);

pub const OPERATIONS: &[Operation] = &[
    ("add", |x| Ok((&x.square + x.square.t()).sum())),
    ("fuse", |x| Ok((x.long.lazy().exp() * &x.long).try_eval()?.sum())),
    ("reduce", |x| Ok(x.long.broadcast_to([3, x.long.len()]).var_axis(0, 0).sum() + x.long.std(1))),
    ("closure", |x| Ok(x.long.par_map(f64::sqrt).sum())),
    ("to_vec", |x| Ok(x.square.t().to_vec().iter().sum())),
    ("join", |x| Ok(ndium::concat(&[&x.long, &x.long], 0).pad(&[[5, 5]], Pad::Wrap).sum())),
    ("take", |x| Ok(x.long.take(&x.places, 0).cumulative_sum(0).sum())),
    ("filter", |x| Ok(x.long.filter(&x.long.gt(1.01)).sum())),
    ("sort", |x| Ok(x.long.argsort(0).cumulative_sum(0).cast::<f64>().sum())),
    ("unique", |x| Ok(x.long.unique_all().values.sum() + x.long.median())),
    ("permutation", |x| Ok(Generator::new(2).permutation(x.long.len()).cumulative_sum(0).sum() as f64)),
    ("matmul", |x| Ok(x.square.try_matmul(&x.square.t())?.sum())),
    ("solve", |x| Ok(linalg::solve(&x.square, &x.square.sqrt())?.sum())),
    ("qr", |x| Ok(linalg::qr(&x.square)?.q().abs().sum())),
    ("eigh", |x| Ok(linalg::eigh(&x.square)?.values.sum())),
    ("svd", |x| Ok(linalg::svd(&x.square)?.values.sum())),
    ("fft", |x| Ok(fft::fft(&x.long, 0).abs().sum())),
    ("fft of odd length", |x| Ok(fft::rfft(&x.long.slice_axis(0, 1..), 0).abs().sum())),
    ("convolve", |x| Ok(convolve(&x.long, &array![1.0, 2.0], Mode::Full).sum())),
    ("softmax", |x| Ok(nn::softmax(&x.square, 1).square().sum())),
    ("cdist", |x| Ok(cdist(&x.square, &x.square, Metric::Euclidean).sum())),
    ("sparse vector", |x| {
        let scattered = SparseVec::new(x.long.len(), x.places.try_to_owned()?, x.long.try_to_owned()?)?;
        Ok(SparseVec::from_dense(&scattered.to_dense())?.dot(&x.long))
    }),
    ("sparse product", |x| Ok(x.band.matmul_sparse(&x.band.t()).sum())),
    ("sparse cholesky", |x| Ok(sparse::cholesky(&x.band)?.solve(&x.long)?.sum())),
    ("sparse lu", |x| Ok(sparse::lu(&x.band)?.solve(&x.long)?.sum())),
    ("sparse qr", |x| Ok(sparse::qr(&x.band)?.solve(&x.long)?.sum())),
    ("cg", |x| Ok(sparse::cg(&x.band, &x.long, Iteration::to(1e-12))?.x.sum())),
    ("npy", |x| Ok(x.through_file("npy", &x.square)?.into_array::<f64>()?.sum())),
    ("csv", |x| Ok(x.through_file("csv", &x.square)?.into_array::<f64>()?.sum())),
    ("matrix market", |x| Ok(x.through_file("mtx", &x.band)?.into_sparse::<f64>()?.sum())),
];

pub fn answers(inputs: &Inputs) -> Vec<f64> {
    OPERATIONS.iter().map(|(_, run)| run(inputs).unwrap()).collect()
}

/// Products and solvers may round differently on another number of threads.
#[track_caller]
pub fn assert_agrees(name: &str, got: f64, expected: f64) {
    assert!((got - expected).abs() <= 1e-9 * expected.abs(), "{name} gave {got}, not {expected}");
}

/// Runs every `step`th operation from number `first`.
pub fn check(inputs: &Inputs, expected: &[f64], first: usize, step: usize) {
    for ((name, run), &expected) in OPERATIONS.iter().zip(expected).skip(first).step_by(step) {
        assert_agrees(name, run(inputs).unwrap(), expected);
    }
}
