//! The arguments of a ufunc, other than its operands.

use ndium_core::{DType, Order};
use ndium_ops::universal::Universal;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyEllipsis, PyTuple};

use crate::Object;
use crate::array::order_named;
use crate::dtype::Type;
use crate::errors::{Result, type_error, value_error};
use crate::out::Rule;

pub struct Options<'py> {
    pub outs: [Option<Object<'py>>; 2],
    pub mask: Option<Object<'py>>,
    pub dtype: Option<DType>,
    pub rule: Rule,
    /// Without one, the result is laid out as the operands are.
    pub order: Option<Order>,
}

impl<'py> Options<'py> {
    pub fn new(
        function: &Universal,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> Result<Options<'py>> {
        let (name, arity, results) = (function.name, function.arity(), function.results());
        if !(arity..=arity + results).contains(&args.len()) {
            return type_error(format!(
                "{name}() takes from {arity} to {} positional arguments but {} were given",
                arity + results,
                args.len()
            ));
        }
        let outs = [arity, arity + 1].map(|i| (i < args.len()).then(|| args.get_item(i).ok()).flatten());
        let mut options = Options { outs, mask: None, dtype: None, rule: Rule::SAME_KIND, order: None };
        for (key, value) in kwargs.into_iter().flatten() {
            match key.extract::<&str>()? {
                "out" if args.len() > arity => {
                    return type_error(format!("{name}: `out` is given both by position and by name"));
                }
                "out" => {
                    options.outs = match value.cast_exact::<PyTuple>() {
                        Ok(outs) if outs.len() == results => [outs.get_item(0).ok(), outs.get_item(1).ok()],
                        Ok(outs) => {
                            return value_error(format!(
                                "{name}: there are {results} results, but `out` has {} items",
                                outs.len()
                            ));
                        }
                        _ if results == 1
                            || value.is_none()
                            || value.is_exact_instance_of::<PyEllipsis>() =>
                        {
                            [Some(value.clone()), Some(value)]
                        }
                        _ => return type_error(format!("{name}: `out` must be a tuple of arrays")),
                    }
                }
                "where" => options.mask = Some(value),
                "dtype" => options.dtype = value.extract::<Option<Type>>()?.map(|dtype| dtype.0),
                "casting" => options.rule = value.extract()?,
                "order" => {
                    let order = value.extract::<Option<&str>>()?.filter(|order| !matches!(*order, "K" | "A"));
                    options.order = order.map(order_named).transpose()?;
                }
                "subok" => {}
                "signature" if value.is_none() => {}
                "signature" => {
                    return type_error(format!(
                        "{name}: there is no `signature`; give `dtype`, or convert the operands"
                    ));
                }
                other => return type_error(format!("{name}() got an unexpected keyword argument '{other}'")),
            }
        }
        Ok(options)
    }
}
