//! Discrete Fourier transforms over any axes, and what goes with them.

use ndium_core::layout::{AxisSet, Index, PerAxis, resolve_axis};
use ndium_core::primitive::{Direction, Fused, GridTransform, Transform};
use ndium_core::{DType, Device, Error, Layout, Op, Order, Primitive, Result};
use ndium_runtime::{evaluate, offer, store};

use crate::{DynArray, DynRef, Formula, create, elementwise, expect};

/// Which way of a transform is divided by its length `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by `sqrt(n)`, which makes a complex transform unitary.
    Ortho,
    /// The forward one.
    Forward,
}

/// A transform, named as in NumPy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The spectrum.
    Fft,
    /// The inverse of `Fft`.
    Ifft,
    /// The first half of the spectrum of a real signal.
    Rfft,
    /// The inverse of `Rfft`.
    Irfft,
    /// The real spectrum of a signal with Hermitian symmetry, from its first half.
    Hfft,
    /// The inverse of `Hfft`.
    Ihfft,
}

impl Kind {
    /// The name in messages.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Fft => "fft",
            Kind::Ifft => "ifft",
            Kind::Rfft => "rfft",
            Kind::Irfft => "irfft",
            Kind::Hfft => "hfft",
            Kind::Ihfft => "ihfft",
        }
    }

    /// What is done along the last listed axis, and along the others. A Hermitian transform is the
    /// opposite real one, with its complex side conjugated.
    fn directions(self) -> [Direction; 2] {
        match self {
            Kind::Fft => [Direction::Forward; 2],
            Kind::Ifft => [Direction::Inverse; 2],
            Kind::Rfft | Kind::Ihfft => [Direction::FromReal, Direction::Forward],
            Kind::Irfft | Kind::Hfft => [Direction::ToReal, Direction::Inverse],
        }
    }

    fn scale(self, norm: Norm, len: usize) -> f64 {
        match (norm, matches!(self, Kind::Ifft | Kind::Irfft | Kind::Ihfft)) {
            (Norm::Ortho, _) => (len as f64).sqrt().recip(),
            (Norm::Backward, true) | (Norm::Forward, false) => (len as f64).recip(),
            _ => 1.0,
        }
    }
}

/// The transforms along one axis.
#[derive(Clone, Copy)]
struct Pass {
    axis: usize,
    transform: Transform,
}

/// The transform of `x` over `axes`, in C order.
///
/// `lengths` has one entry for each axis: the length of the transform, to which the input is cut or padded
/// with zeros, or `None` for the input's own. A real or Hermitian transform halves the last listed axis,
/// and if that is the input's side, its own length is even. Real input to a complex transform, and half
/// precision, are widened.
pub fn transform(
    kind: Kind,
    x: &DynRef,
    axes: &[i128],
    lengths: Option<&[Option<usize>]>,
    norm: Norm,
) -> Result<DynArray> {
    let op = kind.name();
    let takes_real = kind.directions()[0] == Direction::FromReal;
    if !x.dtype().is_field() || (takes_real && x.dtype() != x.dtype().real()) {
        return Err(Error::unsupported_type(op, x.dtype()));
    }
    let dtype = if takes_real { x.dtype().working() } else { x.dtype().complex() };
    let passes = plan(kind, x.shape(), axes, lengths, norm)?;
    let mut shape = PerAxis::from(x.shape());
    passes.iter().for_each(|pass| shape[pass.axis] = pass.transform.direction.extents(pass.transform.len)[0]);

    let kept: PerAxis<_> =
        shape.iter().zip(x.shape()).map(|(&wanted, &own)| Index::between(0, wanted.min(own))).collect();
    let cut = x.view().slice(&kept)?;
    // The array so far, once it is no longer the caller's.
    let mut own = None;
    if cut.shape() != &shape[..] || dtype != x.dtype() || kind == Kind::Hfft || passes.is_empty() {
        let values = Formula::from(cut.clone()).cast(dtype)?;
        let values = if kind == Kind::Hfft { values.unary(Op::Conj)? } else { values };
        own = Some(if cut.shape() == &shape[..] {
            DynArray::build(x.device(), dtype, Layout::dense(op, &shape, Order::C)?, |all| {
                all.store(op, values).map(drop)
            })?
        } else {
            let mut padded = create::zeros(op, x.device(), &shape, dtype)?;
            values.store(op, padded.view_mut().slice(&kept)?.target())?;
            padded
        });
    }
    let mut remaining = &passes[..];
    while let [Pass { axis, transform }, ref rest @ ..] = *remaining {
        if let Some((count, grid)) = joined(remaining)
            && let Some(output) =
                offer(op, Primitive::Fused(Fused::Fourier(grid)), &[own.as_deref().unwrap_or(&cut)])?
        {
            (shape, remaining) = (output.shape().into(), &remaining[count..]);
            own = Some(output);
            continue;
        }
        remaining = rest;
        let lines = [shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product()];
        shape[axis] = transform.direction.extents(transform.len)[1];
        match &mut own {
            Some(array) if matches!(transform.direction, Direction::Forward | Direction::Inverse) => {
                store(op, Primitive::Fourier(transform), &[], array.view_mut().reshape(&lines)?.target())?;
            }
            _ => {
                let input = own.as_deref().unwrap_or(&cut).view().reshape(&lines)?;
                let output = evaluate(op, Primitive::Fourier(transform), &[&input])?.reshape(&shape)?;
                drop(input);
                own = Some(output);
            }
        }
    }
    let result = own.expect("without a pass, the input was copied");
    if kind == Kind::Ihfft { elementwise::unary_reusing(Op::Conj, result) } else { Ok(result) }
}

