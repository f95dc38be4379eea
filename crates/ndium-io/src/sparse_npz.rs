//! SciPy's `save_npz` format: a zip archive of .npy files, which hold a sparse matrix's parts.

use std::path::Path;

use ndium_core::layout::{INFER, Index, MAX_RANK};
use ndium_core::{DType, Error, Op, Place, Result, Scalar};
use ndium_ops::compare;
use ndium_ops::sparse::{Format, SparseMatrix};
use ndium_runtime::devices::CPU;
use ndium_runtime::{Arg, DynArray, DynRef, Formula, elementwise};

use crate::npz::{self, Part};
use crate::zipped::Zipped;
use crate::{Input, MAX_UNPACKED, npy};

struct Archive<'a> {
    path: &'a Path,
    zip: Zipped<'a>,
}

fn refuse(path: &Path, problem: impl Into<String>) -> Error {
    Error::format(path, Place::Byte(0), problem)
}

/// The one string in an archive, as bytes or as 32-bit characters.
fn format(zip: &mut Zipped<'_>, index: usize) -> Result<String> {
    zip.read(index, |_, source| {
        npy::header_text(source)?;
        let bytes = source.take(source.left().min(64) as usize, "the format's name")?;
        Ok(Ok(bytes.into_iter().filter(|&byte| byte != 0).map(char::from).collect()))
    })?
}

/// Whether an archive is a sparse matrix, and nothing more.
pub(crate) fn recognises(zip: &mut Zipped<'_>) -> bool {
    let parts =
        ["format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets", "_is_array"];
    let is_part = |name: &str| name.strip_suffix(".npy").is_some_and(|name| parts.contains(&name));
    zip.files.iter().all(|file| is_part(&file.0))
        && zip.find("format.npy").is_some_and(|index| {
            format(zip, index).is_ok_and(|name| ["csr", "csc", "coo", "dia", "bsr"].contains(&&*name))
        })
}

impl Archive<'_> {
    fn find(&self, name: &str) -> Result<usize> {
        let absent =
            || refuse(self.path, format!("this is not a sparse matrix of SciPy's: it has no {name}.npy"));
        self.zip.find(&format!("{name}.npy")).ok_or_else(absent)
    }

    fn array(&mut self, name: &str) -> Result<DynArray> {
        self.zip.read(self.find(name)?, |_, source| npy::member(source))?
    }

    fn shape(&mut self) -> Result<Vec<i64>> {
        let array = self.zip.read(self.find("shape")?, |_, source| match npy::locate(source)?? {
            stored if stored.dtype.is_integer() && stored.layout.len() <= MAX_RANK => {
                source.array(&stored).map(Ok)
            }
            stored => {
                let (dtype, len) = (stored.dtype, stored.layout.len());
                Err(source.refuse(0, format!("it holds {len} of {dtype}, not integers for a matrix's shape")))
            }
        })??;
        elementwise::cast(&array, DType::I64)?.into_vec()
    }

    fn matrix(&mut self) -> Result<SparseMatrix> {
        let index = self.find("format")?;
        let (format, shape) = (format(&mut self.zip, index)?, self.shape()?);
        let shape = match shape[..] {
            [rows @ 0..=i64::MAX, columns @ 0..=i64::MAX] => [rows as usize, columns as usize],
            _ => return Err(refuse(self.path, format!("{shape:?} is not the shape of a matrix"))),
        };
        let values = self.array("data")?;
        let stored = values.dtype();
        if stored.is_integer()
            && !compare::equal(
                &values,
                &*elementwise::into_dtype(elementwise::cast(&values, DType::F64)?, stored)?,
            )?
        {
            return Err(refuse(
                self.path,
                "data.npy holds an integer that f64 would round; read it as one of the `members`",
            ));
        }
        let matrix = self.structure(&format, shape, elementwise::into_dtype(values, stored.mean())?)?;
        // A truth that is given twice is still one.
        if stored == DType::Bool {
            matrix.scaled(Op::Minimum, Arg::Scalar(Scalar::one(matrix.dtype())))
        } else {
            Ok(matrix)
        }
    }

    fn structure(&mut self, format: &str, shape: [usize; 2], values: DynArray) -> Result<SparseMatrix> {
        match format {
            "csr" | "csc" => SparseMatrix::from_compressed(
                (format == "csc").into(),
                shape,
                &*self.array("indptr")?,
                &*self.array("indices")?,
                &values,
            ),
            "coo" if self.zip.find("coords.npy").is_some() => {
                let both = self.array("coords")?;
                let [rows, columns] = [0, 1].map(|axis| both.view().slice(&[Index::At(axis)]));
                SparseMatrix::from_triplets(Format::Coo, shape, [&*rows?, &*columns?], &values)
            }
            "coo" => SparseMatrix::from_triplets(
                Format::Coo,
                shape,
                [&*self.array("row")?, &*self.array("col")?],
                &values,
            ),
            "dia" => from_diagonals(shape, &*self.array("offsets")?, &values),
            "bsr" => from_blocks(shape, &*self.array("indptr")?, &*self.array("indices")?, &values),
            _ => Err(refuse(self.path, format!("the sparse format {format:?} is unknown"))),
        }
    }
}

fn ramp(len: usize) -> Result<DynArray> {
    ndium_ops::ranges::progression(CPU, DType::I64, 0, 1, len)
}

