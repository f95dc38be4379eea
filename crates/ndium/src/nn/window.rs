//! Convolution and pooling: operations on what a moving window sees.

use ndium_ops::nn::{self as ops, Padding};

use crate::{Array, ArrayRef, Element, Float, Number, OrPanic, Ordered, Result, Shape};

/// How a window moves over images of `[batch, channels, extents..]`, which may have any number of extents.
///
/// Each setting is one number for all the extents, or one for each.
///
/// ```
/// use ndium::Array;
/// use ndium::nn::{self, Window};
///
/// let (images, filters) = (Array::<f32>::ones([8, 3, 32, 32]), Array::ones([16, 3, 3, 3]));
/// let features = nn::conv(&images, &filters, None, &Window::new().stride([2, 1]).padding(1));
/// assert_eq!(features.shape(), [8, 16, 16, 32]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Window(ops::Window);

impl Default for Window {
    fn default() -> Window {
        Window(ops::Window { stride: Vec::new(), dilation: Vec::new(), padding: Padding::Widths(Vec::new()) })
    }
}

impl Window {
    /// No padding and no dilation. The stride is 1, or in pooling the window's size.
    pub fn new() -> Window {
        Window::default()
    }

    /// Sets the distance from one place of the window to the next.
    pub fn stride(self, stride: impl Shape) -> Window {
        Window(ops::Window { stride: stride.extents().to_vec(), ..self.0 })
    }

    /// Sets the distance between the elements that the window sees.
    pub fn dilation(self, dilation: impl Shape) -> Window {
        Window(ops::Window { dilation: dilation.extents().to_vec(), ..self.0 })
    }

    /// Sets the width of the margin on both sides.
    pub fn padding(self, widths: impl Shape) -> Window {
        self.uneven_padding(&widths.extents().iter().map(|&width| [width; 2]).collect::<Vec<_>>())
    }

    /// Sets the widths of the margins before and after.
    pub fn uneven_padding(self, widths: &[[usize; 2]]) -> Window {
        Window(ops::Window { padding: Padding::Widths(widths.to_vec()), ..self.0 })
    }

    /// Pads so that there are `extent / stride` positions, rounded up. An odd one out goes after.
    pub fn same(self) -> Window {
        Window(ops::Window { padding: Padding::Same, ..self.0 })
    }
}

/// Images convolved with `filters` of `[outputs, channels, size..]`, plus a `bias` for each output.
///
/// As in other libraries for networks, the filters are not reversed. Scratch memory does not grow with the images.
///
/// ```
/// use ndium::array;
/// use ndium::nn::{self, Window};
///
/// assert_eq!(nn::conv(&array![[[1, 2, 3]]], &array![[[1, 10]]], None, &Window::new()), array![[[21, 32]]]);
/// ```
///
/// # Panics
/// If the channels differ, or the window does not fit.
#[track_caller]
pub fn conv<T: Number>(
    x: &ArrayRef<T>,
    filters: &ArrayRef<T>,
    bias: Option<&ArrayRef<T>>,
    window: &Window,
) -> Array<T> {
    try_conv(x, filters, bias, window).or_panic()
}

/// [`conv`] with the channels and the filters cut into `groups`, each filter seeing only its own.
///
/// The filters are `[outputs, channels / groups, size..]`. With a group for each channel, it is depthwise.
#[track_caller]
pub fn conv_grouped<T: Number>(
    x: &ArrayRef<T>,
    filters: &ArrayRef<T>,
    bias: Option<&ArrayRef<T>>,
    groups: usize,
    window: &Window,
) -> Array<T> {
    try_conv_grouped(x, filters, bias, groups, window).or_panic()
}

/// [`conv`], with an error in place of a panic.
pub fn try_conv<T: Number>(
    x: &ArrayRef<T>,
    filters: &ArrayRef<T>,
    bias: Option<&ArrayRef<T>>,
    window: &Window,
) -> Result<Array<T>> {
    try_conv_grouped(x, filters, bias, 1, window)
}

/// [`conv_grouped`], with an error in place of a panic.
pub fn try_conv_grouped<T: Number>(
    x: &ArrayRef<T>,
    filters: &ArrayRef<T>,
    bias: Option<&ArrayRef<T>>,
    groups: usize,
    window: &Window,
) -> Result<Array<T>> {
    ops::conv(&x.raw, &filters.raw, bias.map(|bias| &bias.raw), groups, &window.0).map(Array::wrap)
}

/// The greatest element in each place of a window of `size`, or NaN if there is one. Padding is never the greatest.
///
/// ```
/// use ndium::array;
/// use ndium::nn::{self, Window};
///
/// assert_eq!(nn::max_pool(&array![[[1, 5, 4, 2]]], 2, &Window::new()), array![[[5, 4]]]);
/// ```
#[track_caller]
pub fn max_pool<T: Ordered>(x: &ArrayRef<T>, size: impl Shape, window: &Window) -> Array<T> {
    Array::wrap(ops::max_pool(&x.raw, &size.extents(), &window.0).or_panic())
}

/// The mean in each place of a window of `size`. Padding is zeros, which count.
///
/// ```
/// use ndium::array;
/// use ndium::nn::{self, Window};
///
/// let (x, window) = (array![[[2.0, 4.0, 8.0]]], Window::new().same());
/// assert_eq!(nn::avg_pool(&x, 2, &window), array![[[3.0, 4.0]]]);
/// assert_eq!(nn::avg_pool_inside(&x, 2, &window), array![[[3.0, 8.0]]]);
/// ```
#[track_caller]
pub fn avg_pool<T: Float>(x: &ArrayRef<T>, size: impl Shape, window: &Window) -> Array<T> {
    Array::wrap(ops::avg_pool(&x.raw, &size.extents(), &window.0, false).or_panic())
}

/// [`avg_pool`] of the image's own elements, without the padding.
#[track_caller]
pub fn avg_pool_inside<T: Float>(x: &ArrayRef<T>, size: impl Shape, window: &Window) -> Array<T> {
    Array::wrap(ops::avg_pool(&x.raw, &size.extents(), &window.0, true).or_panic())
}

/// What a window of `size` sees from each place, as a column: `[batch, channels * size, positions]`.
///
/// ```
/// use ndium::array;
/// use ndium::nn::{self, Window};
///
/// let columns = nn::im2col(&array![[[1, 2, 3]]], 2, &Window::new());
/// assert_eq!(columns, array![[[1, 2], [2, 3]]]);
/// assert_eq!(nn::col2im(&columns, [3], 2, &Window::new()), array![[[1, 4, 3]]]);
/// ```
#[track_caller]
pub fn im2col<T: Element>(x: &ArrayRef<T>, size: impl Shape, window: &Window) -> Array<T> {
    Array::wrap(ops::im2col(&x.raw, &size.extents(), &window.0).or_panic())
}

/// The transpose of [`im2col`]: images of these `extents`, in which each element is the sum of its copies.
#[track_caller]
pub fn col2im<T: Number>(
    columns: &ArrayRef<T>,
    extents: impl Shape,
    size: impl Shape,
    window: &Window,
) -> Array<T> {
    Array::wrap(ops::col2im(&columns.raw, &extents.extents(), &size.extents(), &window.0).or_panic())
}