/// As many of the first `passes` as make one transform over adjacent axes, and that transform.
fn joined(passes: &[Pass]) -> Option<(usize, GridTransform)> {
    (2..=passes.len().min(GridTransform::MOST_AXES)).rev().find_map(|count| {
        let passes = &passes[..count];
        let (first, last) =
            (passes.iter().map(|pass| pass.axis).min()?, passes.iter().max_by_key(|pass| pass.axis)?);
        let suits = |&Pass { axis, transform }: &Pass| {
            transform.len > 1
                && (axis == last.axis
                    || matches!(transform.direction, Direction::Forward | Direction::Inverse))
        };
        (last.axis - first + 1 == count && passes.iter().all(suits)).then(|| {
            let scale = passes.iter().map(|pass| pass.transform.scale).product();
            (
                count,
                GridTransform { along_last: Transform { scale, ..last.transform }, axes: [first, last.axis] },
            )
        })
    })
}

/// Checks the axes and lengths, and gives the passes in the order in which they run.
fn plan(
    kind: Kind,
    shape: &[usize],
    axes: &[i128],
    lengths: Option<&[Option<usize>]>,
    norm: Norm,
) -> Result<PerAxis<Pass>> {
    let (op, [last, others]) = (kind.name(), kind.directions());
    AxisSet::resolve(op, axes.iter().copied(), shape)?;
    if let Some(lengths) = lengths.filter(|lengths| lengths.len() != axes.len()) {
        let (axes, lengths) = (axes.len(), lengths.len());
        return Err(Error::argument(
            op,
            format!("expected one length for each of {axes} axes, found {lengths}"),
        ));
    }
    if axes.is_empty() && last != others {
        return Err(Error::shape(op, "there is no axis to transform", &[shape]));
    }
    let mut passes = PerAxis::new();
    for (i, &axis) in axes.iter().enumerate() {
        let (axis, direction) =
            (resolve_axis(op, axis, shape)?, if i + 1 == axes.len() { last } else { others });
        let own =
            if direction == Direction::ToReal { 2 * shape[axis].saturating_sub(1) } else { shape[axis] };
        let len = lengths.and_then(|lengths| lengths[i]).unwrap_or(own);
        if len == 0 {
            return Err(Error::shape(
                op,
                format!("the transform along axis {axis} would have length 0"),
                &[shape],
            ));
        }
        passes.push(Pass { axis, transform: Transform { direction, len, scale: kind.scale(norm, len) } });
    }
    // The real axis comes first from real numbers, and last on the way back.
    if last != Direction::ToReal {
        passes.reverse();
    }
    Ok(passes)
}

/// The frequency of each place in the spectrum of `n` samples that are `spacing` apart, in cycles per unit.
///
/// If `real`, they are those of the half that [`Kind::Rfft`] gives.
pub fn frequencies(device: Device, dtype: DType, n: usize, spacing: f64, real: bool) -> Result<DynArray> {
    let op = if real { "rfftfreq" } else { "fftfreq" };
    expect::float(op, dtype)?;
    if n == 0 {
        return Err(Error::argument(op, "the number of samples must be at least 1"));
    }
    if spacing == 0.0 || !spacing.is_finite() {
        return Err(Error::argument(op, format!("the spacing must be finite and not zero, not {spacing}")));
    }
    let mut cycles = create::ramp(op, device, if real { n / 2 + 1 } else { n })?.cast(DType::F64)?;
    if !real {
        let aliased = cycles.clone().with_constant(Op::Subtract, n as f64)?;
        cycles = cycles.clone().with_constant(Op::Less, n.div_ceil(2) as f64)?.select(cycles, aliased)?;
    }
    cycles.with_constant(Op::Divide, n as f64 * spacing)?.cast(dtype)?.evaluate()
}

/// `x` rolled along `axes` so that the frequency zero is in the middle, or if `inverse`, back.
pub fn shift(x: &DynRef, axes: AxisSet, inverse: bool) -> Result<DynArray> {
    let half = |(axis, &extent): (usize, &usize)| {
        let half = (extent / 2) as i128;
        axes.contains(axis).then_some((axis as i128, if inverse { -half } else { half }))
    };
    crate::manipulate::roll(x, &x.shape().iter().enumerate().filter_map(half).collect::<PerAxis<_>>())
}
