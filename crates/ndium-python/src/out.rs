//! NumPy's `out`, `where` and `casting`.

use ndium_core::promotion::Casting;
use ndium_core::{DType, Device, Error};
use ndium_host::interrupt;
use ndium_runtime::Formula;
use pyo3::prelude::*;
use pyo3::types::{PyEllipsis, PyTuple};

use crate::Object;
use crate::array::{Array, AsArray};
use crate::dtype::{Type, expect_castable};
use crate::errors::{Raised, Result, type_error, value_error};
use crate::exchange::{self, Origin};
use crate::gil::{self, compute_formula_sized};
use crate::operand::Operand;
use crate::tracer::{self, Tracer};
use crate::type_names::name_of;
use crate::{pending, scalar};

/// A rule for casting, by NumPy's name.
#[derive(Clone, Copy)]
pub struct Rule(pub Casting);

const RULES: [(&str, Casting); 5] = [
    ("no", Casting::No),
    ("equiv", Casting::No),
    ("safe", Casting::Safe),
    ("same_kind", Casting::SameKind),
    ("unsafe", Casting::Unsafe),
];

impl<'py> FromPyObject<'_, 'py> for Rule {
    type Error = Raised;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Rule> {
        let name: &str = object.extract()?;
        match RULES.iter().find(|rule| rule.0 == name) {
            Some(rule) => Ok(Rule(rule.1)),
            None => value_error(format!(
                "casting must be 'no', 'equiv', 'safe', 'same_kind' or 'unsafe', not '{name}'"
            )),
        }
    }
}

impl Rule {
    pub const SAME_KIND: Rule = Rule(Casting::SameKind);
    pub const UNSAFE: Rule = Rule(Casting::Unsafe);

    /// Checks that `op` may convert `from` to `to`.
    pub fn expect(self, op: &str, from: DType, to: DType) -> Result<()> {
        if let Some((name, _)) = RULES.iter().find(|rule| rule.1 == self.0 && !self.0.allows(from, to)) {
            return type_error(format!(
                "{op}: cannot cast {} to {} by the rule '{name}'",
                name_of(from),
                name_of(to)
            ));
        }
        expect_castable(from, to)
    }
}

#[pyfunction]
pub fn can_cast(from: Type, to: Type, rule: Rule) -> bool {
    rule.0.allows(from.0, to.0)
}

/// An argument that is to be written. A copy of it would lose the write.
#[pyfunction]
pub fn written(op: &str, object: &Object<'_>) -> Result<AsArray> {
    if object.is_exact_instance_of::<Tracer>() {
        return pending::refuse_writing();
    }
    let is_value = exchange::is_list(object) || scalar::find(object).is_some();
    match if is_value { None } else { exchange::import(object, None)? } {
        Some((array, Origin::Shared)) => Ok(AsArray(array)),
        Some(_) => type_error(format!(
            "{op}: the memory is misaligned, byte-swapped or not lent, so only a copy could be written"
        )),
        _ => type_error(format!(
            "{op}: only an array can be written in place, and not this {}",
            object.get_type().name()?
        )),
    }
}

/// An array that a result is to be written to, ours or another library's.
pub struct Destination<'py> {
    object: Object<'py>,
    pub array: Array,
}

