//! The safetensors format: a header's length, a JSON header, and then little-endian elements with no gaps.
//!
//! The `safetensors` crate wants the whole file in one buffer, and fails on a type that it does not know.
//! This reads each tensor straight into its own array, and refuses only the tensors that it cannot hold.

mod json;

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use ndium_core::layout::MAX_RANK;
use ndium_core::{DType, Error, Layout, Order, Result};
use ndium_runtime::DynRef;

use crate::archive::{self, Member, Metadata};
use crate::replace::write_elements;
use crate::source::{Source, Stored};
use crate::{Input, quoted};

const TYPES: [(&str, DType); 14] = [
    ("BOOL", DType::Bool),
    ("I8", DType::I8),
    ("I16", DType::I16),
    ("I32", DType::I32),
    ("I64", DType::I64),
    ("U8", DType::U8),
    ("U16", DType::U16),
    ("U32", DType::U32),
    ("U64", DType::U64),
    ("F16", DType::F16),
    ("BF16", DType::BF16),
    ("F32", DType::F32),
    ("F64", DType::F64),
    ("C64", DType::ComplexF32),
];
const METADATA: &str = "__metadata__";
/// Room for about 100,000 tensors with a model's long names. With the next, it bounds a header's memory.
const LONGEST_HEADER: u64 = 16 << 20;
const MOST_ENTRIES: usize = 1 << 17;
const SWAPPED: bool = cfg!(target_endian = "big");

/// Whether a file that starts so is in this format: a length's high bytes are null, which no text's are.
pub(crate) fn recognises(head: &[u8]) -> bool {
    matches!(head, [_, _, _, _, _, _, 0, 0, rest @ ..] if matches!(rest.trim_ascii_start(), [b'{', ..]))
}

/// A file's tensors, in the order of their data.
pub(crate) struct Directory {
    pub tensors: Vec<(String, Member<Stored>)>,
    pub metadata: Metadata,
}

struct Entry {
    name: String,
    dtype: String,
    /// None if there are too many axes.
    shape: Option<Vec<usize>>,
    bytes: Range<u64>,
}

fn entry(name: String, text: &str) -> Result<Entry, String> {
    let (mut dtype, mut shape, mut offsets) = (None, None, None);
    let fields = json::for_each_pair(text, |key, value| {
        let is_short = value.bytes().filter(|&byte| byte == b',').count() < MAX_RANK;
        let bad = |_| format!("its {key} cannot be {}", quoted(value));
        let repeated = match &*key {
            "dtype" => dtype.replace(json::string(value)?).is_some(),
            "shape" => shape
                .replace(is_short.then(|| serde_json::from_str(value)).transpose().map_err(bad)?)
                .is_some(),
            "data_offsets" => {
                offsets.replace(serde_json::from_str::<[u64; 2]>(value).map_err(bad)?).is_some()
            }
            _ => false,
        };
        if repeated { Err(format!("it has {key} twice")) } else { Ok(()) }
    });
    let problem = match (fields, dtype, shape, offsets) {
        (Err(problem), ..) => problem,
        (_, Some(dtype), Some(shape), Some([start, end])) if start <= end => {
            return Ok(Entry { name, dtype, shape, bytes: start..end });
        }
        _ => "it needs a dtype, a shape, and data_offsets in rising order".into(),
    };
    Err(format!("the tensor {} is damaged: {problem}", quoted(name)))
}

fn parse(text: &[u8]) -> Result<(Vec<Entry>, Metadata), String> {
    let text = str::from_utf8(text).map_err(|_| "the header is not UTF-8")?;
    let (mut entries, mut metadata, mut count) = (Vec::new(), Metadata::new(), 0);
    let mut one_more = || {
        count += 1;
        if count > MOST_ENTRIES {
            Err(format!("the header has more than the limit of {MOST_ENTRIES} entries"))
        } else {
            Ok(())
        }
    };
    json::for_each_pair(text, |name, value| match &*name {
        METADATA if value == "null" => Ok(()),
        METADATA => json::for_each_pair(value, |key, value| {
            one_more()?;
            let value = json::string(value).map_err(|problem| format!("in the metadata, {problem}"))?;
            metadata.insert(key, value).map_or(Ok(()), |_| Err("the metadata has a key twice".into()))
        }),
        _ => one_more().and_then(|()| entry(name, value)).map(|entry| entries.push(entry)),
    })?;
    if let Some(name) = archive::repeated(entries.iter().map(|entry| &*entry.name)) {
        return Err(format!("the header has the tensor {} twice", quoted(name)));
    }
    entries.sort_by_key(|entry| (entry.bytes.start, entry.bytes.end));
    Ok((entries, metadata))
}

