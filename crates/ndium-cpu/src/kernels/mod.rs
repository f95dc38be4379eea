//! The inner loops, compiled once for each element type and SIMD level.

mod apply;
mod by_rows;
mod cast;
mod chunk_order;
mod extended;
pub mod fold;
mod half_precision;
pub mod inline;
mod joined;
mod reducers;
pub mod running;
mod search;
mod spaced;
pub mod strided;
mod table;

pub use apply::{Kernel, STREAM};
pub use by_rows::{ByRows, Table, by_rows};
pub use cast::cast;
use chunk_order::ChunkOrder;
pub use joined::{keep, pair};
pub use reducers::{FEW, fold_lane, folder};
pub use spaced::{Lane, Spaced, spaced};
pub(crate) use table::with_word;
pub use table::{copy, op, select};
