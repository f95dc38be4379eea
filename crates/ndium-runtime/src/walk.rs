//! Walking host arrays row by row, for code that the user supplies.
//!
//! The loops over rows are compiled here, once. Only the loop within a row is generic.

use std::ops::Range;

use ndium_core::layout::{AxisSet, PerAxis, broadcast_shapes, expect_broadcast};
use ndium_core::plan::{Cursor, Plan, Tiling};
use ndium_core::{DType, Layout, Result};
use ndium_cpu::CPU;
use ndium_host::threads;

use crate::{DynArray, DynRef, Target};

/// Corresponding rows of two inputs and an output.
#[derive(Clone, Copy)]
pub struct Row {
    /// Where each starts.
    pub starts: [*mut u8; 3],
    /// The distance between the elements of each, in bytes.
    pub strides: [isize; 3],
    /// The number of elements.
    pub len: usize,
}

/// What is done with each row.
pub enum Visitor<'a> {
    /// It runs on the calling thread.
    Serial(&'a mut dyn FnMut(Row)),
    /// It runs on several threads.
    Parallel(&'a (dyn Fn(Row) + Sync)),
}

/// Visits every element of `target` once, in any order, beside those of `inputs` broadcast to it.
/// An absent input is the target itself.
pub fn update(
    op: &'static str,
    inputs: [Option<&DynRef>; 2],
    target: Target<'_>,
    visitor: Visitor<'_>,
) -> Result<()> {
    let inputs = inputs.map(|input| input.unwrap_or(&target));
    for x in inputs.into_iter().chain([&*target]) {
        x.host_address(op)?;
        expect_broadcast(op, x.shape(), target.shape())?;
    }
    if target.layout().is_empty() {
        return Ok(());
    }
    let (inputs, outputs) = (inputs.map(DynRef::operand), [target.operand()]);
    let plan = Plan::map(&inputs, &outputs);
    let starts = plan.starts(&inputs, &outputs);
    let visit_tiles = |tiling: &Tiling, tiles: Range<usize>, visit: &mut dyn FnMut(Row)| {
        let mut cursor = Cursor::new(&plan, tiling, &starts, tiles.start);
        for _ in tiles {
            for (starts, strides, len) in cursor.rows() {
                visit(Row { starts: starts.map(|start| start.0), strides, len });
            }
            cursor.advance();
        }
    };
    match visitor {
        Visitor::Serial(visit) => {
            let tiling = Tiling::by_rows(&plan, usize::MAX);
            visit_tiles(&tiling, 0..tiling.count(0..plan.axes.len()), visit);
        }
        Visitor::Parallel(visit) => {
            // Nothing is known of the closure's cost, but whoever asks for threads has a slow one.
            let tiling = Tiling::by_rows(&plan, plan.iterations().div_ceil(64 * threads::count()));
            threads::for_each_range(tiling.count(0..plan.axes.len()), 1, &|tiles| {
                visit_tiles(&tiling, tiles, &mut &visit)
            });
        }
    }
    Ok(())
}

/// A new array of `dtype`, whose rows `visitor` fills from those of `inputs`, broadcast together.
///
/// # Safety
/// The visitor writes every output element of each row, or panics.
pub unsafe fn collect(
    op: &'static str,
    inputs: [&DynRef; 2],
    dtype: DType,
    visitor: Visitor<'_>,
) -> Result<DynArray> {
    let shape = broadcast_shapes(op, &inputs.map(DynRef::shape))?;
    let layout = Layout::for_result(&shape, AxisSet::default(), inputs.into_iter().map(DynRef::layout));
    // SAFETY: the caller's condition.
    let mut output = unsafe { DynArray::uninit(CPU, dtype, layout)? };
    update(op, inputs.map(Some), output.target(), visitor)?;
    Ok(output)
}

/// The offsets of a layout's rows, in logical C order. Axes that continue each other make one row.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The number of elements in a row.
    pub len: usize,
    /// The distance between them, in elements.
    pub stride: isize,
    /// The position, extent and stride of each outer axis, innermost first.
    outer: PerAxis<(usize, usize, isize)>,
    offset: isize,
}

impl Rows {
    /// Starts at the row that holds element number `first`, and returns that element's place in it.
    pub fn new(layout: &Layout, first: usize) -> (Rows, usize) {
        let mut axes = PerAxis::<(usize, usize, isize)>::new();
        for (extent, stride) in layout.axes().rev().filter(|&(extent, _)| extent > 1) {
            match axes.last_mut() {
                Some((_, inner, spacing)) if stride == *spacing * *inner as isize => *inner *= extent,
                _ => axes.push((0, extent, stride)),
            }
        }
        let (_, len, stride) = if axes.is_empty() { (0, 1, 1) } else { axes.remove(0) };
        let (mut row, mut offset) = (first / len, 0);
        for (position, extent, stride) in &mut axes {
            (*position, row) = (row % *extent, row / *extent);
            offset += *position as isize * *stride;
        }
        (Rows { len, stride, outer: axes, offset }, first % len)
    }

    /// The offset of the current row, in elements.
    #[inline]
    pub fn offset(&self) -> isize {
        self.offset
    }

    /// The offset of element number `index`, wherever the current row is.
    #[inline]
    pub fn offset_of(&self, mut index: usize) -> isize {
        let (mut offset, mut inner) = (0, (self.len, self.stride));
        for &(_, extent, stride) in &self.outer {
            offset += (index % inner.0) as isize * inner.1;
            (index, inner) = (index / inner.0, (extent, stride));
        }
        offset + index as isize * inner.1
    }

    /// Moves to the next row, or from the last back to the first.
    #[inline]
    pub fn advance(&mut self) {
        for (position, extent, stride) in &mut self.outer {
            *position += 1;
            self.offset += *stride;
            if position < extent {
                return;
            }
            self.offset -= std::mem::take(position) as isize * *stride;
        }
    }
}
