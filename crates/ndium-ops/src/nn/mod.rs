//! The forward pass of neural networks.

pub mod activation;
mod convolution;
mod dropout;
mod pooling;
mod rows;
mod window;

pub use convolution::conv;
pub use dropout::dropout;
pub use pooling::{avg_pool, max_pool};
pub use rows::{Affine, batch_norm, row_norm, softmax};
pub use window::{Padding, Window, col2im, im2col};
