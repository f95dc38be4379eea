//! Reading Matrix Market files. Memory is set aside for what has been read, never for what a header claims.

use std::path::Path;

use ndium_core::layout::MAX_ELEMENTS;
use ndium_core::{Complex, DType, Error, Kind, Op, Place, Result};
use ndium_host::shortage;
use ndium_ops::sparse::{Format, SparseMatrix};
use ndium_ops::subscripts::{self, Subscript};
use ndium_ops::{create, reduce};
use ndium_runtime::devices::CPU;
use ndium_runtime::memory::lacking;
use ndium_runtime::{DynArray, DynRef, Formula, elementwise};

use super::{Content, Symmetry};
use crate::text::decode::decode;
use crate::{Input, MAX_UNPACKED, gzip, memory, quoted};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Real,
    Integer,
    Complex,
    Pattern,
}

#[derive(Clone, Copy)]
struct Banner {
    is_array: bool,
    field: Field,
    symmetry: Symmetry,
}

struct Reader<'a> {
    path: &'a Path,
    rest: &'a [u8],
    /// The number of the line last read, and its words.
    line: usize,
    words: Vec<&'a [u8]>,
}

/// Entries with their mirror images, as rows, columns, real parts and imaginary parts.
#[derive(Default)]
struct Entries {
    positions: [Vec<i64>; 2],
    parts: [Vec<f64>; 2],
}

/// Reads a file, packed with gzip or not. Without a `dtype`, the values are `f64` or complex of that, but for an
/// array of integers that `f64` would round, which is of `i64` or else `u64`.
pub fn read(path: &Path, dtype: Option<DType>) -> Result<Content> {
    gzip::parse(Input::open(path)?, MAX_UNPACKED, |input| parse(input, dtype))
}

pub(crate) fn parse(input: Input, dtype: Option<DType>) -> Result<Content> {
    let (path, unfinished, bytes) = (&input.path().to_owned(), input.unfinished(), input.into_array()?);
    let bytes = memory::elements::<u8>(&bytes);
    if bytes.get(257..262) == Some(b"ustar") {
        return Err(Error::format(
            path,
            Place::Byte(0),
            "the file is a tar archive; unpack the .mtx file from it first",
        ));
    }
    let text = decode(path, bytes, None)?;
    let mut reader = Reader { path, rest: text.as_bytes(), line: 0, words: Vec::new() };
    let content = reader.content(dtype);
    // Of a file's start, only the last line can have been cut, and then it is no longer than an entry.
    let may_be_cut = reader.rest.is_empty() && reader.words.iter().all(|word| word.len() < 1 << 10);
    unfinished.filter(|_| may_be_cut).map_or(content, Err)
}

impl<'a> Reader<'a> {
    fn refuse<T>(&self, problem: impl Into<String>) -> Result<T> {
        Err(Error::format(self.path, Place::Line(self.line.max(1)), problem))
    }

