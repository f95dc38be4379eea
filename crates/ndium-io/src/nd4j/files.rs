//! The files that hold ND4J's arrays: arrays alone, a `DataSet`, or a `MultiDataSet`.
//!
//! A `DataSet` starts with a byte of flags for the arrays that follow. A `MultiDataSet` starts with four `i32`, the
//! numbers of its arrays of each kind. After either may come Java objects that describe the examples.

use ndium_core::{DType, Result};

use super::{Located, locate, recognises};
use crate::Input;
use crate::archive::Member;
use crate::source::Source;

pub(crate) const MOST_ARRAYS: usize = 1 << 16;
/// Each kind of array in the order of the file, with its flag in a `DataSet`.
const KINDS: [(&str, u8); 4] = [("features", 1), ("labels", 2), ("featuresMask", 8), ("labelsMask", 16)];
const LABELS_ARE_FEATURES: u8 = 4;
const HAS_METADATA: u8 = 32;
const METADATA: &str = "exampleMetaData";

pub(crate) enum Content {
    One(Located),
    Named(Vec<(String, Member<Located>)>),
}

/// Where the first array starts, if a file that starts with `head` is one of these.
pub(crate) fn start(head: &[u8]) -> Option<u64> {
    let is_at = |at| head.get(at..).is_some_and(recognises);
    match head {
        _ if is_at(0) => Some(0),
        [1..64, ..] if is_at(1) => Some(1),
        [0, 0, ..] if is_at(16) => Some(16),
        _ => None,
    }
}

/// The arrays of a file. All are checked before any is read.
pub(crate) fn content(input: &Input) -> Result<Content> {
    let head = input.peek(0, 64)?;
    let first = start(&head).expect("the format was recognised");
    let too_many =
        || input.refuse(first, format!("the file has more than the limit of {MOST_ARRAYS} arrays"));
    let mut names = Vec::new();
    for (i, (kind, flag)) in KINDS.into_iter().enumerate() {
        match first {
            1 => names.extend((head[0] & flag != 0).then(|| kind.to_owned())),
            16 => match u32::from_be_bytes(head.as_chunks().0[i]) as usize {
                count @ ..=MOST_ARRAYS => names.extend((0..count).map(|number| format!("{kind}{number}"))),
                _ => return Err(too_many()),
            },
            _ => {}
        }
    }
    let (mut all, mut at) = (Vec::new(), first);
    while if first == 0 { at < input.len() } else { all.len() < names.len() } {
        if all.len() == MOST_ARRAYS {
            return Err(too_many());
        }
        // A refused array has no known length, so nothing after it can be found.
        let located = locate(&mut Source::at(input, at))??;
        at = located.data.at + located.data.bytes() as u64;
        all.push(located);
    }
    if first == 0 {
        return Ok(match <[_; 1]>::try_from(all) {
            Ok([only]) => Content::One(only),
            Err(all) => {
                Content::Named(all.into_iter().enumerate().map(|(i, x)| (i.to_string(), Ok(x))).collect())
            }
        });
    }
    let mut members = Vec::new();
    for (name, located) in names.into_iter().zip(all) {
        if first == 1
            && name == "features"
            && head[0] & (LABELS_ARE_FEATURES | KINDS[1].1) == LABELS_ARE_FEATURES
        {
            members.extend([(name, Ok(located.clone())), ("labels".into(), Ok(located))]);
        } else if !(first == 16 && name.contains("Mask") && is_placeholder(input, &located)?) {
            members.push((name, Ok(located)));
        }
    }
    let has_metadata =
        if first == 1 { head[0] & HAS_METADATA != 0 } else { input.peek(at, 4)? == 1u32.to_be_bytes() };
    if has_metadata {
        members.push((
            METADATA.into(),
            Err(input.refuse(at, "the examples' metadata is serialised Java objects")),
        ));
    } else if at < input.len() {
        return Err(input.refuse(at, format!("{} bytes follow the data set's last array", input.len() - at)));
    }
    Ok(Content::Named(members))
}

/// A `MultiDataSet` writes one -1 where an array has no mask.
fn is_placeholder(input: &Input, Located { data, .. }: &Located) -> Result<bool> {
    let minus_one =
        if data.dtype == DType::F32 { &(-1f32).to_be_bytes()[..] } else { &(-1f64).to_be_bytes() };
    Ok(data.layout.len() == 1 && input.peek(data.at, data.bytes())? == minus_one)
}
