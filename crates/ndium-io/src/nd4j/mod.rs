//! The binary format of ND4J's `Nd4j.write` and `saveBinary`.
//!
//! An array is two records, its shape and then its data. A record is a mode, a count, a type and that
//! many elements, all big-endian. The shape record holds the rank, extents, strides, flags (an offset
//! in old files), a stride to ignore and an order letter. Only the strides decide the layout.

pub(crate) mod files;

use std::io::Write;
use std::path::Path;

use ndium_core::layout::MAX_RANK;
use ndium_core::{DType, Error, Layout, Order, Result, with_type};
use ndium_runtime::{DynArray, DynRef, DynView, elementwise};

use crate::archive::Member;
use crate::replace::write_elements;
use crate::source::{Source, Stored};
use crate::{Input, memory, quoted};

/// Each mode, with the width of its count. The last is the present one.
const MODES: [(&str, usize); 5] =
    [("DIRECT", 4), ("HEAP", 4), ("JAVACPP", 4), ("LONG_SHAPE", 8), ("MIXED_DATA_TYPES", 8)];
const UNSIGNED: i64 = 1 << 23;
/// The flag of an array with no elements.
const EMPTY: i64 = 1 << 3;
/// Each type, with its flag in a shape record.
const TYPES: [(&str, DType, i64); 13] = [
    ("BFLOAT16", DType::BF16, 1 << 11),
    ("HALF", DType::F16, 1 << 12),
    ("FLOAT", DType::F32, 1 << 13),
    ("DOUBLE", DType::F64, 1 << 14),
    ("BYTE", DType::I8, 1 << 15),
    ("SHORT", DType::I16, 1 << 16),
    ("INT", DType::I32, 1 << 17),
    ("LONG", DType::I64, 1 << 18),
    ("BOOL", DType::Bool, 1 << 19),
    ("UBYTE", DType::U8, 1 << 15 | UNSIGNED),
    ("UINT16", DType::U16, 1 << 16 | UNSIGNED),
    ("UINT32", DType::U32, 1 << 17 | UNSIGNED),
    ("UINT64", DType::U64, 1 << 18 | UNSIGNED),
];
const SWAPPED: bool = cfg!(target_endian = "little");

/// Whether bytes that start so are in this format, which has no magic number but its mode.
pub(crate) fn recognises(head: &[u8]) -> bool {
    MODES.iter().any(|(mode, _)| head.starts_with(&spelled(mode)))
}

fn spelled(word: &str) -> Vec<u8> {
    [&(word.len() as u16).to_be_bytes(), word.as_bytes()].concat()
}

fn word(source: &mut Source<'_>, what: &str) -> Result<Vec<u8>> {
    let len = source.big_endian(2, what)?;
    source.take(len as usize, what)
}

/// What comes before a record's elements.
struct Record {
    is_old: bool,
    count: u64,
    dtype: Member<DType>,
}

fn record(source: &mut Source<'_>) -> Result<Record> {
    let (at, mode) = (source.position(), word(source, "a record's mode")?);
    let Some(&(_, width)) = MODES.iter().find(|known| known.0.as_bytes() == mode) else {
        return Err(source.refuse(at, format!("{} is not the mode of an ND4J record", quoted(mode))));
    };
    let count = source.big_endian(width, "a record's count")?;
    let (at, name) = (source.position(), word(source, "a record's type")?);
    let dtype = match (TYPES.iter().find(|known| known.0.as_bytes() == name), &name[..]) {
        (Some(known), _) => Ok(known.1),
        (_, b"UTF8") => Err(source.refuse(at, "the array holds strings (UTF8), which ndium has no type for")),
        (_, b"COMPRESSED") => Err(source.refuse(at, "the array is COMPRESSED; decompress it in ND4J first")),
        _ => return Err(source.refuse(at, format!("{} is not a type of ND4J's", quoted(name)))),
    };
    Ok(Record { is_old: width == 4, count, dtype })
}

