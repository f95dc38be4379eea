//! NumPy's universal functions: element-wise functions by name, each of which can also reduce, scan and scatter.

mod folding;

use ndium_core::{DType, Function, Op, Result, TypeRule};

use crate::reduce::Statistic;
use crate::{Formula, composite, mixed};

/// How one result follows from the operands.
#[derive(Clone, Copy)]
pub enum Body {
    /// By a row of the op table.
    Row(Function),
    /// By a formula of one operand.
    Unary(fn(Formula<'_>) -> Result<Formula<'_>>),
    /// By a formula of two.
    Binary(for<'a> fn(Formula<'a>, Formula<'a>) -> Result<Formula<'a>>),
}

/// An element-wise function with one result or two.
#[derive(Clone, Copy)]
pub struct Universal {
    /// The name in messages.
    pub name: &'static str,
    /// The first result.
    pub first: Body,
    /// The second.
    pub second: Option<Body>,
}

macro_rules! formulas {
    ($name:ident { $($known:literal => $first:expr $(, $second:expr)?;)+ }) => {
        match $name {
            $($known => Some(Universal { name: $known, first: $first, second: None$(.or(Some($second)))? }),)+
            _ => None,
        }
    };
}

impl Universal {
    /// The function of this name.
    pub fn named(name: &str) -> Option<Universal> {
        use Body::{Binary, Row, Unary};
        const WHOLE: Function = Function { name: "modf", op: Op::Trunc, rule: TypeRule::ToFloat };
        let composed = formulas!(name {
            "bitwise_count" => Unary(composite::bitwise_count);
            "degrees" => Unary(composite::to_degrees);
            "divmod" => Row(Function::of(Op::FloorDivide)), Row(Function::of(Op::Remainder));
            "exp2" => Unary(composite::exp2);
            "fmax" => Binary(composite::fmax);
            "fmin" => Binary(composite::fmin);
            "frexp" => Unary(composite::mantissa), Unary(composite::exponent);
            "lcm" => Binary(composite::lcm);
            "ldexp" => Binary(composite::ldexp);
            "logaddexp2" => Binary(composite::logaddexp2);
            "modf" => Unary(composite::fraction), Row(WHOLE);
            "radians" => Unary(composite::to_radians);
            "spacing" => Unary(composite::spacing);
        });
        composed.or_else(|| {
            Function::named(name).map(|row| Universal { name: row.name, first: Row(row), second: None })
        })
    }

    /// The number of operands.
    pub fn arity(&self) -> usize {
        match self.first {
            Body::Row(function) => function.op.arity(),
            Body::Unary(_) => 1,
            Body::Binary(_) => 2,
        }
    }

    /// The number of results.
    pub fn results(&self) -> usize {
        1 + usize::from(self.second.is_some())
    }

    /// How many of the operands, from the first, are promoted to one type. An exponent keeps its own.
    pub fn promoted(&self) -> usize {
        self.arity() - usize::from(self.name == "ldexp")
    }

    /// The value that a reduction starts from, if the function has one. It is then associative and commutative.
    pub fn identity(&self) -> Option<f64> {
        match self.name {
            "add" | "bitwise_or" | "bitwise_xor" | "gcd" | "hypot" | "logical_or" | "logical_xor" => {
                Some(0.0)
            }
            "multiply" | "logical_and" => Some(1.0),
            "bitwise_and" => Some(-1.0),
            "logaddexp" | "logaddexp2" => Some(f64::NEG_INFINITY),
            _ => None,
        }
    }

    /// The statistic that a reduction by this function is, if any, and whether that leaves NaN out.
    pub fn statistic(&self) -> Option<(Statistic, bool)> {
        Some(match self.name {
            "add" => (Statistic::Sum, false),
            "multiply" => (Statistic::Product, false),
            "minimum" | "fmin" => (Statistic::Min, self.name == "fmin"),
            "maximum" | "fmax" => (Statistic::Max, self.name == "fmax"),
            "logical_or" => (Statistic::Any, false),
            "logical_and" => (Statistic::All, false),
            _ => return None,
        })
    }
}

impl Body {
    /// The result for operands of any types.
    ///
    /// # Panics
    /// If there are too few or too many.
    pub fn apply<'a>(self, operands: &[Formula<'a>]) -> Result<Formula<'a>> {
        match (self, operands) {
            (Body::Row(function), [x]) => mixed::unary(function, x.clone()),
            (Body::Row(function), [a, b]) => mixed::binary(function, a.clone(), b.clone()),
            (Body::Row(function), [a, b, c]) => {
                let (op, dtype) =
                    function.resolve(ndium_core::promotion::common(operands.iter().map(Formula::dtype), []));
                let [a, b, c] = [a, b, c].map(|x| mixed::converted(x.clone(), dtype));
                a?.ternary(op, b?, c?)
            }
            (Body::Unary(function), [x]) => function(x.clone()),
            (Body::Binary(function), [a, b]) => function(a.clone(), b.clone()),
            _ => unreachable!("the function has as many operands as it takes"),
        }
    }

    /// The type of the result for operands of `dtypes`.
    pub fn result(self, dtypes: &[DType]) -> Result<DType> {
        let zeros: Vec<Formula<'_>> =
            dtypes.iter().map(|&dtype| ndium_core::Scalar::zero(dtype).into()).collect();
        Ok(self.apply(&zeros)?.dtype())
    }
}
