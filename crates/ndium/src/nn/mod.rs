//! The forward pass of neural networks.

mod activation;
mod dropout;
mod normalise;
mod window;

pub use activation::{
    Activable, elu, gelu, gelu_tanh, hard_sigmoid, hard_tanh, leaky_relu, log_sigmoid, mish, relu, relu6,
    selu, sigmoid, silu, softplus, softsign,
};
pub use dropout::dropout;
pub use normalise::{batch_norm, layer_norm, log_softmax, rms_norm, softmax};
pub use window::{
    Window, avg_pool, avg_pool_inside, col2im, conv, conv_grouped, im2col, max_pool, try_conv,
    try_conv_grouped,
};