impl<'py> Destination<'py> {
    /// What an argument `out` names, if anything.
    pub fn new(op: &str, object: &Object<'py>) -> Result<Option<Destination<'py>>> {
        if let Some(array) = Array::of(object) {
            return Ok(Some(Destination { object: object.clone(), array: array.clone() }));
        } else if object.is_none() || object.is_exact_instance_of::<PyEllipsis>() {
            return Ok(None);
        } else if object.is_exact_instance_of::<PyTuple>() && object.len()? == 1 {
            return Destination::new(op, &object.get_item(0)?);
        }
        Ok(Some(Destination { object: object.clone(), array: written(op, object)?.0 }))
    }

    /// `operand`, or a copy if an element-wise job could write some of it before reading that.
    pub fn apart<'a>(&self, operand: Operand<'a>) -> Result<Operand<'a>> {
        match operand.array() {
            _ if operand.is_traced() => pending::refuse_writing(),
            Some(x) if x.may_overlap(&self.array) => {
                Ok(Operand::Converted(Box::new(x.apart_or_same(self.object.py(), &self.array)?)))
            }
            _ => Ok(operand),
        }
    }

    /// Writes `values`, which broadcast, where `mask` is true.
    ///
    /// # Safety
    /// Both read only what is [apart](Self::apart).
    pub unsafe fn store(
        self,
        op: &'static str,
        values: Formula<'static>,
        mask: Option<Formula<'static>>,
        rule: Rule,
    ) -> Result<Object<'py>> {
        let Destination { object, array } = self;
        rule.expect(op, values.dtype(), array.dtype())?;
        // SAFETY: the job is element-wise, and the caller vouches for its inputs.
        let (target, values) = (unsafe { array.target(op) }?, values.cast(array.dtype())?);
        let values = mask
            .map_or(Ok(values.clone()), |mask| mask.select(values, array.shared()))
            .map_err(|error| error.during(op))?;
        compute_formula_sized(object.py(), gil::size_of(&array), values, |values| {
            interrupt::uninterrupted(|| values.store(op, target))
        })?;
        Ok(object)
    }

    /// Writes a result that has been computed, and has the same shape.
    pub fn receive(self, op: &'static str, result: Array, rule: Rule) -> Result<Object<'py>> {
        if result.shape() != self.array.shape() {
            return Err(Error::shape(
                op,
                "`out` must have the shape of the result",
                &[self.array.shape(), result.shape()],
            )
            .into());
        }
        let result = exchange::moved(self.object.py(), result, self.array.device())?
            .apart_or_same(self.object.py(), &self.array)?;
        // SAFETY: the result has just been set apart.
        unsafe { self.store(op, result.shared().into(), None, rule) }
    }
}

/// An argument `where`, unless it is just `True`. A list is read as bools, and goes to `device`.
pub fn mask<'a>(op: &str, object: &'a Object<'_>, device: Device) -> Result<Option<Operand<'a>>> {
    if exchange::is_list(object) {
        let truths = exchange::convert(object, Some(DType::Bool))?.0;
        return Ok(Some(Operand::Converted(Box::new(exchange::moved(object.py(), truths, device)?))));
    }
    let mask = Operand::new(op, object)?;
    match (mask.dtype(), mask.number()) {
        (Some(dtype), _) if dtype != DType::Bool => {
            type_error(format!("{op}: `where` must be of bools, not {}", name_of(dtype)))
        }
        (_, Some(truth)) if truth.to_scalar(DType::Bool)?.get() => Ok(None),
        _ => Ok(Some(mask)),
    }
}

/// Writes `result` to `out` and gives that. With `stretched`, the result is repeated to fill it, and `mask` chooses elements.
#[pyfunction]
#[pyo3(signature = (result, out, rule = Rule::SAME_KIND, stretched = false, mask = None))]
pub fn deliver<'py>(
    result: &Object<'py>,
    out: &Object<'py>,
    rule: Rule,
    stretched: bool,
    mask: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    const OP: &str = "out";
    let py = out.py();
    let Some(destination) = Destination::new(OP, out)? else {
        return if out.is_none() { Ok(result.clone()) } else { AsArray(result.extract()?).into_object(py) };
    };
    if !stretched {
        return destination.receive(OP, result.extract()?, rule);
    }
    let values = destination.apart(Operand::new(OP, result)?)?;
    let mask = mask.map(|mask| self::mask(OP, mask, destination.array.device())).transpose()?.flatten();
    let mask = mask.map(|mask| destination.apart(mask)?.formula(DType::Bool)).transpose()?;
    let values = values.typed(destination.array.dtype())?;
    // SAFETY: both have been set apart.
    unsafe { destination.store(OP, values, mask, rule) }
}

/// `values` as an object. An `out` of `...` asks for an array even with no axes.
pub fn finish<'py>(
    py: Python<'py>,
    values: Formula<'static>,
    is_traced: bool,
    out: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    if values.shape().is_empty() && out.is_some_and(|out| out.is_exact_instance_of::<PyEllipsis>()) {
        return AsArray(tracer::evaluated(py, values)?).into_object(py);
    }
    tracer::finish(py, values, is_traced)
}
