//! Element-wise functions as a dynamically typed front sees them: by name, and on operands of any types.

use crate::op::TypeRule;
use crate::promotion::{promote, smallest_float};
use crate::{DType, Kind, Op};

/// An op with a rule for its operands' types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    /// The name in the Array API standard, or else in NumPy or SciPy.
    pub name: &'static str,
    /// The op that computes it.
    pub op: Op,
    /// What it does with other types than that op's.
    pub rule: TypeRule,
}

/// Each op is a function of its own name and rule. The table has only the exceptions.
macro_rules! exceptions {
    (renamed { $($renamed:ident $name:literal,)+ } variants { $($variant:literal = $op:ident, $rule:ident;)+ }) => {
        impl Function {
            /// The function that a row of the op table defines.
            #[inline]
            pub const fn of(op: Op) -> Function {
                let name = match op {
                    $(Op::$renamed => $name,)+
                    _ => op.name(),
                };
                Function { name, op, rule: op.rule() }
            }

            /// The function of this name.
            pub fn named(name: &str) -> Option<Function> {
                match name {
                    $($name => Some(Function::of(Op::$renamed)),)+
                    $($variant => Some(Function { name: $variant, op: Op::$op, rule: TypeRule::$rule }),)+
                    _ => Op::named(name).map(Function::of),
                }
            }
        }
    };
}

exceptions! {
    renamed {
        Rem "fmod",
        IsNan "isnan",
        IsInfinite "isinf",
        IsFinite "isfinite",
        Less "less",
        LessEqual "less_equal",
        Greater "greater",
        GreaterEqual "greater_equal",
        And "bitwise_and",
        Or "bitwise_or",
        Xor "bitwise_xor",
        Not "bitwise_invert",
        ShiftLeft "bitwise_left_shift",
        ShiftRight "bitwise_right_shift",
    }
    variants {
        "positive" = Conj, AllIdentity;
        "logical_and" = And, AllToBool;
        "logical_or" = Or, AllToBool;
        "logical_xor" = Xor, AllToBool;
        "logical_not" = Not, AllToBool;
        "conjugate" = Conj, BoolToInt;
        "fabs" = Abs, ToFloat;
        "rint" = Round, ToFloat;
        "float_power" = Pow, AllToDouble;
    }
}

impl Function {
    /// The op for operands whose common type is `dtype`, and the type that they are converted to.
    #[inline]
    pub fn resolve(self, dtype: DType) -> (Op, DType) {
        match (self.rule, dtype.kind()) {
            (TypeRule::BoolAs(op), Kind::Bool) => (op, dtype),
            (TypeRule::BoolToInt, Kind::Bool) => (self.op, DType::I8),
            (TypeRule::ToFloat, _) => (self.op, smallest_float(dtype)),
            (TypeRule::ToDouble, _) => (self.op, dtype.mean()),
            (TypeRule::AllToDouble, _) => (self.op, promote(dtype, DType::F64)),
            (TypeRule::AllToBool, _) => (self.op, DType::Bool),
            _ => (self.op, dtype),
        }
    }
}
