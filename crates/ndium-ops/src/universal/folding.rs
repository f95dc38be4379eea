//! Reducing, scanning and scattering with any function of two operands.
//!
//! Sums, products and extremes have primitives. Any other associative function combines whole halves of an axis at a time,
//! and the rest go one position after another.

use std::ops::Bound;

use ndium_core::layout::{AxisSet, Index, PerAxis, resolve_axis, unravel};
use ndium_core::primitive::Over;
use ndium_core::{DType, Error, Op, Order, Reduction, Result, Scalar, TypeRule};

use super::{Body, Universal};
use crate::qualified::{Qualifiers, stretched};
use crate::reduce::Statistic;
use crate::subscripts::{self, Subscript};
use crate::take::widened;
use crate::{
    DynArray, DynRef, DynView, Formula, Target, create, elementwise, groups, lookup, manipulate, scan,
    transfer,
};

/// Every `step`-th position from `start` to before `end`.
fn stepping(start: usize, end: usize, step: i128) -> [Index; 1] {
    [Index::Range { start: start.min(end) as i128, end: Bound::Excluded(end as i128), step }]
}

fn rows<'a>(x: &'a DynRef, positions: [Index; 1]) -> Result<Formula<'a>> {
    Ok(x.view().slice(&positions)?.into())
}

fn at(position: usize) -> [Index; 1] {
    [Index::At(position as i128)]
}

