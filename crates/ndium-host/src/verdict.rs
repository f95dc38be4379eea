//! What a solver reports about a matrix, on any device.

/// Why a solver gave up on a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breakdown {
    /// The input holds NaN or infinity.
    NotFinite,
    /// The matrix has no inverse in working precision.
    Singular,
    /// The matrix is not positive definite.
    NotPositiveDefinite,
    /// The iteration did not converge.
    NoConvergence,
    /// The input is finite, but the result does not fit the element type.
    Overflow,
}

/// A reason to check a solution against its right side. A stack has the greatest among its matrices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// There is none.
    #[default]
    None,
    /// The factors grew, or the scaling is so uneven that small rows or unknowns may have lost their digits.
    /// Or the solution is so large that its rounding may hide the right side.
    Scale,
    /// A pivot may have no correct digit.
    Pivot,
    /// A pivot is no larger than its own rounding error.
    Singular,
}
