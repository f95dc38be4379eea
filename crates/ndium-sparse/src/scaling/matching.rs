//! The assignment problem, by shortest augmenting paths. Olschowka and Neumaier showed that its prices scale a matrix.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ndium_host::shortage::{self, OutOfMemory, collected, filled, reserve};

use crate::matrix::Matrix;
use crate::{Fault, Result};

/// Columns matched to rows. No entry costs less than the prices of its row and column, and a matched one costs
/// just that. The difference is its *slack*.
struct Assignment<'a> {
    costs: &'a Matrix<f64>,
    row_prices: Vec<f64>,
    column_prices: Vec<f64>,
    column_of: Vec<Option<usize>>,
    row_of: Vec<Option<usize>>,
    /// For each row that the present search has reached: the least slack on the way, and the column before it.
    paths: Vec<(f64, usize)>,
}

const UNREACHED: (f64, usize) = (f64::INFINITY, 0);

impl Assignment<'_> {
    /// Matches one more column, along the path of least slack to a free row, which Dijkstra's method finds.
    fn extend(&mut self, first: usize) -> Result<()> {
        let (mut queue, mut reached, mut passed) = (BinaryHeap::new(), Vec::new(), Vec::new());
        let (mut column, mut distance) = (first, 0.0);
        let free = loop {
            let entries = self.costs.starts[column + 1] - self.costs.starts[column];
            reserve(&mut passed, 1)?;
            reserve(&mut reached, entries)?;
            shortage::retrying(|| queue.try_reserve(entries))
                .map_err(|_| OutOfMemory::of::<(u64, usize, usize)>(queue.len() + entries))?;
            passed.push((column, distance));
            for (row, cost) in self.costs.column(column) {
                let further = distance + (cost - self.row_prices[row] - self.column_prices[column]).max(0.0);
                if further < self.paths[row].0 {
                    self.paths[row] = (further, column);
                    reached.push(row);
                    // Distances have the order of their bits. Of rows equally far, a free one ends the search.
                    queue.push(Reverse((further.to_bits(), self.column_of[row].is_some(), row)));
                }
            }
            let nearest = loop {
                let Reverse((bits, _, row)) = queue.pop().ok_or(Fault::SINGULAR)?;
                if bits == self.paths[row].0.to_bits() {
                    break row;
                }
            };
            distance = self.paths[nearest].0;
            match self.column_of[nearest] {
                Some(next) => column = next,
                None => break nearest,
            }
        };
        // These prices take all the slack out of the path, and make none negative.
        for (column, nearer) in passed {
            self.column_prices[column] += distance - nearer;
            if let Some(row) = self.row_of[column] {
                self.row_prices[row] -= distance - nearer;
            }
        }
        let mut next = Some(free);
        while let Some(row) = next {
            let column = self.paths[row].1;
            self.column_of[row] = Some(column);
            next = self.row_of[column].replace(row);
        }
        reached.into_iter().for_each(|row| self.paths[row] = UNREACHED);
        Ok(())
    }
}

/// The numbers below `n`, each far from those before it. In their own order, each column of a banded matrix might
/// search back through all the earlier ones.
fn spread_out(n: usize) -> impl Iterator<Item = usize> {
    let count = n.next_power_of_two();
    (0..count)
        .map(move |k| k.reverse_bits().unbounded_shr(usize::BITS - count.ilog2()))
        .filter(move |&k| k < n)
}

/// The prices of rows and of columns in the cheapest matching. A matrix that has none is singular, whatever its values.
pub fn prices(costs: &Matrix<f64>) -> Result<[Vec<f64>; 2]> {
    let n = costs.shape[0];
    let cheapest = |j| costs.column(j).fold(f64::INFINITY, |least, (_, cost)| least.min(cost));
    let column_prices = collected((0..n).map(cheapest))?;
    let mut row_prices = filled(n, f64::INFINITY)?;
    for (j, price) in column_prices.iter().enumerate() {
        costs.column(j).for_each(|(i, cost)| row_prices[i] = row_prices[i].min(cost - price));
    }
    let (column_of, row_of, paths) = (filled(n, None)?, filled(n, None)?, filled(n, UNREACHED)?);
    let mut assignment = Assignment { costs, row_prices, column_prices, column_of, row_of, paths };
    spread_out(n).try_for_each(|column| assignment.extend(column))?;
    Ok([assignment.row_prices, assignment.column_prices])
}