    fn next_line(&mut self) -> Option<&'a [u8]> {
        if self.line.is_multiple_of(1 << 12) {
            ndium_host::interrupt::checkpoint();
        }
        let end =
            memchr::memchr2(b'\n', b'\r', self.rest).or((!self.rest.is_empty()).then_some(self.rest.len()))?;
        let (line, after) = self.rest.split_at(end);
        (self.rest, self.line) =
            (after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default(), self.line + 1);
        Some(line)
    }

    /// Keeps one word more than any line may have.
    fn split(&mut self, text: &'a [u8]) {
        self.words.clear();
        self.words.extend(text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).take(6));
    }

    /// Moves to the next line that has more than a comment, and tells whether there is one.
    fn advance(&mut self) -> bool {
        while let Some(line) = self.next_line() {
            self.split(line.split(|&byte| byte == b'%').next().unwrap_or(line));
            if !self.words.is_empty() {
                return true;
            }
        }
        false
    }

    fn choice<T: Copy>(&self, place: usize, options: &[(&str, T)]) -> Result<T> {
        let word = self.words.get(place).copied().unwrap_or_default();
        match options.iter().find(|option| word.eq_ignore_ascii_case(option.0.as_bytes())) {
            Some(option) => Ok(option.1),
            None => self.refuse(format!(
                "the banner has {} where one of {:?} belongs",
                quoted(word),
                options.iter().map(|option| option.0).collect::<Vec<_>>()
            )),
        }
    }

    fn banner(&mut self) -> Result<Banner> {
        loop {
            let line =
                self.next_line().map(<[u8]>::trim_ascii_start).filter(|line| matches!(line, [] | [b'%', ..]));
            let Some(line) = line else {
                return self.refuse("this is not a Matrix Market file: it must start with %%MatrixMarket");
            };
            self.split(&line[line.iter().take_while(|&&byte| byte == b'%').count()..]);
            if self.words.first().is_some_and(|word| word.eq_ignore_ascii_case(b"MatrixMarket")) {
                break;
            }
        }
        self.choice(1, &[("matrix", ())])?;
        let fields = [
            ("real", Field::Real),
            ("double", Field::Real),
            ("integer", Field::Integer),
            ("unsigned-integer", Field::Integer),
            ("complex", Field::Complex),
            ("pattern", Field::Pattern),
        ];
        let banner = Banner {
            is_array: self.choice(2, &[("coordinate", false), ("array", true)])?,
            field: self.choice(3, &fields)?,
            symmetry: self.choice(4, &Symmetry::NAMED)?,
        };
        if banner.is_array && banner.field == Field::Pattern {
            return self.refuse("an array cannot be a pattern");
        }
        Ok(banner)
    }

    fn whole(&self, place: usize, what: &str, range: std::ops::RangeInclusive<usize>) -> Result<usize> {
        match str::from_utf8(self.words[place]).ok().and_then(|word| word.parse().ok()) {
            Some(number) if range.contains(&number) => Ok(number),
            _ => self.refuse(format!(
                "{what} must be a whole number from {} to {}, not {}",
                range.start(),
                range.end(),
                quoted(self.words[place])
            )),
        }
    }

    fn number(&self, place: usize, field: Field, may_round: bool) -> Result<f64> {
        let word = self.words[place];
        // Fortran writes `D` for the exponent, and no letter at all before one of three digits.
        let fortran = || {
            let mut text: Vec<_> =
                word.iter().map(|&byte| if byte | 0x20 == b'd' { b'e' } else { byte }).collect();
            if let [.., b'0'..=b'9', b'+' | b'-', _, _, _] = text[..]
                && text.contains(&b'.')
            {
                text.insert(text.len() - 4, b'e');
            }
            fast_float2::parse(text)
        };
        let is_rounded = |value: f64| {
            let digits = str::from_utf8(word).unwrap_or_default().trim_start_matches(['+', '-', '0']);
            digits.bytes().all(|byte| byte.is_ascii_digit()) && digits != format!("{:.0}", value.abs())
        };
        match fast_float2::parse::<f64, _>(word).or_else(|_| fortran()) {
            Err(_) => self.refuse(format!("{} is not a number", quoted(word))),
            Ok(value) if value.is_infinite() && word.iter().any(u8::is_ascii_digit) => {
                self.refuse(format!("{} is too large for f64", quoted(word)))
            }
            Ok(value) if field == Field::Integer && value.fract() != 0.0 => {
                self.refuse(format!("{} is not an integer, though the first line says so", quoted(word)))
            }
            Ok(value)
                if field == Field::Integer && !may_round && value.abs() >= 9e15 && is_rounded(value) =>
            {
                self.refuse(format!("the integer {} has too many digits for f64", quoted(word)))
            }
            Ok(value) => Ok(value),
        }
    }

    fn expect_words(&self, count: usize, what: &str) -> Result<()> {
        if self.words.len() == count {
            return Ok(());
        }
        let found = if self.words.len() > 5 { "more than 5".into() } else { self.words.len().to_string() };
        self.refuse(format!(
            "{what} must have {count} numbers with spaces between, but this line has {found}"
        ))
    }

    /// The shape, and the number of entries that are stored.
    fn sizes(&mut self, Banner { is_array, symmetry, .. }: Banner) -> Result<([usize; 2], u128)> {
        if !self.advance() {
            return self.refuse("the file ends before its line of sizes");
        }
        self.expect_words(if is_array { 2 } else { 3 }, "the line of sizes")?;
        let size = |place| self.whole(place, "a size", 0..=MAX_ELEMENTS);
        let (rows, columns) = (size(0)?, size(1)?);
        if symmetry != Symmetry::General && rows != columns {
            return self.refuse(format!("a {} matrix cannot be {rows} by {columns}", symmetry.name()));
        }
        let (all, n) = (rows as u128 * columns as u128, rows as u128);
        let count = match symmetry {
            _ if !is_array => size(2)? as u128,
            Symmetry::General => all,
            Symmetry::Skew => (all - n) / 2,
            _ => (all + n) / 2,
        };
        Ok(([rows, columns], count))
    }

    fn content(&mut self, dtype: Option<DType>) -> Result<Content> {
        let banner @ Banner { is_array, field, symmetry } = self.banner()?;
        let natural = if field == Field::Complex { DType::ComplexF64 } else { DType::F64 };
        let (keeps_integers, dtype) =
            (is_array && field == Field::Integer && dtype.is_none(), dtype.unwrap_or(natural));
        if field == Field::Complex && dtype.kind() != Kind::Complex {
            return self.refuse(format!("the file holds complex numbers, which cannot be read as {dtype}"));
        }
        let (shape, count) = self.sizes(banner)?;
        let (first, parts) = (
            if is_array { 0 } else { 2 },
            usize::from(field != Field::Pattern) + usize::from(field == Field::Complex),
        );
        let (mut entries, mut next, mut sides) = (Entries::default(), [symmetry.first_row(0), 0], [false; 2]);
        let mut integers = Vec::new();
        for done in 0..count {
            if !self.advance() {
                return self.refuse(format!(
                    "the file ends after {done} of the {count} entries that its sizes promise"
                ));
            }
            self.expect_words(first + parts, "an entry")?;
            let [row, column] = if is_array {
                next
            } else {
                [self.whole(0, "a row", 1..=shape[0])? - 1, self.whole(1, "a column", 1..=shape[1])? - 1]
            };
            next = if row + 1 < shape[0] {
                [row + 1, column]
            } else {
                [symmetry.first_row(column + 1), column + 1]
            };
            let part = |i: usize, absent| {
                if i < parts { self.number(first + i, field, keeps_integers) } else { Ok(absent) }
            };
            let value = Complex::new(part(0, 1.0)?, part(1, 0.0)?);
            if symmetry == Symmetry::Skew && row == column && value != Complex::ZERO {
                return self.refuse("the diagonal of a skew-symmetric matrix must be zero");
            }
            // A general array needs no positions.
            entries.push(
                (!is_array || symmetry != Symmetry::General).then_some([row, column]),
                value,
                parts,
            )?;
            let is_mirrored = symmetry != Symmetry::General && row != column;
            if keeps_integers {
                let exact = str::from_utf8(self.words[0]).ok().and_then(|word| word.parse().ok());
                let exact: i128 = exact.unwrap_or(value.re as i128);
                let mirrored = if symmetry == Symmetry::Skew { exact.saturating_neg() } else { exact };
                [exact, mirrored][..1 + usize::from(is_mirrored)]
                    .iter()
                    .try_for_each(|&x| push(&mut integers, x))?;
            }
            if is_mirrored {
                entries.push(Some([column, row]), symmetry.mirror(value), parts)?;
                sides[usize::from(row < column)] = true;
            }
        }
        if self.advance() {
            return self.refuse(format!("there are more entries than the {count} that the sizes promise"));
        }
        let ([rows, columns], values) = entries.into_arrays(parts)?;
        if !is_array {
            let matrix = SparseMatrix::from_triplets(Format::Coo, shape, [&rows, &columns], &values)?;
            if sides == [true; 2] && matrix.nnz() != values.layout().len() {
                return self.refuse(format!("a {} file has entries in both triangles, and repeats a position; should it say `general`?", symmetry.name()));
            }
            return Ok(Content::Sparse(matrix.with_values(self.narrowed(&matrix.values(), dtype)?)?));
        }
        let values = if integers.iter().all(|&x| x as f64 as i128 == x) {
            self.narrowed(&values, dtype)?
        } else if integers.iter().all(|&x| i64::try_from(x).is_ok()) {
            converted(&integers, |x| x as i64)?
        } else if integers.iter().all(|&x| u64::try_from(x).is_ok()) {
            converted(&integers, |x| x as u64)?
        } else {
            return self
                .refuse("the file holds integers that f64 would round, and that neither i64 nor u64 holds");
        };
        if symmetry == Symmetry::General {
            return Ok(Content::Dense(values.reshape(&[shape[1], shape[0]])?.transposed()));
        }
        let mut dense = create::zeros("read", CPU, &shape, values.dtype())?;
        subscripts::set(dense.target(), &[Subscript::Array(&rows), Subscript::Array(&columns)], &values)?;
        Ok(Content::Dense(dense))
    }

    /// The values as a `dtype`, unless one is too large for it.
    fn narrowed(&self, values: &DynRef, dtype: DType) -> Result<DynArray> {
        let narrow = elementwise::cast(values, dtype)?;
        let [before, after] = [values, &narrow].map(|x| Formula::from(x.view()).unary(Op::IsFinite));
        if reduce::any(before?.binary(Op::NotEqual, after?)?)? {
            return Err(Error::format(
                self.path,
                Place::Line(1),
                format!("the file holds a value that is too large for {dtype}"),
            ));
        }
        Ok(narrow)
    }
}