/// Row `k` of `values` holds the diagonal `offsets[k]`, each element in its own column. The rest is padding.
fn from_diagonals(shape: [usize; 2], offsets: &DynRef, values: &DynRef) -> Result<SparseMatrix> {
    let (&[count, width], true) = (values.shape(), offsets.dtype().is_integer()) else {
        return Err(Error::shape(
            "dia",
            "the diagonals must be a matrix, with integer offsets",
            &[values.shape()],
        ));
    };
    let offsets = Formula::from(offsets.view().reshape(&[count, 1])?).cast(DType::I64)?;
    let columns = ramp(if count == 0 { 0 } else { width.min(shape[1]) })?.into_view();
    let (values, columns) = (
        values.view().slice(&[Index::ALL, Index::between(0, columns.layout().len())])?,
        Formula::from(columns),
    );
    let rows = columns.clone().binary(Op::Subtract, offsets)?;
    let is_inside = rows.clone().cast(DType::U64)?.binary(Op::Less, Scalar::new(shape[0] as u64))?;
    let kept = is_inside.binary(Op::And, Formula::from(values.clone()).cast(DType::Bool)?)?.evaluate()?;
    let chosen = |x: &DynRef| ndium_ops::mask::select(&*x.view().broadcast_to(kept.shape())?, &kept);
    SparseMatrix::from_triplets(
        Format::Coo,
        shape,
        [&*chosen(&*rows.evaluate()?)?, &*chosen(&*columns.evaluate()?)?],
        &*chosen(&values)?,
    )
}

/// Compressed rows of dense blocks.
fn from_blocks(
    shape: [usize; 2],
    starts: &DynRef,
    indices: &DynRef,
    values: &DynRef,
) -> Result<SparseMatrix> {
    let &[count, height @ 1..=usize::MAX, width @ 1..=usize::MAX] = values.shape() else {
        return Err(Error::shape("bsr", "the values must be a list of blocks", &[values.shape()]));
    };
    // A matrix of the blocks' numbers checks the structure, and says where each stands.
    let numbers = elementwise::cast(&*ramp(count)?, DType::F64)?;
    let blocks =
        SparseMatrix::from_compressed(0, [shape[0] / height, shape[1] / width], starts, indices, &numbers)?;
    if blocks.nnz() != count {
        return Err(Error::argument("bsr", "a block is stored twice; call `sum_duplicates` before saving"));
    }
    let values = ndium_ops::take(values, &*elementwise::cast(&blocks.values(), DType::I64)?, 0)?;
    let positions = |axis: usize, within: [usize; 2]| {
        let size = within[0] * within[1];
        let first = Formula::from(blocks.coordinates(axis)?.reshape(&[count, 1, 1])?).cast(DType::I64)?;
        let steps = ramp(size * count.min(1))?.into_view().reshape(&[count.min(1), within[0], within[1]])?;
        let all = first.binary(Op::Multiply, Scalar::new(size as i64))?.binary(Op::Add, steps)?.evaluate()?;
        all.into_view().broadcast_to(values.shape())?.reshape(&[INFER])
    };
    let (rows, columns) = (positions(0, [height, 1])?, positions(1, [1, width])?);
    SparseMatrix::from_triplets(Format::Csr, shape, [&rows, &columns], &*values.view().reshape(&[INFER])?)
}

/// Reads a matrix. DIA becomes COO, BSR becomes CSR, and integers and `bool` become `f64`.
pub fn read(path: &Path) -> Result<SparseMatrix> {
    matrix(Zipped::open(&Input::open(path)?)?, MAX_UNPACKED)
}

pub(crate) fn matrix(zip: Zipped<'_>, max_unpacked: u64) -> Result<SparseMatrix> {
    zip.expect_within(zip.files.iter().map(|file| file.1), max_unpacked)?;
    let path = zip.path();
    Archive { path, zip }.matrix().map_err(|error| match error {
        Error::Format { .. } | Error::Io { .. } | Error::OutOfMemory { .. } => error,
        other => refuse(path, format!("the matrix is damaged: {other}")),
    })
}

/// Writes a matrix in its own format. SciPy has no half precision, so that is widened to `f32`.
pub fn write(path: &Path, a: &SparseMatrix, compressed: bool) -> Result<()> {
    let a = a.cast(a.dtype().working())?;
    let structure = match a.starts() {
        Some(starts) => [("indices", a.coordinates((a.format() == Format::Csr).into())?), ("indptr", starts)],
        None => [("row", a.coordinates(0)?), ("col", a.coordinates(1)?)],
    };
    let shape = DynArray::from_vec(a.shape().map(|extent| extent as i64).to_vec(), &[2])?.into_view();
    let is_array = DynArray::from_vec(vec![true], &[])?.into_view();
    let arrays: Vec<_> = structure
        .into_iter()
        .chain([("data", a.values()), ("shape", shape), ("_is_array", is_array)])
        .collect();
    let mut format = npy::preamble("{'descr': '|S3', 'fortran_order': False, 'shape': (), }");
    format.extend(a.format().to_string().bytes());
    let members = arrays.iter().map(|(name, x)| (*name, Part::Array(x)));
    npz::write(path, &members.chain([("format", Part::Bytes(&format))]).collect::<Vec<_>>(), compressed)
}
