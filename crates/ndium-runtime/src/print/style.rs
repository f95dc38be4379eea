//! The choices of how an array is printed, which are NumPy's print options.

/// How many decimals floats have.
#[derive(Clone, Copy, PartialEq)]
pub enum Decimals {
    /// Each has the fewest that tell it from its neighbours, up to the precision.
    Fewest,
    /// All have the most that any needs, up to the precision.
    Equal,
    /// All have the precision.
    Fixed,
}

/// The default is NumPy's `str`, with Rust's spelling of `bool`.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    /// The most decimals.
    pub precision: usize,
    /// How many of those are shown.
    pub decimals: Decimals,
    /// From this size on, floats have an exponent.
    pub large: f64,
    /// Whether small floats go without an exponent.
    pub suppress: bool,
    /// What stands before a number that is not negative. A space does only if there is no negative one.
    pub sign: &'a str,
    /// The words for NaN and infinity.
    pub specials: [&'a str; 2],
    /// The words for false and true.
    pub truths: [&'a str; 2],
    /// An array with more elements is shown by its edges alone.
    pub threshold: usize,
    /// The positions shown at each end of an elided axis.
    pub edge: usize,
    /// The column at which lines are broken.
    pub width: usize,
    /// The column at which the first line starts.
    pub margin: usize,
    /// What stands between elements.
    pub separator: &'a str,
}

impl Default for Style<'_> {
    fn default() -> Self {
        Style {
            precision: 8,
            decimals: Decimals::Fewest,
            large: 1e8,
            suppress: false,
            sign: "",
            specials: ["nan", "inf"],
            truths: ["false", "true"],
            threshold: 1000,
            edge: 3,
            width: 75,
            margin: 0,
            separator: " ",
        }
    }
}
