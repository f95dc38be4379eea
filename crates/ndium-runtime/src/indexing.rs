//! The elements that arrays of indices choose.

use ndium_core::layout::{PerAxis, broadcast_shapes, broadcasts_to};
use ndium_core::primitive::{Indexing, Rule};
use ndium_core::{
    DType, Error, Kind, Layout, Op, Operand, Order, Primitive, Reduction, Report, Result, Scalar,
};

use crate::{DynArray, DynRef, DynView, Formula, Several, Target, dispatch, elementwise, store};

/// Elements of an array, each of which lies `index * stride` beyond its place in `starts`.
///
/// Every index that is given and is below `extent` leads to an element of that array.
pub struct Chosen<'a> {
    op: &'static str,
    /// The array. It is not borrowed, so that it can be written.
    array: Operand,
    starts: Operand,
    indices: DynView<'a>,
    /// Where the index for each element is.
    each_index: Layout,
    rule: Rule,
}

impl<'a> Chosen<'a> {
    /// `axes` has each axis of the result: its extent, its stride in `x`, and its stride in `indices`.
    fn new(
        op: &'static str,
        x: &DynRef,
        indices: DynView<'a>,
        axes: PerAxis<(usize, [isize; 2])>,
        (extent, stride): (usize, isize),
    ) -> Result<Chosen<'a>> {
        x.device().expect(op, indices.device())?;
        let (shape, strides): (PerAxis<_>, PerAxis<_>) = axes.into_iter().unzip();
        let layout = |of: usize| {
            Layout::strided(op, &shape, &strides.iter().map(|pair| pair[of]).collect::<PerAxis<_>>())
        };
        let (array, wraps) = (x.operand().clone(), indices.dtype().kind() == Kind::Signed);
        let rule = Rule {
            extent,
            stride: stride.wrapping_mul(x.dtype().size() as isize),
            wraps,
            is_unordered: true,
        };
        Ok(Chosen {
            op,
            starts: Operand { layout: layout(0)?, ..array },
            array,
            indices,
            each_index: layout(1)?,
            rule,
        })
    }

    /// Positions along `axis`, whose place the axes of `indices` take.
    pub fn along(op: &'static str, x: &DynRef, indices: &'a DynRef, axis: usize) -> Result<Chosen<'a>> {
        let indices = widened(op, indices)?;
        let own = || x.layout().axes().map(|(extent, stride)| (extent, [stride, 0]));
        let chosen = indices.layout().axes().map(|(extent, stride)| (extent, [0, stride]));
        let axes: PerAxis<_> = own().take(axis).chain(chosen).chain(own().skip(axis + 1)).collect();
        Chosen::new(op, x, indices, axes, (x.shape()[axis], x.layout().strides()[axis]))
    }

    /// Positions along `axis`, chosen anew for each position along the others, which broadcast.
    pub fn by_lane(op: &'static str, x: &DynRef, indices: &'a DynRef, axis: usize) -> Result<Chosen<'a>> {
        let (indices, rank) = (widened(op, indices)?, x.layout().rank());
        let mut lanes = PerAxis::from(x.shape());
        lanes[axis] = 1;
        let shape = broadcast_shapes(op, &[&lanes, indices.shape()]).ok();
        let Some(shape) = shape.filter(|_| indices.layout().rank() == rank) else {
            let problem = format!("the indices must have as many axes, and broadcast along all but {axis}");
            return Err(Error::shape(op, problem, &[x.shape(), indices.shape()]));
        };
        let strides = |i| {
            let own = if i == axis { 0 } else { x.layout().broadcast_stride(i, rank) };
            (shape[i], [own, indices.layout().broadcast_stride(i, rank)])
        };
        let axes: PerAxis<_> = (0..rank).map(strides).collect();
        Chosen::new(op, x, indices, axes, (x.shape()[axis], x.layout().strides()[axis]))
    }

    /// The elements at `positions`: some different axes, each with indices along it. Those broadcast together, and their axes
    /// stand at `place` among the others. An index out of range is reported as -1.
    pub fn at(
        op: &'static str,
        x: &DynRef,
        positions: &[(usize, &DynRef)],
        place: usize,
    ) -> Result<Chosen<'a>> {
        let is_indexed = |axis: usize| positions.iter().filter(|position| position.0 == axis).count();
        assert!(positions.iter().all(|position| is_indexed(position.0) == 1), "the axes differ");
        let offsets = offsets(op, x, positions)?.into_view();
        let (shape, strides): (PerAxis<_>, PerAxis<_>) =
            positions.iter().map(|&(axis, _)| (x.shape()[axis], x.layout().strides()[axis])).unzip();
        let (below, span) = Layout::strided(op, &shape, &strides)?.reach();
        let others = x.layout().axes().enumerate().filter(|&(axis, _)| is_indexed(axis) == 0);
        let mut axes: PerAxis<_> = others.map(|(_, (extent, stride))| (extent, [stride, 0])).collect();
        axes.insert_many(place, offsets.layout().axes().map(|(extent, stride)| (extent, [0, stride])));
        let mut chosen = Chosen::new(op, x, offsets, axes, (span, 1))?;
        (chosen.starts.address, chosen.rule.wraps) =
            (x.address().offset(-((below * x.dtype().size()) as isize)), false);
        Ok(chosen)
    }

    /// Shows `run` the indexing and its two operands, once it is sure that `x` is the array.
    fn with_operands<R>(
        &self,
        x: &DynRef,
        is_unordered: bool,
        run: impl FnOnce(Indexing, &DynRef, &DynRef) -> R,
    ) -> R {
        let indices = Operand { layout: self.each_index.clone(), ..*self.indices.operand() };
        // SAFETY: the first is only compared. The indices stay within their array, and each that is valid leads to an
        // element of `x`, which is borrowed. No element of the starts is used but by way of an index.
        unsafe {
            assert!(x.is(DynRef::of(&self.array)), "the elements were chosen from this array");
            run(
                Indexing::new(Rule { is_unordered, ..self.rule }),
                DynRef::of(&self.starts),
                DynRef::of(&indices),
            )
        }
    }

    /// A copy of the elements, which are of `x`, or an index that is out of range.
    pub fn gather(&self, x: &DynRef) -> Result<Result<DynArray, i128>> {
        let made = self.with_operands(x, true, |indexing, starts, indices| {
            dispatch(self.op, Primitive::Gather(indexing), &[starts, indices], Several)
        })?;
        Ok(match made {
            (_, Report::OutOfRange(index)) => Err(self.as_given(index)),
            ([Some(empty)], _) if empty.layout().is_empty() => self.outside()?.map_or(Ok(empty), Err),
            ([copy], _) => Ok(copy.expect("a gather makes an array")),
        })
    }

    /// Overwrites the elements, which are of `target`. If an index is out of range, it returns one, and writes nothing.
    ///
    /// `distinct` says that the indices are known to differ and to be in range, which spares a search and frees the order.
    pub fn scatter(&self, target: Target<'_>, values: &DynRef, distinct: bool) -> Result<Option<i128>> {
        target.expect_alike(self.op, values)?;
        if !broadcasts_to(values.shape(), self.starts.shape()) {
            let problem = "the values do not broadcast to the shape of the chosen elements";
            return Err(Error::shape("put", problem, &[values.shape(), self.starts.shape()]));
        }
        if !distinct && let Some(index) = self.outside()? {
            return Ok(Some(index));
        }
        let report = self.with_operands(&target, distinct, |indexing, starts, indices| {
            // SAFETY: the chosen elements are the target's, and a scatter allows for any that coincide.
            store(self.op, Primitive::Scatter(indexing), &[values, indices], unsafe {
                Target::aliased(starts)
            })
        })?;
        Ok(if let Report::OutOfRange(index) = report { Some(self.as_given(index)) } else { None })
    }

    fn as_given(&self, index: i64) -> i128 {
        if self.indices.dtype() == DType::U64 { (index as u64).into() } else { index.into() }
    }

    fn outside(&self) -> Result<Option<i128>> {
        let Rule { extent, wraps, .. } = self.rule;
        out_of_range(&self.indices, if wraps { -(extent as i128) } else { 0 }, extent)
    }
}

