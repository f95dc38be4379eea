//! A program as a CUDA function.

use ndium_core::{Action, Op, Program};

/// Defines, for the kernel's file to use:
///
/// - `INPUTS`, the number of inputs, and `EACH_INPUT(X)`, which expands to `X(number, type)` for each;
/// - `OUTPUTS`, with `EACH_STORED(X)` likewise, and `EACH_REDUCED(X)`, which gives `X(number, type, reduction)`;
/// - `Scalars`, the structure that holds the scalars;
/// - `Results evaluate(scalars, x0, x1, ...)`, where output `k` is the field `yk`.
///
/// Inputs are numbered in the order of [`Program::inputs`].
pub fn source(program: &Program) -> String {
    let steps = program.steps();
    let used = || Op::ALL.iter().filter(|&&op| steps.iter().any(|step| step.action() == Action::Apply(op)));
    let define = |op: &Op| {
        let (names, expression) = op.cuda();
        format!("template <class T> auto {op:?}(T {}) {{ return {expression}; }}\n", names.join(", T "))
    };
    // The special functions are long, and few kernels need them.
    let is_special = used().any(|op| op.cuda().1.starts_with("special::"));
    let header = is_special.then(|| include_str!("special.cuh").to_owned());
    let functions: String = header.into_iter().chain(used().map(define)).collect();

    let (mut each, mut parameters, mut body) = (String::new(), String::new(), String::new());
    let (mut inputs, mut scalars) = (0, 1);
    for (i, step) in steps.iter().enumerate() {
        let (dtype, arguments) = (step.dtype(), step.arguments().map(|argument| format!("v{argument}")));
        let value = match step.action() {
            Action::Input(_) => {
                each += &format!(" X({inputs}, {dtype})");
                parameters += &format!(", {dtype} x{inputs}");
                inputs += 1;
                format!("x{}", inputs - 1)
            }
            Action::Scalar(scalar) => {
                scalars = scalars.max(scalar + 1);
                format!("scalars.slots[{scalar}].get<{dtype}>()")
            }
            Action::Cast => format!("cast<{dtype}>({})", arguments[0]),
            Action::Apply(op) => format!("{op:?}({})", arguments[..op.arity()].join(", ")),
            Action::Select => format!("{} ? {} : {}", arguments[0], arguments[1], arguments[2]),
        };
        body += &format!("    const {dtype} v{i} = {value};\n");
    }
    let [mut stored, mut reduced, mut fields] = [const { String::new() }; 3];
    for (k, output) in program.outputs().iter().enumerate() {
        fields += &format!(" {} y{k};", output.dtype);
        match output.reduction {
            Some(reduction) => reduced += &format!(" X({k}, {}, {})", output.dtype, reduction as usize),
            None => stored += &format!(" X({k}, {})", output.dtype),
        }
    }
    let results: Vec<_> = program.outputs().iter().map(|output| format!("v{}", output.step)).collect();
    format!(
        "{functions}#define INPUTS {inputs}\n#define EACH_INPUT(X){each}\n#define OUTPUTS {}\n\
         #define EACH_STORED(X){stored}\n#define EACH_REDUCED(X){reduced}\n\
         struct Scalars {{ Slot slots[{scalars}]; }};\nstruct Results {{{fields} }};\n\
         Results evaluate(const Scalars& scalars{parameters}) {{\n{body}    return {{{}}};\n}}\n",
        results.len(),
        results.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use ndium_core::{DType, Scalar};

    use super::*;

    #[test]
    fn a_scaled_half_precision_array() {
        let mut program = Program::default();
        let (x, two) = (program.input(3, DType::F16), program.scalar(Scalar::from_f64(DType::F16, 2.0)));
        let product = program.apply(Op::Multiply, [x, two]).unwrap();
        program.output(product, DType::F16, None);
        let expected = "\
template <class T> auto Multiply(T a, T b) { return wrapping(a) * wrapping(b); }
#define INPUTS 1
#define EACH_INPUT(X) X(0, f16)
#define OUTPUTS 1
#define EACH_STORED(X) X(0, f16)
#define EACH_REDUCED(X)
struct Scalars { Slot slots[1]; };
struct Results { f16 y0; };
Results evaluate(const Scalars& scalars, f16 x0) {
    const f16 v0 = x0;
    const f16 v1 = scalars.slots[0].get<f16>();
    const f32 v2 = cast<f32>(v0);
    const f32 v3 = cast<f32>(v1);
    const f32 v4 = Multiply(v2, v3);
    const f16 v5 = cast<f16>(v4);
    return {v5};
}
";
        assert_eq!(source(&program), expected);
    }
}
