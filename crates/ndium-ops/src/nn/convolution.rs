//! Convolution: its fused primitive, or else matrix products over a block of positions at a time.
//!
//! A block's patches are copied into columns and multiplied by the filters. The device says how large a block should be,
//! so working memory is bounded, however large the images are.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use ndium_core::layout::{Index, MAX_RANK, PerAxis};
use ndium_core::primitive::{Fused, Sweep};
use ndium_core::{Error, Layout, Op, Order, Primitive, Result, Scalar};
use ndium_host::threads;
use ndium_host::tuning::composed::FEWEST_POSITIONS;
use ndium_runtime::{Blank, offer, opaque};

use super::window::{Window, patches_at};
use crate::transfer::contiguous;
use crate::{DynArray, DynRef, DynView, Formula, blas, create, expect};

const OP: &str = "conv";

/// The cross-correlation of images with `filters` of `[outputs, channels / groups, size..]`, plus `bias`.
pub fn conv(
    x: &DynRef,
    filters: &DynRef,
    bias: Option<&DynRef>,
    groups: usize,
    window: &Window,
) -> Result<DynArray> {
    [Some(filters), bias].into_iter().flatten().try_for_each(|other| x.expect_alike(OP, other))?;
    let refuse = |problem: String| Err(Error::shape(OP, problem, &[x.shape(), filters.shape()]));
    let (&[batch, channels, _, ..], &[outputs, each, ref size @ ..]) = (x.shape(), filters.shape()) else {
        return refuse(
            "the images must be [batch, channels, extents..] and the filters [outputs, channels, size..]"
                .into(),
        );
    };
    expect::number(OP, x.dtype())?;
    if x.layout().rank() != filters.layout().rank() {
        return refuse("the images and the filters differ in their number of axes".into());
    } else if groups == 0 || outputs % groups != 0 {
        return refuse(format!("{outputs} filters cannot be put in {groups} equal groups"));
    } else if each.checked_mul(groups) != Some(channels) {
        return refuse(format!(
            "the images have {channels} channels, but the filters take {each} in each of {groups} groups"
        ));
    } else if let Some(bias) = bias.filter(|bias| bias.shape() != [outputs]) {
        return Err(Error::shape(
            OP,
            "the bias must have one element for each filter",
            &[filters.shape(), bias.shape()],
        ));
    }
    let sweeps = window.resolve(OP, x.shape(), size, false)?;
    let shape: PerAxis<_> =
        [batch, outputs].into_iter().chain(sweeps.iter().map(|sweep| sweep.count)).collect();
    let layout = Layout::dense(OP, &shape, Order::C)?;
    if layout.is_empty() {
        return create::zeros(OP, x.device(), &shape, x.dtype());
    }
    let convolution = Convolution {
        x,
        filters: contiguous(filters)?.reshape(&[
            groups,
            outputs / groups,
            filters.layout().len() / outputs,
        ])?,
        bias: bias
            .map(|bias| contiguous(bias)?.reshape(&[&[outputs], &[1; MAX_RANK][..size.len()]].concat()))
            .transpose()?,
        sweeps,
    };
    let inputs: PerAxis<_> =
        [x, &convolution.filters].into_iter().chain(convolution.bias.as_deref()).collect();
    if !x.layout().is_empty()
        && let Some(results) = offer(OP, Primitive::Fused(Fused::Convolution(&convolution.sweeps)), &inputs)?
    {
        return Ok(results);
    }
    let column_bytes = convolution.filters.shape()[2].max(1) * groups * x.dtype().size();
    let most = (x.device().block_bytes() / column_bytes).max(FEWEST_POSITIONS);
    let run =
        || DynArray::build(x.device(), x.dtype(), layout, |output| convolution.run(blocks(output, most)?));
    opaque(
        OP,
        x.device(),
        &[Some(x), Some(filters), bias].into_iter().flatten().collect::<PerAxis<_>>(),
        run,
        Some(|output| output),
    )
}

/// A part of the output, with its range of images and then of positions along each axis.
type Block<'a> = (PerAxis<Range<usize>>, Blank<'a>);

/// Blocks of at `most` so many positions, which are whole along the later axes and one thick along the earlier ones.
fn blocks(output: Blank<'_>, mut most: usize) -> Result<Vec<Block<'_>>> {
    let (shape, mut blocks) = (PerAxis::from(output.shape()), vec![(PerAxis::new(), output)]);
    for (axis, &extent) in shape.iter().enumerate().rev().filter(|&(axis, _)| axis != 1) {
        let pieces = extent.div_ceil(most);
        let edge = |piece: usize| piece * (extent / pieces) + piece.min(extent % pieces);
        for (ranges, mut rest) in std::mem::take(&mut blocks) {
            for range in (0..pieces).map(|piece| edge(piece)..edge(piece + 1)) {
                let piece;
                (piece, rest) = rest.split_at(axis, range.len())?;
                blocks.push(([range].into_iter().chain(ranges.iter().cloned()).collect(), piece));
            }
        }
        most = (most / extent).max(1);
    }
    // Neighbours in the list should read neighbouring patches.
    blocks.sort_by(|a, b| a.0.iter().map(|range| range.start).cmp(b.0.iter().map(|range| range.start)));
    Ok(blocks)
}

struct Convolution<'a> {
    x: &'a DynRef,
    /// `[groups, filters, terms]`.
    filters: DynView<'a>,
    bias: Option<DynView<'a>>,
    sweeps: PerAxis<Sweep>,
}

impl Convolution<'_> {
    /// Computes the blocks, on several threads if the device allows.
    fn run(&self, blocks: Vec<Block<'_>>) -> Result<()> {
        let (blocks, failure): (Vec<_>, _) =
            (blocks.into_iter().map(|block| Mutex::new(Some(block))).collect(), OnceLock::new());
        let task = |index: usize| {
            let block = blocks[index].lock().unwrap_or_else(PoisonError::into_inner).take();
            if let Some(Err(error)) =
                block.filter(|_| failure.get().is_none()).map(|block| self.compute(block))
            {
                failure.get_or_init(|| error.during(OP));
            }
        };
        if self.x.device().is_synchronous() {
            threads::for_each(blocks.len(), &task)
        } else {
            (0..blocks.len()).for_each(task)
        }
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn compute(&self, (block, output): Block<'_>) -> Result<()> {
        let images = self.x.view().slice(&[Index::between(block[0].start, block[0].end)])?;
        let patches = patches_at(&images, &self.sweeps, &block[1..], Scalar::zero(self.x.dtype()))?;
        // The channels and the window go down a column, and the images and the positions across.
        let rank = self.sweeps.len() as i128;
        let order: PerAxis<_> =
            [1].into_iter().chain(2 + rank..2 + 2 * rank).chain([0]).chain(2..2 + rank).collect();
        let (groups, terms, positions) =
            (self.filters.shape()[0], self.filters.shape()[2], block.iter().map(Range::len).product());
        let columns = patches.permute(&order)?.reshape(&[groups, terms, positions])?;
        let sums = blas::product(&self.filters, &columns)?;

        let shape: PerAxis<_> = [output.shape()[1]].into_iter().chain(block.iter().map(Range::len)).collect();
        let mut results = Formula::from(sums.reshape(&shape)?.swap_axes(0, 1)?);
        if let Some(bias) = &self.bias {
            results = results.binary(Op::Add, bias.view())?;
        }
        output.store(OP, results).map(drop)
    }
}
