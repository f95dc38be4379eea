//! Orders, and choices among indices.

use std::collections::HashMap;
use std::ops::Bound;

use ndium_core::layout::{Index, PerAxis, resolve_axis};
use ndium_core::primitive::{Sampler, Sequence};
use ndium_core::{DType, Device, Error, Layout, Op, Order, Reduction, Result, Scalar};
use ndium_host::{interrupt, shortage};
use ndium_runtime::devices::CPU;

use super::distributions::{exponential, trials};
use super::parameter::{POSITIVE, Parameter, SIZE, expect_to_suit};
use super::{Generator, Limit, Request};
use crate::reduce::{self, Statistic};
use crate::{
    Arg, DynArray, DynRef, DynView, Formula, Target, create, elementwise, manipulate, order, scan, take,
    take_along_axis, transfer,
};

impl Generator {
    /// The numbers below `len` in random order, as `i64`.
    ///
    /// This is the Fisher-Yates shuffle, which is sequential, so the host does it for every device.
    pub fn permutation(&mut self, device: Device, len: usize) -> Result<DynArray> {
        let request = Request { op: "permutation", device: CPU, shape: &[len] };
        let mut order = self.draw(request, Sequence::Bits, DType::U64)?.into_vec::<u64>()?;
        for i in interrupt::pieces(0..len).flatten() {
            // Word `i` picks a place up to `i`, with a bias below `len / 2^64`, and is then overwritten.
            let place = ((u128::from(order[i]) * (i as u128 + 1)) >> 64) as usize;
            order[i] = i as u64;
            order.swap(i, place);
        }
        let order: Vec<i64> = order.into_iter().map(|position| position as i64).collect();
        transfer::into_device(DynArray::from_vec(order, &[len])?, device)
    }

    /// Reorders the positions along `axis` of all the `targets` alike. They may overlap.
    pub fn shuffle(&mut self, targets: Vec<Target<'_>>, axis: i128) -> Result<()> {
        const OP: &str = "shuffle";
        let Some(first) = targets.first() else { return Ok(()) };
        let extent = |x: &DynRef| resolve_axis(OP, axis, x.shape()).map(|axis| x.shape()[axis]);
        let len = extent(first)?;
        for other in &targets {
            first.device().expect(OP, other.device())?;
            if extent(other)? != len {
                let problem = format!("the arrays must have one extent along axis {axis}");
                return Err(Error::shape(OP, problem, &[first.shape(), other.shape()]));
            }
        }
        let order = self.permutation(first.device(), len)?;
        let shuffled = targets.iter().map(|x| take(x, &order, axis)).collect::<Result<Vec<_>>>()?;
        let mut pairs = targets.into_iter().zip(&shuffled);
        interrupt::uninterrupted(|| pairs.try_for_each(|(x, new)| elementwise::assign(x, Arg::Array(new))))
    }

    /// A copy of `x` with each lane along `axis` in a random order of its own.
    pub fn permuted(&mut self, x: &DynRef, axis: i128) -> Result<DynArray> {
        let request = Request { op: "permuted", device: x.device(), shape: x.shape() };
        resolve_axis(request.op, axis, x.shape())?;
        let keys = self.draw(request, Sequence::Bits, DType::U64)?;
        take_along_axis(x, &*order::argsort(&keys, axis, false)?, axis)
    }

