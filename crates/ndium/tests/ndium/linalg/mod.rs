//! Dense linear algebra.

mod batches;
mod decompositions;
mod doubts;
mod functions;
mod least_squares;
mod matrices;
mod norms;
mod refusals;
mod small;