fn layout(source: &mut Source<'_>) -> Result<Layout> {
    let (at, Record { is_old, count, dtype }) = (source.position(), record(source)?);
    let Ok(dtype @ (DType::I32 | DType::I64)) = dtype else {
        return Err(source.refuse(at, "the shape record is not of INT or LONG"));
    };
    if count > 2 * MAX_RANK as u64 + 4 {
        return Err(
            source.refuse(at, format!("a shape record of {count} numbers has more than {MAX_RANK} axes"))
        );
    }
    let numbers = (0..count).map(|_| source.big_endian(dtype.size(), "the shape"));
    let signed = |number| if dtype == DType::I32 { i64::from(number as i32) } else { number as i64 };
    let numbers = numbers.map(|number| number.map(signed)).collect::<Result<Vec<_>>>()?;
    let refuse = |problem: &str| source.refuse(at, format!("the shape record {numbers:?} {problem}"));
    let rank = match numbers[..] {
        // A scalar's record may be as long as a vector's.
        [0, _, _, _, _, _] => 0,
        [rank @ 0..=32, ..] if numbers.len() == 2 * rank as usize + 4 => rank as usize,
        _ => return Err(refuse("does not have the length that its rank needs")),
    };
    let sizes: Result<Vec<usize>, _> = numbers[1..=2 * rank].iter().map(|&size| size.try_into()).collect();
    let sizes = sizes.map_err(|_| refuse("has a negative extent or stride"))?;
    if is_old && numbers[2 * rank + 1] != 0 {
        return Err(refuse("has an offset, as a view does; save a `dup()` of it"));
    }
    let strides: Vec<_> = sizes[rank..].iter().map(|&stride| stride as isize).collect();
    match Layout::strided("header", &sizes[..rank], &strides) {
        Ok(layout) if layout.is_nested() => Ok(layout),
        Ok(_) => Err(refuse("has strides that overlap")),
        Err(_) => Err(refuse("has too many elements")),
    }
}

/// An array whose data record starts here.
#[derive(Clone)]
pub(crate) struct Located {
    data: Stored,
    layout: Layout,
}

fn locate(source: &mut Source<'_>) -> Result<Member<Located>> {
    let mut layout = layout(source)?;
    let (at, Record { count, dtype, .. }) = (source.position(), record(source)?);
    let dtype = match dtype {
        Ok(dtype) => dtype,
        Err(refusal) => return Ok(Err(refusal)),
    };
    // `Nd4j.empty()` has no axes and no elements.
    if count == 0 && layout.rank() == 0 {
        layout = Layout::dense("header", &[0], Order::C)?;
    }
    if layout.reach().1 as u64 > count {
        let (shape, strides) = (layout.shape(), layout.strides());
        let problem =
            format!("shape {shape:?} with strides {strides:?} needs more than the {count} elements stored");
        return Err(source.refuse(at, problem));
    }
    let data = source.locate(dtype, &[count.try_into().unwrap_or(usize::MAX)], Order::C, SWAPPED)?;
    Ok(Ok(Located { data, layout }))
}

impl Located {
    /// The array, given its stored elements.
    fn arrange(&self, data: DynArray) -> Result<DynArray> {
        let (layout, shape, strides) = (&self.layout, self.layout.shape(), self.layout.strides());
        if layout.len() != data.layout().len() {
            return with_type!(data.dtype(), T => {
                elementwise::copy(&*DynView::borrow_strided(memory::elements::<T>(&data), shape, strides)?)
            });
        }
        // With no gaps, the elements are in C order once the axes are sorted by stride.
        let mut axes: Vec<_> = (0..shape.len()).collect();
        axes.sort_by_key(|&axis| std::cmp::Reverse(strides[axis]));
        let mut back = vec![0; axes.len()];
        axes.iter().enumerate().for_each(|(place, &axis)| back[axis] = place as i128);
        data.reshape(&axes.iter().map(|&axis| shape[axis]).collect::<Vec<_>>())?.permute(&back)
    }

    pub fn read(&self, input: &Input) -> Result<DynArray> {
        self.arrange(self.data.read(input)?)
    }
}

/// The one array in a member of a zip archive.
pub(crate) fn member(source: &mut Source<'_>) -> Result<Member> {
    match locate(source)? {
        Ok(located) if source.left() > located.data.bytes() as u64 => {
            Ok(Err(source.refuse(0, "it holds more than one array; unpack it, and load it alone")))
        }
        Ok(located) => located.arrange(source.array(&located.data)?).map(Ok),
        Err(refusal) => Ok(Err(refusal)),
    }
}

pub(crate) fn write_to(path: &Path, file: &mut dyn Write, x: &DynRef) -> Result<()> {
    let Some(&(name, _, flag)) = TYPES.iter().find(|known| known.1 == x.dtype()) else {
        return Err(Error::argument("save", format!("ND4J's format has no {}; use .npy", x.dtype())));
    };
    let record = |count: usize, name| {
        [&spelled(MODES[MODES.len() - 1].0)[..], &(count as u64).to_be_bytes(), &spelled(name)].concat()
    };
    let dense = Layout::dense("save", x.shape(), Order::C)?;
    let mut numbers = vec![dense.rank() as i64];
    numbers.extend(dense.shape().iter().map(|&extent| extent as i64));
    numbers.extend(dense.strides().iter().map(|&stride| stride as i64));
    numbers.extend([if dense.is_empty() { flag | EMPTY } else { flag }, 1, b'c'.into()]);
    let shape = numbers.iter().flat_map(|number| number.to_be_bytes()).collect();
    let head = [record(numbers.len(), "LONG"), shape, record(dense.len(), name)].concat();
    file.write_all(&head).map_err(|cause| Error::io(path, cause))?;
    write_elements(path, file, x, SWAPPED)
}