/// Reads the header, and checks that the tensors fill the rest of the file exactly.
pub(crate) fn directory(input: &Input) -> Result<Directory> {
    let mut source = Source::at(input, 0);
    let len = source.little_endian(8, "the header's length")?;
    if len > LONGEST_HEADER {
        return Err(input.refuse(0, format!("a header of {len} bytes is over the limit of {LONGEST_HEADER}")));
    }
    let refuse = |problem| input.refuse(8, problem);
    let (entries, metadata) = parse(&source.take(len as usize, "the header")?).map_err(refuse)?;
    let (mut tensors, mut end) = (Vec::with_capacity(entries.len()), 0);
    for Entry { name, dtype, shape, bytes } in entries {
        let tensor = format!("the tensor {}", quoted(&name));
        if bytes.start != end {
            return Err(refuse(format!(
                "{tensor} starts at {}, but the one before ends at {end}",
                bytes.start
            )));
        }
        source.expect(bytes.end.into(), &tensor)?;
        let (at, size) = (source.position() + bytes.start, bytes.end - bytes.start);
        let member = match (TYPES.iter().find(|known| known.0 == dtype), shape) {
            (None, _) => {
                Err(input
                    .refuse(at, format!("{tensor} holds {}, which ndium has no type for", quoted(dtype))))
            }
            (_, None) => Err(input.refuse(at, format!("{tensor} has more than {MAX_RANK} axes"))),
            (Some(&(_, dtype)), Some(shape)) => {
                let layout = Layout::dense("header", &shape, Order::C).ok();
                let stored = layout.map(|layout| Stored { at, dtype, layout, swapped: SWAPPED });
                let misfit = || {
                    refuse(format!("{tensor} has {size} bytes, which is not a {shape:?} array of {dtype}"))
                };
                Ok(stored.filter(|stored| stored.bytes() as u64 == size).ok_or_else(misfit)?)
            }
        };
        tensors.push((name, member));
        end = bytes.end;
    }
    if end < source.left() {
        let problem = format!("{} bytes follow the last tensor", source.left() - end);
        return Err(input.refuse(source.position() + end, problem));
    }
    Ok(Directory { tensors, metadata })
}

/// Writes the widest types first, after a padded header, so that every tensor is aligned.
pub(crate) fn write_to(
    path: &Path,
    file: &mut dyn Write,
    arrays: &[(&str, &DynRef)],
    metadata: &Metadata,
) -> Result<()> {
    let refuse = |problem| Err(Error::argument("save", problem));
    let (mut arrays, mut entries, mut end) = (arrays.to_vec(), Vec::new(), 0u128);
    arrays.sort_by_key(|(_, x)| std::cmp::Reverse(x.dtype().size()));
    if !metadata.is_empty() {
        let pairs: Vec<_> =
            metadata.iter().map(|(key, value)| json::spell(key) + ":" + &json::spell(value)).collect();
        entries.push(format!("\"{METADATA}\":{{{}}}", pairs.join(",")));
    }
    for &(name, x) in &arrays {
        let Some((dtype, _)) = TYPES.iter().find(|known| known.1 == x.dtype()) else {
            return refuse(format!(
                "safetensors has no {}, which {} holds; use .npz",
                x.dtype(),
                quoted(name)
            ));
        };
        if name == METADATA {
            return refuse(format!("safetensors keeps the name {METADATA} for itself"));
        }
        let (name, shape, start) = (json::spell(name), format!("{:?}", x.shape()).replace(' ', ""), end);
        end += (x.layout().len() * x.dtype().size()) as u128;
        entries
            .push(format!(r#"{name}:{{"dtype":"{dtype}","shape":{shape},"data_offsets":[{start},{end}]}}"#));
    }
    let mut header = format!("{{{}}}", entries.join(",")).into_bytes();
    header.resize(header.len().next_multiple_of(8), b' ');
    if header.len() as u64 > LONGEST_HEADER || arrays.len() + metadata.len() > MOST_ENTRIES {
        return refuse(format!(
            "the header is over the limit of {LONGEST_HEADER} bytes or {MOST_ENTRIES} entries"
        ));
    }
    let head = [&(header.len() as u64).to_le_bytes()[..], &header].concat();
    file.write_all(&head).map_err(|cause| Error::io(path, cause))?;
    arrays.iter().try_for_each(|(_, x)| write_elements(path, file, x, SWAPPED))
}