/// How far each chosen element lies above the lowest that could be, or -1 if an index is out of range.
fn offsets(op: &'static str, x: &DynRef, positions: &[(usize, &DynRef)]) -> Result<DynArray> {
    let number = |value: isize| Scalar::new(value as i64);
    let mut sum = Formula::from(elementwise::full(op, x.device(), &[], Order::C, number(0))?);
    for &(axis, indices) in positions {
        let (extent, stride) = (x.shape()[axis] as isize, x.layout().strides()[axis]);
        let mut index = indices.lazy().cast(DType::I64)?;
        if indices.dtype() == DType::I64 {
            let from_end = index.clone().binary(Op::Add, number(extent))?;
            index = index.clone().binary(Op::Less, number(0))?.select(from_end, index)?;
        }
        let inside = index.clone().cast(DType::U64)?.binary(Op::Less, Scalar::new(extent as u64))?;
        let valid = inside.binary(Op::And, sum.clone().binary(Op::GreaterEqual, number(0))?)?;
        let lowest = number((extent - 1).max(0) * stride.min(0));
        let distance = index.binary(Op::Multiply, number(stride))?.binary(Op::Subtract, lowest)?;
        sum = valid.select(sum.binary(Op::Add, distance)?, number(-1))?;
    }
    sum.evaluate()
}

/// One of the 64-bit `indices` that is not in `first..end`, if there is any.
pub fn out_of_range(indices: &DynRef, first: i128, end: usize) -> Result<Option<i128>> {
    if indices.layout().is_empty() {
        return Ok(None);
    }
    // Counted from the first, and without a sign, those below it are above all the others. So one pass clears them all,
    // and one wait.
    if !indices.device().is_synchronous() {
        let first = if indices.dtype() == DType::U64 { first.max(0) } else { first };
        let counted = indices.lazy().cast(DType::U64)?.binary(Op::Subtract, Scalar::new(first as u64))?;
        if i128::from(counted.reduce_whole("index", Reduction::Max, DType::U64)?.get::<u64>())
            < end as i128 - first
        {
            return Ok(None);
        }
    }
    for reduction in [Reduction::Min, Reduction::Max] {
        let extreme = indices.lazy().reduce_whole("index", reduction, indices.dtype())?;
        let index = match extreme.dtype() {
            DType::U64 => extreme.get::<u64>().into(),
            _ => extreme.get::<i64>().into(),
        };
        if !(first..end as i128).contains(&index) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Integers as 64-bit ones.
pub fn widened<'a>(op: &'static str, indices: &'a DynRef) -> Result<DynView<'a>> {
    match indices.dtype() {
        DType::I64 | DType::U64 => Ok(indices.view()),
        dtype if dtype.is_integer() => Ok(elementwise::cast(indices, DType::I64)?.into_view()),
        dtype => Err(Error::wrong_type(op, DType::I64, dtype)),
    }
}
