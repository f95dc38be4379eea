//! How a window moves over an image.

use std::ops::Range;

/// The window along one axis.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    /// The number of elements that it sees.
    pub size: usize,
    /// The distance between them.
    pub dilation: usize,
    /// The distance from one position to the next.
    pub stride: usize,
    /// The padding before and after the image.
    pub margins: [usize; 2],
    /// The number of positions.
    pub count: usize,
}

impl Sweep {
    /// The distance from the first element that it sees to just past the last.
    pub fn span(&self) -> usize {
        (self.size - 1) * self.dilation + 1
    }

    /// What the window reaches from some of its `positions`, counted from the image's first element.
    pub fn reach(&self, positions: &Range<usize>) -> Range<i128> {
        let start = |place: usize| (place * self.stride) as i128 - self.margins[0] as i128;
        start(positions.start)..start(positions.end - 1) + self.span() as i128
    }
}
