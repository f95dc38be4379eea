//! Arguments as the two interfaces pass them, and their checks.

use std::ffi::{c_char, c_int};

use ndium_blas::{Diagonal, Side, Triangle};
use num_complex::Complex;

/// Where an argument stands in its call, counted from 1, and what it is called.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub position: c_int,
    pub name: &'static str,
}

/// An argument that is not allowed.
pub(crate) struct Invalid {
    pub origin: Origin,
    pub value: c_int,
    pub expected: &'static str,
}

pub(crate) type Checked<T = ()> = Result<T, Invalid>;

/// A value, with the forms that C and Fortran pass it in.
pub(crate) trait Argument {
    type C;
    type Fortran;
    unsafe fn from_c(raw: Self::C, origin: Origin) -> Self;
    unsafe fn from_fortran(raw: Self::Fortran, origin: Origin) -> Self;
}

macro_rules! arguments {
    ($(
        [$($generic:ident)?] $type:ty: |$raw:ident, $origin:pat_param|
        $c:ty => $from_c:expr, $fortran:ty => $from_fortran:expr;
    )*) => {$(
        #[allow(unused_unsafe)]
        impl$(<$generic>)? Argument for $type {
            type C = $c;
            type Fortran = $fortran;

            #[inline(always)]
            unsafe fn from_c($raw: $c, $origin: Origin) -> Self {
                // SAFETY: an argument passed by address is there to be read.
                unsafe { $from_c }
            }

            #[inline(always)]
            unsafe fn from_fortran($raw: $fortran, $origin: Origin) -> Self {
                // SAFETY: Fortran passes each argument by an address that is there to be read.
                unsafe { $from_fortran }
            }
        }
    )*};
}

pub(crate) type In<T> = *const T;
pub(crate) type Out<T> = *mut T;

arguments! {
    [] f32: |raw, _| f32 => raw, In<f32> => *raw;
    [] f64: |raw, _| f64 => raw, In<f64> => *raw;
    [R] Complex<R>: |raw, _| In<Self> => raw.read(), In<Self> => raw.read();
    [T] In<T>: |raw, _| Self => raw, Self => raw;
    [T] Out<T>: |raw, _| Self => raw, Self => raw;
    [] Int: |raw, origin| c_int => Int { value: raw, origin }, In<c_int> => Int { value: *raw, origin };
    [] Flag: |raw, origin|
        c_int => Flag { code: raw, letter: None, origin },
        In<c_char> => Flag { code: 0, letter: Some(raw.cast::<u8>().read().to_ascii_uppercase()), origin };
}

/// A size, an increment or a leading dimension.
#[derive(Clone, Copy)]
pub(crate) struct Int {
    pub value: c_int,
    origin: Origin,
}

impl Int {
    #[inline(always)]
    fn require(self, allowed: bool, expected: &'static str) -> Checked<isize> {
        if allowed {
            Ok(self.value as isize)
        } else {
            Err(Invalid { origin: self.origin, value: self.value, expected })
        }
    }

    #[inline(always)]
    pub fn size(self) -> Checked<usize> {
        self.require(self.value >= 0, "a size of at least 0").map(isize::unsigned_abs)
    }

    #[inline(always)]
    pub fn increment(self) -> Checked<isize> {
        self.require(self.value != 0, "an increment other than 0")
    }

    /// The distance between stored lines of `len` elements.
    #[inline(always)]
    pub fn leading(self, len: usize) -> Checked<isize> {
        self.require(
            self.value > 0 && self.value as usize >= len,
            "at least 1, and the length of a stored line",
        )
    }
}

/// An option: an enumerator from C, or a letter from Fortran.
#[derive(Clone, Copy)]
pub(crate) struct Flag {
    code: c_int,
    letter: Option<u8>,
    origin: Origin,
}

/// The order of a matrix in memory. Fortran has only the second.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    RowMajor,
    ColMajor,
}

/// What is done to a matrix before it is used.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Op {
    Plain,
    Transpose,
    Adjoint,
}

impl Flag {
    #[inline(always)]
    fn choose<V: Copy>(
        self,
        choices: &[(c_int, u8, V)],
        [in_c, in_fortran]: [&'static str; 2],
    ) -> Checked<V> {
        let found = choices
            .iter()
            .find(|choice| self.letter.map_or(choice.0 == self.code, |letter| choice.1 == letter));
        let (value, expected) = self.letter.map_or((self.code, in_c), |letter| (letter.into(), in_fortran));
        found.map(|choice| choice.2).ok_or(Invalid { origin: self.origin, value, expected })
    }

    #[inline(always)]
    pub fn layout(self) -> Checked<Layout> {
        self.choose(
            &[(101, 0, Layout::RowMajor), (102, 0, Layout::ColMajor)],
            ["CblasRowMajor or CblasColMajor", ""],
        )
    }

    #[inline(always)]
    pub fn op(self) -> Checked<Op> {
        let choices = [(111, b'N', Op::Plain), (112, b'T', Op::Transpose), (113, b'C', Op::Adjoint)];
        self.choose(&choices, ["CblasNoTrans, CblasTrans or CblasConjTrans", "the letter N, T or C"])
    }

    /// Like [`Flag::op`], for a complex routine that allows only one kind of transpose.
    pub fn op_or(self, adjoint: bool) -> Checked<Op> {
        let (choice, expected) = match adjoint {
            true => ((113, b'C', Op::Adjoint), ["CblasNoTrans or CblasConjTrans", "the letter N or C"]),
            false => ((112, b'T', Op::Transpose), ["CblasNoTrans or CblasTrans", "the letter N or T"]),
        };
        self.choose(&[(111, b'N', Op::Plain), choice], expected)
    }

    pub fn triangle(self) -> Checked<Triangle> {
        let choices = [(121, b'U', Triangle::Upper), (122, b'L', Triangle::Lower)];
        self.choose(&choices, ["CblasUpper or CblasLower", "the letter U or L"])
    }

    pub fn diag(self) -> Checked<Diagonal> {
        let choices = [(131, b'N', Diagonal::Stored), (132, b'U', Diagonal::Unit)];
        self.choose(&choices, ["CblasNonUnit or CblasUnit", "the letter N or U"])
    }

    pub fn side(self) -> Checked<Side> {
        let choices = [(141, b'L', Side::Left), (142, b'R', Side::Right)];
        self.choose(&choices, ["CblasLeft or CblasRight", "the letter L or R"])
    }
}