    /// Indices below `len`, as `i64`, with chances that are equal or in proportion to the vector `weights`.
    /// Unless they `replace`, no place comes twice, and each is drawn from those that are left.
    pub fn choice(
        &mut self,
        request: Request<'_>,
        len: usize,
        weights: Option<(&str, &DynRef)>,
        replace: bool,
    ) -> Result<DynArray> {
        let (op, count) = (request.op, Layout::dense(request.op, request.shape, Order::C)?.len());
        let weights = weights.map(|(name, weights)| match weights.shape() {
            shape if shape == [len] => checked_weights(request, name, weights),
            shape => Err(Error::shape(op, format!("{name} must be a vector of {len} weights"), &[shape])),
        });
        let weights = weights.transpose()?;
        let available = match &weights {
            Some(weights) => reduce::whole(Statistic::CountNonzero, weights)?.get::<i64>() as usize,
            None => len,
        };
        if count > available && !(replace && available > 0) {
            let how = if replace { "" } else { " without replacement" };
            let which = if weights.is_some() { " whose weight is not 0" } else { "" };
            return Err(Error::argument(
                op,
                format!("cannot take {count}{how} from {available} choices{which}"),
            ));
        }
        match (weights, replace) {
            _ if count == 0 => create::zeros(op, request.device, request.shape, DType::I64),
            (None, true) => self.integers(request, [0, len as i128].map(Limit::Same), false, DType::I64),
            (None, false) => self.distinct(request, count, len),
            (Some(weights), true) => {
                let ends =
                    scan::cumulative(Reduction::Sum, &*whole_weights(&weights)?, 0, DType::U64, false)?;
                let last = Scalar::new(transfer::element(&ends, &[len - 1])?.get::<u64>() - 1);
                let points = self.draw_with(request, Sampler::Integer, &[Arg::Scalar(last)])?;
                crate::search::searchsorted(&ends, &points, true)
            }
            // Each place waits an exponential time, with its weight as the rate, and the earliest are taken
            // (Efraimidis and Spirakis, 2006). As logarithms, the times neither overflow nor underflow.
            (Some(weights), false) => {
                let unit = self.draw(Request { shape: &[len], ..request }, Sequence::Uniform, DType::F64)?;
                let waits = exponential(unit.into())?.with_constant(Op::Maximum, f64::MIN_POSITIVE)?;
                let rates = Formula::from(weights);
                let times = waits.unary(Op::Log)?.binary(Op::Subtract, rates.clone().unary(Op::Log)?)?;
                let times = rates.with_constant(Op::Greater, 0.0)?.select(times, Scalar::new(f64::MAX))?;
                let order = order::argsort(&*times.evaluate()?, 0, false)?;
                elementwise::copy(&*order.slice(&[Index::between(0, count)])?)?.reshape(request.shape)
            }
        }
    }

    /// The first `count` steps of a shuffle of `len` indices, in time and memory that go by `count` alone.
    fn distinct(&mut self, request: Request<'_>, count: usize, len: usize) -> Result<DynArray> {
        /// Up to this many indices for each one taken, a list of them all is smaller and faster than a map.
        const DENSE: usize = 8;

        let lasts = crate::ranges::progression(CPU, DType::U64, len as i128 - 1, -1, count)?;
        let on_host = Request { device: CPU, shape: &[count], ..request };
        let offsets = self.draw_with(on_host, Sampler::Integer, &[Arg::Array(&lasts)])?;
        let mut chosen = elementwise::cast(&offsets, DType::I64)?.into_vec::<i64>()?;
        if len / DENSE <= count {
            let mut indices = create::numbers(request.op, CPU, &[len])?.into_vec::<i64>()?;
            for i in interrupt::pieces(0..count).flatten() {
                indices.swap(i, i + chosen[i] as usize);
                chosen[i] = indices[i];
            }
        } else {
            let mut moved = HashMap::new();
            shortage::retrying(|| moved.try_reserve(count))
                .map_err(|_| Error::out_of_memory(16 * count, CPU))?;
            for (i, pick) in interrupt::pieces(0..count).flatten().map(|i| i as i64).zip(&mut chosen) {
                let displaced = moved.remove(&i).unwrap_or(i);
                *pick = if *pick == 0 {
                    displaced
                } else {
                    moved.insert(i + *pick, displaced).unwrap_or(i + *pick)
                };
            }
        }
        transfer::into_device(DynArray::from_vec(chosen, request.shape)?, request.device)
    }