fn push<T>(list: &mut Vec<T>, value: T) -> Result<()> {
    shortage::reserve(list, 1).map_err(lacking)?;
    list.push(value);
    Ok(())
}

fn converted<T: ndium_core::Native>(integers: &[i128], convert: fn(i128) -> T) -> Result<DynArray> {
    let list = shortage::collected(integers.iter().copied().map(convert)).map_err(lacking)?;
    DynArray::from_vec(list, &[integers.len()])
}

impl Entries {
    fn push(&mut self, position: Option<[usize; 2]>, value: Complex<f64>, parts: usize) -> Result<()> {
        self.positions
            .iter_mut()
            .zip(position.into_iter().flatten())
            .try_for_each(|(list, place)| push(list, place as i64))?;
        self.parts
            .iter_mut()
            .zip([value.re, value.im])
            .take(parts.max(1))
            .try_for_each(|(list, part)| push(list, part))
    }

    fn into_arrays(self, parts: usize) -> Result<([DynArray; 2], DynArray)> {
        fn vector<T: ndium_core::Native>(list: Vec<T>) -> Result<DynArray> {
            let len = list.len();
            DynArray::from_vec(list, &[len])
        }
        let ([rows, columns], [real, imaginary]) = (self.positions.map(vector), self.parts.map(vector));
        let values = if parts == 2 {
            Formula::from(real?).binary(Op::Compose, imaginary?)?.evaluate()?
        } else {
            real?
        };
        Ok(([rows?, columns?], values))
    }
}
