//! An order of the columns that keeps the Cholesky factor of `a^H a` sparse.
//!
//! That factor is the `r` of QR, and it bounds the factors of LU whichever rows become pivots.

use faer::dyn_stack::{MemStack, StackReq};
use faer::perm::PermRef;
use faer::sparse::linalg::cholesky::simplicial::EliminationTreeRef;
use faer::sparse::linalg::{colamd, qr};
use ndium_host::shortage::filled;

use crate::Result;
use crate::matrix::Matrix;
use crate::memory::{expect_room, workspace};

/// A permutation, and its inverse.
pub struct Order {
    /// What is at each position.
    pub items: Vec<usize>,
    /// The position of each item.
    pub positions: Vec<usize>,
}

impl Order {
    /// Room for faer to fill.
    pub fn blank(len: usize) -> Result<Order> {
        Ok(Order { items: filled(len, 0)?, positions: filled(len, 0)? })
    }

    pub fn for_faer(&self) -> PermRef<'_, usize> {
        PermRef::new_checked(&self.items, &self.positions, self.items.len())
    }
}

/// What is known of the factor, with the columns in order.
pub struct Analysis<'a> {
    pub tree: EliminationTreeRef<'a, usize>,
    /// The number of entries in each of its rows.
    pub counts: Vec<usize>,
    /// The first column in each row of `a`.
    pub leads: Vec<usize>,
}

/// The most entries that a row or column can have without being *dense*, if `lines` of them share `entries`.
/// Ordering takes time in the square of a line's length, so it leaves those out.
pub fn dense_limit(entries: usize, lines: usize, len: usize) -> usize {
    10 * len.isqrt().max(entries.div_ceil(lines))
}

/// Orders the columns of `a`, and hands the analysis to `finish`, with `room` to work in.
pub fn analyse<R>(
    a: &Matrix<()>,
    room: StackReq,
    finish: impl FnOnce(&Order, Analysis<'_>, &mut MemStack) -> Result<R>,
) -> Result<(Order, R)> {
    let ([m, n], entries, pattern) = (a.shape, a.rows.len(), a.pattern());
    let mut memory = workspace(StackReq::any_of(&[
        colamd::order_scratch::<usize>(m, n, entries),
        qr::col_etree_scratch::<usize>(m, n),
        qr::postorder_scratch::<usize>(n),
        qr::column_counts_aat_scratch::<usize>(n, m),
        room,
    ]))?;
    let stack = MemStack::new(&mut memory);
    // faer takes these as fractions of `n`, although its documentation says multiples of the root.
    let [dense_row, dense_col] = [m, n].map(|lines| dense_limit(entries, lines, n) as f64 / n as f64);
    let mut order = Order::blank(n)?;
    let control = colamd::Control { dense_row, dense_col, aggressive: true };
    // It makes two lists of its own, and aborts if it cannot.
    expect_room::<usize>(2 * n)?;
    colamd::order(&mut order.items, &mut order.positions, pattern, control, stack)?;

    let (mut parents, mut postorder, mut counts, mut leads) =
        (filled(n, 0)?, filled(n, 0)?, filled(n, 0)?, filled(m, 0)?);
    let columns = Some(order.for_faer());
    let tree = qr::col_etree(pattern, columns, &mut parents, stack);
    qr::postorder(&mut postorder, tree, stack);
    qr::column_counts_ata(
        &mut counts,
        &mut leads,
        a.transposed()?.pattern(),
        columns,
        tree,
        &postorder,
        stack,
    );
    let result = finish(&order, Analysis { tree, counts, leads }, stack)?;
    Ok((order, result))
}