    /// How many of `count` trials have each outcome, whose `weights` lie along their last axis. The result has
    /// the request's shape, to which the rest broadcast, and then that axis.
    ///
    /// The outcomes are the leaves of a binary tree, and a binomial value divides each node's count between its
    /// two children. So the number of draws grows only with the logarithm of the number of outcomes.
    pub fn multinomial(
        &mut self,
        request: Request<'_>,
        count: (&str, Arg<'_>),
        (name, weights): (&str, &DynRef),
    ) -> Result<DynArray> {
        let (op, device) = (request.op, request.device);
        let Some(&outcomes @ 1..) = weights.shape().last() else {
            return Err(Error::shape(
                op,
                format!("{name} must have an axis of outcomes"),
                &[weights.shape()],
            ));
        };
        let with_last = |shape: &[usize], last| shape.iter().copied().chain([last]).collect::<PerAxis<_>>();
        let (count, shape) = (trials(request, count)?, with_last(request.shape, outcomes));
        expect_to_suit(Request { shape: &shape, ..request }, name, weights)?;
        if shape.contains(&0) {
            return create::zeros(op, device, &shape, DType::I64);
        }
        let (mut sums, mut levels) = (checked_weights(request, name, weights)?, Vec::new());
        while let Some((&width @ 2.., batch)) = sums.shape().split_last() {
            let zero = create::zeros(op, device, &with_last(batch, width % 2), DType::F64)?;
            let even = manipulate::concat(op, &[sums.clone(), zero.into_view()], -1, DType::F64)?.into_view();
            let [left, right] = [0, 1].map(|start| {
                even.clone().slice_axis(op, -1, Index::Range { start, end: Bound::Unbounded, step: 2 })
            });
            let left = left?;
            sums = elementwise::of_arrays(Op::Add, &left, &*right?)?.into_view();
            let whole = Formula::from(sums.clone()).with_constant(Op::Maximum, f64::from_bits(1))?;
            levels.push((Formula::from(left).binary(Op::Divide, whole)?.evaluate()?, width));
        }
        Parameter::Each(sums).expect(op, || format!("the sum of {name}"), POSITIVE)?;

        let mut counts = create::zeros(op, device, request.shape, DType::F64)?;
        elementwise::assign(counts.target(), count.arg())?;
        let mut counts = counts.expand_dims(-1)?;
        for (chances, width) in levels.into_iter().rev() {
            let nodes = Request { shape: counts.shape(), ..request };
            let left =
                self.draw_with(nodes, Sampler::Binomial, &[Arg::Array(&counts), Arg::Array(&chances)])?;
            let right = Formula::from(counts.view())
                .binary(Op::Subtract, Formula::from(left.view()).cast(DType::F64)?)?;
            let pairs = manipulate::stack(&[left.view(), right.evaluate()?.into_view()], -1, DType::F64)?;
            let children = pairs.reshape(&with_last(request.shape, width.next_multiple_of(2)))?;
            counts = children.slice_axis(op, -1, Index::between(0, width))?;
        }
        elementwise::cast(&counts, DType::I64)
    }
}

fn checked_weights(request: Request<'_>, name: &str, weights: &DynRef) -> Result<DynView<'static>> {
    match Parameter::new(Request { shape: weights.shape(), ..request }, (name, Arg::Array(weights)), SIZE)? {
        Parameter::Each(weights) => Ok(weights),
        Parameter::Same(_) => unreachable!("an array was given"),
    }
}

/// Weights that are not all 0, as integers whose sum is nearly `2^62`.
///
/// Running sums of integers are exact. So a weight of 0 is never chosen, and every device makes the same choices.
/// The scale comes from a first, coarse sum of integers for the same reason.
fn whole_weights(weights: &DynRef) -> Result<DynArray> {
    let greatest = reduce::whole(Statistic::Max, weights)?;
    let scaled = |factor| {
        Formula::from(weights.view()).binary(Op::Divide, greatest)?.with_constant(Op::Multiply, factor)
    };
    let coarse = (1u64 << (61 - weights.layout().len().ilog2())) as f64;
    let sum = reduce::whole_formula(Statistic::Sum, scaled(coarse)?.unary(Op::Ceil)?.cast(DType::U64)?)?;
    scaled(coarse * (1u64 << 62) as f64 / sum.get::<u64>() as f64)?.cast(DType::U64)?.evaluate()
}
