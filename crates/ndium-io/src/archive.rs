//! What the formats with several arrays have in common.

use std::collections::{BTreeMap, HashSet};

use ndium_core::{Error, Result};
use ndium_runtime::DynArray;

use crate::quoted;

/// Text that is stored beside the arrays.
pub type Metadata = BTreeMap<String, String>;

/// A well-formed part of a file: what it holds, or why ndium cannot hold that. Unlike damage, such a
/// refusal does not stop the rest of an archive from being read.
pub type Member<T = DynArray> = Result<T>;

/// Named arrays, in the file's order.
#[derive(Default)]
pub struct Archive {
    /// The members that were asked for.
    pub members: Vec<(String, Member)>,
    /// The text beside them.
    pub metadata: Metadata,
}

/// Keeps the `entries` that are named in `wanted`, or all without that. A name that none has is an error.
pub(crate) fn choose<E>(
    mut entries: Vec<E>,
    wanted: Option<&[String]>,
    name: impl Fn(&E) -> &str,
) -> Result<Vec<E>> {
    let Some(wanted) = wanted else { return Ok(entries) };
    let present: HashSet<_> = entries.iter().map(&name).collect();
    if let Some(absent) = wanted.iter().find(|wanted| !present.contains(wanted.as_str())) {
        return Err(Error::argument("load", no_such("member", absent, entries.iter().map(&name))));
    }
    let wanted: HashSet<_> = wanted.iter().map(String::as_str).collect();
    entries.retain(|entry| wanted.contains(name(entry)));
    Ok(entries)
}

/// Reads the `wanted` ones of arrays that have been located, or refused.
pub(crate) fn read<L>(
    located: Vec<(String, Member<L>)>,
    wanted: Option<&[String]>,
    read: impl Fn(L) -> Result<DynArray>,
) -> Result<Vec<(String, Member)>> {
    let member = |(name, located)| match located {
        Ok(located) => Ok((name, Ok(read(located)?))),
        Err(refusal) => Ok((name, Err(refusal))),
    };
    choose(located, wanted, |entry| &entry.0)?.into_iter().map(member).collect()
}

/// Says that there is no `kind` of thing called `name`, and which there are.
pub fn no_such<'a>(kind: &str, name: &str, mut names: impl Iterator<Item = &'a str>) -> String {
    let mut shown: Vec<_> = names.by_ref().take(12).map(quoted).collect();
    shown.extend(names.next().map(|_| "...".into()));
    format!("there is no {kind} {} among [{}]", quoted(name), shown.join(", "))
}

/// The first name that comes twice.
pub(crate) fn repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|&name| !seen.insert(name))
}
