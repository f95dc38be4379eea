//! Giving the same elements, in logical C order, another shape.

use super::{Layout, Order, PerAxis, check_shape};
use crate::{Error, Result};

/// Stands for the one extent of a reshape that follows from the others.
pub const INFER: usize = usize::MAX;

impl Layout {
    /// `shape` with [`INFER`] filled in, or an error if it cannot hold exactly these elements.
    pub fn infer_shape(&self, op: &'static str, shape: &[usize]) -> Result<PerAxis<usize>> {
        let refuse = |reason: &str| {
            let asked = format!("{shape:?}").replace(&INFER.to_string(), "INFER");
            Error::shape(
                op,
                format!("cannot give {} elements the shape {asked}{reason}", self.len()),
                &[self.shape()],
            )
        };
        let mut full: PerAxis<_> =
            shape.iter().map(|&extent| if extent == INFER { 1 } else { extent }).collect();
        check_shape(op, &full)?;
        let known: usize = full.iter().product();
        let mut unknown = (0..shape.len()).filter(|&axis| shape[axis] == INFER);
        match (unknown.next(), unknown.next()) {
            (None, _) if known == self.len() => {}
            (Some(_), Some(_)) => return Err(refuse(": only one extent can be inferred")),
            (Some(axis), None) if known != 0 && self.len().is_multiple_of(known) => {
                full[axis] = self.len() / known
            }
            _ => return Err(refuse("")),
        }
        Ok(full)
    }

    /// The layout with a shape from [`Layout::infer_shape`], or `None` if that takes a copy.
    pub fn reshape(&self, shape: &[usize]) -> Option<Layout> {
        assert_eq!(shape.iter().product::<usize>(), self.len(), "a reshape keeps the number of elements");
        if self.is_contiguous(Order::C) {
            return Some(Layout::nested(shape, (0..shape.len()).rev()));
        }
        // From the fastest axis up, `run` is a stretch of evenly spaced elements that no new axis has
        // taken yet. It grows by old axes that continue it, until the next new axis divides it.
        let mut old = self.axes().rev().filter(|&(extent, _)| extent != 1);
        let (mut run, mut spacing) = (1, 1);
        let mut axes = PerAxis::new();
        for &extent in shape.iter().rev() {
            while run % extent != 0 {
                let (more, stride) = old.next()?;
                if run == 1 {
                    spacing = stride;
                } else if stride != spacing * run as isize {
                    return None;
                }
                run *= more;
            }
            axes.push((extent, spacing));
            (run, spacing) = (run / extent, spacing * extent as isize);
        }
        axes.reverse();
        Some(Layout::from_axes(&axes))
    }
}
