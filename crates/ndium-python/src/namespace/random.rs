//! The random generator. Parameters come with the names that the caller knows them by.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use ndium_core::layout::{PerAxis, broadcast_shapes};
use ndium_core::{Device, Scalar};
use ndium_host::fork;
use ndium_ops::probabilities;
use ndium_ops::random::{Distribution, Generator, Limit, Request};
use ndium_runtime::{Arg, DynArray};
use pyo3::prelude::*;

use crate::arguments::{Integer, Integers};
use crate::array::Array;
use crate::device::PyDevice;
use crate::dtype::Type;
use crate::errors::{Result, value_error};
use crate::gil::{UNKNOWN, compute, size_of, size_on};
use crate::scalar;

/// Each method of the Python class that is a [`Distribution`].
const DISTRIBUTIONS: [(&str, Distribution); 15] = [
    ("random", Distribution::Uniform),
    ("uniform", Distribution::Uniform),
    ("standard_normal", Distribution::Normal),
    ("normal", Distribution::Normal),
    ("lognormal", Distribution::LogNormal),
    ("truncated_normal", Distribution::TruncatedNormal),
    ("standard_exponential", Distribution::Exponential),
    ("exponential", Distribution::Exponential),
    ("standard_gamma", Distribution::Gamma),
    ("gamma", Distribution::Gamma),
    ("beta", Distribution::Beta),
    ("chisquare", Distribution::ChiSquare),
    ("bernoulli", Distribution::Bernoulli),
    ("binomial", Distribution::Binomial),
    ("poisson", Distribution::Poisson),
];

/// An array, or a number that belongs to no device.
enum Given<T> {
    Number(T),
    Array(Array),
}

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Given<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Given<T>> {
        match (object.cast_exact::<Array>(), scalar::find(&object)) {
            (Ok(array), _) => Ok(Given::Array(array.get().clone())),
            (_, Some(scalar::Value::Device(array))) => Ok(Given::Array(array.clone())),
            _ => object.extract().map(Given::Number).map_err(Into::into),
        }
    }
}

impl<T> Given<T> {
    fn shape(&self) -> &[usize] {
        if let Given::Array(array) = self { array.shape() } else { &[] }
    }
}

impl Given<f64> {
    fn arg(&self) -> Arg<'_> {
        match self {
            Given::Number(value) => Arg::Scalar(Scalar::new(*value)),
            Given::Array(array) => Arg::Array(array),
        }
    }
}

impl Given<Integer> {
    fn limit(&self) -> Limit<'_> {
        match self {
            Given::Number(value) => Limit::Same(value.0),
            Given::Array(array) => Limit::Each(array),
        }
    }
}

/// The `size` that was asked for, or else the shape that the parameters broadcast to.
fn shape_of(op: &'static str, size: Option<Integers>, parameters: &[&[usize]]) -> Result<PerAxis<usize>> {
    size.map_or_else(|| Ok(broadcast_shapes(op, parameters)?), |size| size.sizes(op))
}

/// A position in a stream. Threads take turns at it, and none holds it while it waits for the GIL.
#[pyclass(module = "ndium._core", frozen)]
pub struct Stream {
    /// The generator's state after the last draw that ended. A draw changes only one of the three.
    state: [AtomicU64; 3],
    /// The lock that a draw holds, and the generation of the process that made it. A forked child makes another,
    /// since it lacks the thread that may hold its parent's. The outer lock is held only with the GIL, as a fork is.
    turn: Mutex<(usize, Arc<Mutex<()>>)>,
}

impl Stream {
    /// Runs `work` of this `size` on the generator.
    pub fn with<R>(
        &self,
        py: Python<'_>,
        size: usize,
        work: impl FnOnce(&mut Generator) -> ndium_core::Result<R> + Send,
    ) -> Result<R> {
        let turn = {
            let mut turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            if turn.0 != fork::generation() {
                *turn = (fork::generation(), Arc::default());
            }
            turn.1.clone()
        };
        // Waiting for another thread's draw must not hold up the rest.
        let size = if turn.try_lock().is_ok() { size } else { UNKNOWN };
        compute(py, size, || {
            let _alone = turn.lock().unwrap_or_else(PoisonError::into_inner);
            let mut generator = Generator::from_state(self.state.each_ref().map(|word| word.load(Relaxed)));
            let outcome = work(&mut generator);
            self.state.iter().zip(generator.state()).for_each(|(word, new)| word.store(new, Relaxed));
            outcome
        })
    }

