//! The attempts at functions that loops call on small arrays. Each serves the method of that name too, if there is one.

use ndium_core::layout::{AxisSet, INFER};
use ndium_core::primitive::Map;
use ndium_core::{DType, Layout, Op, Order};
use ndium_ops::reduce::{self, Statistic};
use ndium_ops::{contract, create, lookup};
use ndium_runtime::{Formula, short, transfer};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyBool;

use super::arithmetic::{beside, product};
use super::builtins::{Attempt, Call, General, entry};
use super::creation::{append, arange, astype, concat, converted, copy, filled, filled_like, side_by_side};
use super::operands::{extents, new, number, shape, small_array, small_arrays};
use super::subscript::integer;
use crate::Object;
use crate::array::Array;
use crate::gil::LARGE;

macro_rules! attempts {
    ($($name:literal => $attempt:expr,)+) => {
        /// [`entry`] for the attempt of this name.
        pub fn find(name: &str, general: &Object<'_>, is_method: bool) -> Option<ffi::PyCFunctionFastWithKeywords> {
            match name {
                $($name => {
                    struct This;
                    impl Attempt for This {
                        #[inline(always)]
                        fn attempt(call: Call<'_>) -> Option<Object<'_>> {
                            let attempt: fn(Call<'_>) -> Option<Object<'_>> = $attempt;
                            attempt(call)
                        }

                        fn general() -> &'static General {
                            static GENERAL: General = General::unset();
                            &GENERAL
                        }
                    }
                    Some(entry::<This>(general, is_method))
                })+
                _ => None,
            }
        }
    };
}

attempts! {
    "all" => |call| reduced(call, Statistic::All),
    "any" => |call| reduced(call, Statistic::Any),
    "append" => append,
    "arange" => arange,
    "argmax" => |call| reduced(call, Statistic::ArgMax),
    "argmin" => |call| reduced(call, Statistic::ArgMin),
    "array" => |call| converted(call, true),
    "asarray" => |call| converted(call, false),
    "astype" => astype,
    "clip" => clip,
    "concat" => concat,
    "copy" => copy,
    "dot" => dot,
    "empty" => |call| filled(call, 0.0),
    "empty_like" => |call| filled_like(call, 0.0),
    "flip" => flip,
    "hstack" => side_by_side,
    "matmul" => dot,
    "max" => |call| reduced(call, Statistic::Max),
    "mean" => |call| reduced(call, Statistic::Mean),
    "min" => |call| reduced(call, Statistic::Min),
    "ones" => |call| filled(call, 1.0),
    "ones_like" => |call| filled_like(call, 1.0),
    "outer" => outer,
    "prod" => |call| reduced(call, Statistic::Product),
    "ravel" => ravel,
    "reshape" => reshape,
    "searchsorted" => search,
    "std" => |call| reduced(call, Statistic::Std(0.0)),
    "sum" => |call| reduced(call, Statistic::Sum),
    "var" => |call| reduced(call, Statistic::Var(0.0)),
    "where" => select,
    "zeros" => |call| filled(call, 0.0),
    "zeros_like" => |call| filled_like(call, 0.0),
}

#[inline(always)]
fn reshaped<'a>(py: Python<'a>, x: &Array, shape: &mut [usize]) -> Option<Object<'a>> {
    let len = Some(x.layout().len()).filter(|&len| len > 0 && x.layout().is_contiguous(Order::C))?;
    if let Some(open) = shape.iter().position(|&extent| extent == INFER) {
        shape[open] = 1;
        shape[open] = if shape.len() == 1 {
            len
        } else {
            len.checked_div(shape.iter().try_fold(1, |known: usize, &extent| known.checked_mul(extent))?)?
        };
    }
    let layout = Layout::packed(shape).filter(|layout| layout.len() == len)?;
    // SAFETY: they are the same elements, in the same order.
    Array::wrapped(py, || Some(unsafe { x.narrowed(0, layout) }))
}

