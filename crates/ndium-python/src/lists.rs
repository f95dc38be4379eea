//! Lists of any length, as arguments and results. PyO3's own conversions abort or panic where memory runs out.

use ndium_host::shortage;
use ndium_runtime::memory::lacking;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::errors::{Raised, Result};

/// The items of a list or a tuple.
pub struct List<T>(pub Vec<T>);

impl<T> List<T> {
    pub fn collect(items: impl IntoIterator<Item = Result<T>>) -> Result<List<T>> {
        let (items, mut list) = (items.into_iter(), Vec::new());
        shortage::reserve(&mut list, items.size_hint().0).map_err(lacking)?;
        for item in items {
            shortage::reserve(&mut list, 1).map_err(lacking)?;
            list.push(item?);
        }
        Ok(List(list))
    }
}

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for List<T> {
    type Error = Raised;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<List<T>> {
        List::collect(object.try_iter()?.map(|item| {
            object.py().check_signals()?;
            crate::cushion::expect_whole(object.py())?;
            Ok(item?.extract::<T>().map_err(Into::<PyErr>::into)?)
        }))
    }
}

/// A list of the `items`.
pub fn listed<'py, T: IntoPyObject<'py>>(
    py: Python<'py>,
    items: impl IntoIterator<Item = Result<T>>,
) -> Result<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    for item in items {
        py.check_signals()?;
        list.append(item?)?;
    }
    Ok(list)
}