    fn fill(
        &self,
        py: Python<'_>,
        (op, device, shape): (&'static str, Device, &[usize]),
        draw: impl FnOnce(&mut Generator, Request<'_>) -> ndium_core::Result<DynArray> + Send,
    ) -> Result<Array> {
        /// Roughly how many passes over its elements a draw is worth.
        const COST: usize = 16;
        let size = size_on(device, shape.iter().fold(COST, |size, &extent| size.saturating_mul(extent)));
        self.with(py, size, |rng| draw(rng, Request { op, device, shape })).map(Array::from)
    }
}

#[pymethods]
impl Stream {
    #[new]
    fn new(state: [u64; 3]) -> Stream {
        Stream { state: state.map(AtomicU64::new), turn: Mutex::new((fork::generation(), Arc::default())) }
    }

    fn state(&self, py: Python<'_>) -> Result<[u64; 3]> {
        self.with(py, 0, |rng| Ok(rng.state()))
    }

    fn spawn(&self, py: Python<'_>, count: Integer) -> Result<Vec<Stream>> {
        let count = count.size("spawn")?;
        let children = self.with(py, count, |rng| rng.spawn(count))?;
        Ok(children.into_iter().map(|child| Stream::new(child.state())).collect())
    }

    fn sample(
        &self,
        py: Python<'_>,
        name: &str,
        parameters: Vec<(String, Given<f64>)>,
        size: Option<Integers>,
        dtype: Type,
        device: PyDevice,
    ) -> Result<Array> {
        let Some(&(op, distribution)) = DISTRIBUTIONS.iter().find(|known| known.0 == name) else {
            return value_error(format!("there is no distribution {name}"));
        };
        let shape =
            shape_of(op, size, &parameters.iter().map(|(_, given)| given.shape()).collect::<Vec<_>>())?;
        let parameters: Vec<_> =
            parameters.iter().map(|(name, given)| (name.as_str(), given.arg())).collect();
        self.fill(py, (op, device.0, &shape), |rng, request| {
            rng.sample(request, distribution, &parameters, dtype.0)
        })
    }

    fn integers(
        &self,
        py: Python<'_>,
        limits: [Given<Integer>; 2],
        endpoint: bool,
        size: Option<Integers>,
        dtype: Type,
        device: PyDevice,
    ) -> Result<Array> {
        const OP: &str = "integers";
        let (shape, limits) =
            (shape_of(OP, size, &limits.each_ref().map(Given::shape))?, limits.each_ref().map(Given::limit));
        self.fill(py, (OP, device.0, &shape), |rng, request| rng.integers(request, limits, endpoint, dtype.0))
    }

    fn multinomial(
        &self,
        py: Python<'_>,
        trials: Given<f64>,
        weights: Array,
        size: Option<Integers>,
    ) -> Result<Array> {
        const OP: &str = "multinomial";
        let weights = compute(py, size_of(&weights), || probabilities::with_remainder_last(OP, &weights))?;
        let shape =
            shape_of(OP, size, &[trials.shape(), weights.shape().split_last().map_or(&[], |split| split.1)])?;
        let request = Request { op: OP, device: weights.device(), shape: &shape };
        self.with(py, UNKNOWN, |rng| rng.multinomial(request, ("n", trials.arg()), ("pvals", &weights)))
            .map(Array::from)
    }

    fn choice(
        &self,
        py: Python<'_>,
        len: Integer,
        weights: Option<Array>,
        replace: bool,
        size: Integers,
        device: PyDevice,
    ) -> Result<Array> {
        const OP: &str = "choice";
        if let Some(p) = &weights {
            compute(py, size_of(p), || probabilities::expect_total_of_one(OP, p))?;
        }
        let (len, shape, weights) =
            (len.size(OP)?, size.sizes(OP)?, weights.as_deref().map(|weights| ("p", weights)));
        let request = Request { op: OP, device: device.0, shape: &shape };
        self.with(py, UNKNOWN, |rng| rng.choice(request, len, weights, replace)).map(Array::from)
    }

    fn permutation(&self, py: Python<'_>, len: Integer, device: PyDevice) -> Result<Array> {
        let len = len.size("permutation")?;
        self.with(py, size_on(device.0, len), |rng| rng.permutation(device.0, len)).map(Array::from)
    }

    fn permuted(&self, py: Python<'_>, x: Array, axis: Integer) -> Result<Array> {
        self.fill(py, ("permuted", x.device(), x.shape()), |rng, _| rng.permuted(&x, axis.0))
    }

    fn dropout(&self, py: Python<'_>, x: Array, rate: f64) -> Result<Array> {
        self.fill(py, ("dropout", x.device(), x.shape()), |rng, _| ndium_ops::nn::dropout(&x, rate, rng))
    }

    fn shuffle(&self, py: Python<'_>, arrays: Vec<Array>, axis: Integer) -> Result<()> {
        // SAFETY: `shuffle` makes a shuffled copy of every array first, and the jobs that write read only those.
        let targets = arrays.iter().map(|array| unsafe { array.target("shuffle") }).collect::<Result<_>>()?;
        self.with(py, UNKNOWN, |rng| rng.shuffle(targets, axis.0))
    }
}