fn reshape(call: Call<'_>) -> Option<Object<'_>> {
    match call.bind(2, ["", ""]) {
        Some([x, extents]) => reshaped(call.py, Array::at(x?)?, &mut shape(extents?)?),
        None if call.has_receiver() && !call.has_names() => {
            let mut arguments = call.unnamed();
            reshaped(call.py, Array::at(arguments.next()?)?, &mut extents(arguments)?)
        }
        None => None,
    }
}

fn ravel(call: Call<'_>) -> Option<Object<'_>> {
    reshaped(call.py, Array::at(call.bind(1, [""])?[0]?)?, &mut [INFER])
}

fn flip(call: Call<'_>) -> Option<Object<'_>> {
    let x = Array::at(call.bind(1, [""])?[0]?)?;
    let ([len], [stride]) = x.layout().as_fixed().filter(|_| !x.layout().is_empty())?;
    Array::wrapped(call.py, || {
        // SAFETY: they are the same elements, from the last on.
        Some(unsafe { x.narrowed((len - 1) as isize * stride, Layout::fixed([len], [-stride])) })
    })
}

fn dot(call: Call<'_>) -> Option<Object<'_>> {
    let [a, b] = small_arrays(call)?;
    product(call.py, a, b)
}

fn outer(call: Call<'_>) -> Option<Object<'_>> {
    let [a, b] = small_arrays(call).filter(|[a, b]| a.layout().len() * b.layout().len() < LARGE)?;
    new(call.py, || contract::outer(a, b).ok())
}

fn reduced(call: Call<'_>, statistic: Statistic) -> Option<Object<'_>> {
    let [x, axis, keep] = call.bind(2, ["", "axis", "keepdims"])?;
    let (x, keep) = (
        small_array(x).filter(|x| x.dtype() == x.dtype().real())?,
        keep.map_or(Some(false), |keep| keep.cast_exact::<PyBool>().ok().map(|keep| keep.is_true()))?,
    );
    let axes = match axis {
        Some(axis) => Some(AxisSet::resolve(statistic.name(), [integer(axis)? as i128], x.shape()).ok()?),
        None => None,
    };
    match axes.filter(|_| x.layout().rank() > 1) {
        None if !keep => number(call.py, reduce::whole(statistic, x).ok()?),
        axes => {
            let axes = axes.unwrap_or(AxisSet::ALL);
            new(call.py, || {
                reduce::over_lines(statistic, x, axes, keep)
                    .or_else(|| reduce::over(statistic, x.lazy(), axes, keep).ok())
            })
        }
    }
}

fn clip(call: Call<'_>) -> Option<Object<'_>> {
    let [x, low, high] = call.bind(3, ["", "min", "max"])?;
    let x = small_array(x).filter(|x| x.dtype() == x.dtype().real())?;
    let (low, high) = (beside(x, low?)?, beside(x, high?)?);
    new(call.py, || {
        let raised = Array::from(short::unplanned(Map::WithScalar(Op::Maximum, &low, false), &[x])?);
        short::unplanned(Map::WithScalar(Op::Minimum, &high, false), &[&raised])
    })
}

fn select(call: Call<'_>) -> Option<Object<'_>> {
    let [test, Some(yes), Some(no)] = call.bind(3, [""; 3])? else { return None };
    let (test, model) = (small_array(test)?, small_array(Some(yes)).or_else(|| small_array(Some(no)))?);
    let suits = |x: &Array| x.dtype() == model.dtype() && x.shape() == test.shape();
    let choice = |argument| match small_array(Some(argument)) {
        Some(x) => suits(x).then(|| x.lazy()),
        None => beside(model, argument).map(Formula::from),
    };
    let test = Some(test.lazy()).filter(|_| test.dtype() == DType::Bool)?;
    new(call.py, || test.select(choice(yes)?, choice(no)?).ok()?.evaluate().ok())
}

fn search(call: Call<'_>) -> Option<Object<'_>> {
    let [Some(x), Some(value)] = call.bind(2, [""; 2])? else { return None };
    let x = Array::at(x).filter(|x| {
        x.device() == ndium_runtime::devices::CPU
            && x.layout().is_flat()
            && matches!(x.dtype(), DType::F64 | DType::I64)
    })?;
    let place = lookup::searchsorted(x, None, &*create::scalar(beside(x, value)?).ok()?, false).ok()?;
    number(call.py, transfer::item(&place).ok()?)
}