impl Universal {
    /// The function of two operands, with a result of the first one's type.
    fn step<'a>(&self, a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
        let dtype = a.dtype();
        self.first.apply(&[a, b])?.cast(dtype)
    }

    /// The type that elements of `own` are folded in, if they can be.
    fn folded_type(&self, own: DType, wanted: Option<DType>) -> Result<DType> {
        if self.arity() != 2 || self.results() != 1 {
            return Err(Error::argument(
                self.name,
                "only a function of two operands with one result can be folded",
            ));
        }
        let given = wanted.unwrap_or(own);
        let dtype = match self.statistic() {
            Some((Statistic::Sum | Statistic::Product, _)) if wanted.is_none() => own.sum(),
            _ => self.first.result(&[given; 2])?,
        };
        let is_comparison = matches!(self.first, Body::Row(function) if function.rule == TypeRule::Exact);
        if dtype != given && (is_comparison || wanted.is_some()) {
            return Err(Error::unsupported_type(self.name, given));
        }
        Ok(dtype)
    }

    fn is_associative(&self) -> bool {
        self.identity().is_some() || self.statistic().is_some() || self.name == "lcm"
    }

    /// The elements over `axes` combined, in order unless the function is associative.
    pub fn reduce<'a>(&self, x: Formula<'a>, over: Over, qualifiers: Qualifiers<'a>) -> Result<DynArray> {
        let (op, dtype) = (self.name, self.folded_type(x.dtype(), qualifiers.dtype)?);
        if let Some((statistic, skips_nan)) = self.statistic() {
            return Qualifiers { skips_nan, ..qualifiers }.reduce(statistic, x, over.axes, over.keep);
        }
        let x = x.cast(dtype)?.evaluate()?.into_view();
        let reduced: PerAxis<_> =
            (0..x.layout().rank()).filter(|&i| over.axes.contains(i)).map(|i| i as i128).collect();
        if reduced.len() > 1 && !self.is_associative() {
            return Err(Error::shape(op, "the order matters, so only one axis can be reduced", &[x.shape()]));
        }
        let (len, shape) = (over.axes.len_in(x.shape()), over.shape(x.shape()));
        let front: PerAxis<_> = (0..reduced.len() as i128).collect();
        let table = |x: DynView<'a>| x.move_axes(&reduced, &front)?.reshape(&[len, shape.iter().product()]);
        let identity = self.identity().map(|value| match value {
            -1.0 => Scalar::new(-1i64),
            _ => Scalar::new(value),
        });
        let initial = qualifiers
            .initial
            .or(identity.filter(|_| len == 0 || qualifiers.mask.is_some() || !self.keeps_one()));
        let mask = qualifiers
            .mask
            .map(|mask| table(stretched(op, mask, x.shape())?.evaluate()?.into_view()))
            .transpose()?;
        if initial.is_none() && (len == 0 || mask.is_some()) {
            return Err(Error::argument(
                op,
                "it has no identity, so with no elements or with `where` it needs `initial`",
            ));
        }
        let mut x = table(x)?;
        let mask = match (mask, identity) {
            (Some(mask), Some(identity)) => {
                x = Formula::from(mask)
                    .select(x, Formula::from(identity).cast(dtype)?)?
                    .evaluate()?
                    .into_view();
                None
            }
            (mask, _) => mask,
        };
        while self.is_associative() && mask.is_none() && x.shape()[0] > 1 {
            x = self.halved(&x)?.into_view();
        }
        let mut result = match initial {
            Some(initial) => elementwise::into_dtype(
                create::full(op, x.device(), &x.shape()[1..], Order::C, initial)?,
                dtype,
            )?,
            None => rows(&x, at(0))?.evaluate()?,
        };
        for i in usize::from(initial.is_none())..x.shape()[0] {
            let next = self.step(result.lazy(), rows(&x, at(i))?)?;
            result = match &mask {
                Some(mask) => rows(mask, at(i))?.select(next, result.lazy())?.evaluate()?,
                None => next.evaluate()?,
            };
        }
        result.reshape(&shape)
    }

    /// Whether a step from the identity leaves any value as it is. That of `hypot` or `gcd` takes off its sign.
    fn keeps_one(&self) -> bool {
        !matches!(self.first, Body::Row(function) if matches!(function.op, Op::Hypot | Op::Gcd))
    }

    /// The first half of the rows combined with the second.
    fn halved(&self, x: &DynRef) -> Result<DynArray> {
        let (len, half) = (x.shape()[0], x.shape()[0] / 2);
        let mut result =
            self.step(rows(x, stepping(0, half, 1))?, rows(x, stepping(len - half, len, 1))?)?.evaluate()?;
        if len % 2 == 1 {
            let mut first = result.view_mut().slice(&at(0))?;
            let target = first.target();
            self.step(target.formula(), rows(x, at(half))?)?.store(self.name, target)?;
        }
        Ok(result)
    }

    /// Each element combined with those before it along `axis`.
    pub fn accumulate(&self, x: &DynRef, axis: i128, dtype: Option<DType>) -> Result<DynArray> {
        let dtype = self.folded_type(x.dtype(), dtype)?;
        let reduction = match self.statistic() {
            Some((Statistic::Sum, _)) if dtype != DType::Bool => Some(Reduction::Sum),
            Some((Statistic::Product, _)) if dtype != DType::Bool => Some(Reduction::Product),
            Some((Statistic::Min | Statistic::All | Statistic::Product, false)) if dtype == dtype.real() => {
                Some(Reduction::Min)
            }
            Some((_, false)) if dtype == dtype.real() => Some(Reduction::Max),
            _ => None,
        };
        if let Some(reduction) = reduction {
            return scan::cumulative(reduction, x, axis, dtype, false);
        }
        let axis = resolve_axis(self.name, axis, x.shape())? as i128;
        self.scanned(&*x.view().into_dtype(dtype)?.move_axes(&[axis], &[0])?)?.move_axes(&[0], &[axis])
    }

    /// [`accumulate`](Self::accumulate) along the first axis.
    fn scanned(&self, x: &DynRef) -> Result<DynArray> {
        let (len, mut result) = (x.shape()[0], elementwise::to_order(x, Order::C)?);
        let mut store = |positions: [Index; 1], values: Formula<'_>| {
            values.store(self.name, result.view_mut().slice(&positions)?.target())
        };
        if self.is_associative() && len > 2 {
            // The scan of neighbouring pairs gives the odd positions, and one more step from those the even ones.
            let pairs =
                self.step(rows(x, stepping(0, len - 1, 2))?, rows(x, stepping(1, len, 2))?)?.evaluate()?;
            let odd = self.scanned(&pairs)?;
            store(stepping(1, len, 2), odd.lazy())?;
            store(
                stepping(2, len, 2),
                self.step(rows(&odd, stepping(0, (len - 1) / 2, 1))?, rows(x, stepping(2, len, 2))?)?,
            )?;
        } else if len > 1 {
            let mut running = rows(x, at(0))?.evaluate()?;
            for i in 1..len {
                running = self.step(running.into(), rows(x, at(i))?)?.evaluate()?;
                store(at(i), running.lazy())?;
            }
        }
        Ok(result)
    }

    /// For each of the `starts`, the reduction along `axis` from there to the next or to the end. Where the next is no
    /// later, it is the one element.
    pub fn reduce_at(
        &self,
        x: &DynRef,
        starts: &DynRef,
        axis: i128,
        dtype: Option<DType>,
    ) -> Result<DynArray> {
        let (op, dtype) = (self.name, self.folded_type(x.dtype(), dtype)?);
        let axis = resolve_axis(op, axis, x.shape())?;
        if starts.layout().rank() != 1 {
            return Err(Error::shape(op, "the indices of `reduceat` must be a vector", &[starts.shape()]));
        }
        let (len, starts) = (x.shape()[axis], widened(op, starts)?.into_dtype(DType::I64)?);
        let firsts = transfer::to_vec::<i64>(&starts)?;
        if let Some(&outside) = firsts.iter().find(|&&first| first as u64 >= len as u64) {
            return Err(Error::index(op, outside.into(), axis, x.shape()));
        }
        let x = x.view().into_dtype(dtype)?.move_axes(&[axis as i128], &[0])?;
        let result = match (self.statistic(), firsts.first()) {
            (_, None) => rows(&x, stepping(0, 0, 1))?.evaluate()?,
            (
                Some((
                    statistic @ (Statistic::Sum | Statistic::Product | Statistic::Min | Statistic::Max),
                    false,
                )),
                Some(&first),
            ) if firsts.is_sorted_by(|a, b| a < b) && dtype == dtype.real() => {
                let later =
                    transfer::to_device(&*starts.view().slice(&stepping(1, firsts.len(), 1))?, x.device())?;
                let places = create::numbers(op, x.device(), &[len])?;
                let used = stepping(first as usize, len, 1);
                let numbers = lookup::searchsorted(&later, None, &*places.view().slice(&used)?, true)?;
                elementwise::into_dtype(
                    groups::segment(statistic, &*x.view().slice(&used)?, &numbers, Some(firsts.len()))?,
                    dtype,
                )?
            }
            _ => {
                let over = Over { axes: AxisSet::resolve(op, [0], x.shape())?, keep: true };
                let ends = firsts[1..].iter().map(|&next| next as usize).chain([len]);
                let parts = firsts.iter().zip(ends).map(|(&first, end)| {
                    let part = x.view().slice(&stepping(first as usize, end.max(first as usize + 1), 1))?;
                    let qualifiers = Qualifiers { dtype: Some(dtype), ..Qualifiers::default() };
                    if part.shape()[0] == 1 {
                        Ok(part)
                    } else {
                        Ok(self.reduce(part.into(), over, qualifiers)?.into_view())
                    }
                });
                manipulate::concat(op, &parts.collect::<Result<Vec<_>>>()?, 0, dtype)?
            }
        };
        result.move_axes(&[0], &[axis as i128])
    }

    /// Replaces each chosen element with the function of it and of `values`, as often as it is chosen and in that order.
    pub fn apply_at(
        &self,
        mut target: Target<'_>,
        key: &[Subscript<'_>],
        values: Option<&DynRef>,
    ) -> Result<()> {
        let (op, shape) = (self.name, PerAxis::from(target.shape()));
        let chosen = subscripts::get(&*create::numbers(op, target.device(), &shape)?, key)?;
        let flat = |values: &DynRef| {
            elementwise::to_order(&*values.view().broadcast_to(chosen.shape())?, Order::C)?
                .reshape(&[chosen.layout().len()])
        };
        let values = values.map(flat).transpose()?;
        for (i, place) in transfer::to_vec::<i64>(&chosen)?.into_iter().enumerate() {
            let index: PerAxis<_> =
                unravel(place as usize, &shape).into_iter().map(|i| Index::At(i as i128)).collect();
            let mut element = target.view_mut().slice(&index)?;
            let (dtype, element) = (element.dtype(), element.target());
            let result = match &values {
                Some(values) => self.first.apply(&[element.formula(), rows(values, at(i))?])?,
                None => self.first.apply(&[element.formula()])?,
            };
            result.cast(dtype)?.store(op, element)?;
        }
        Ok(())
    }
}
