//! Element-wise work.

use ndium_core::{DType, Kind, Op, Order, Result, Scalar};
use ndium_ops::create;
use ndium_ops::random::Generator;
use ndium_runtime::{Arg, DynArray, DynRef, Formula, devices, elementwise};

use crate::compare::{close, same};
use crate::trial::{Form, Trial, Values};

super::checks!(Nothing: unary_operations, binary_operations, casts, copies, broadcasts, fused_formulas, sequences);

/// How far a result may be from the CPU's: the sum of both devices' bounds. Zero means the same bits.
fn roundings(op: Op, dtype: DType) -> f64 {
    use Op::*;
    let is_complex = dtype.kind() == Kind::Complex;
    let is_approximate = match op {
        Exp | Expm1 | Log | Log1p | Log2 | Log10 | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh
        | Tanh | Asinh | Acosh | Atanh | Erf | Pow | Atan2 | Hypot | LogAddExp => true,
        Cbrt | Erfc | Lgamma | Digamma | Sigmoid | Silu | Gelu | GeluTanh | Mish | GammaInc | GammaIncC => {
            true
        }
        Sqrt | Sign | Abs => is_complex,
        _ => false,
    };
    match dtype.size() {
        _ if !is_approximate => 0.0,
        2 => 1.0,
        _ if is_complex => 16.0,
        8 if matches!(op, GammaInc | GammaIncC) => 40.0,
        _ => 8.0,
    }
}

fn operations(trial: &mut Trial, arity: usize) -> Result<()> {
    let is_public = |op: &Op| !matches!(op, Op::NudgeF16 | Op::NudgeBF16);
    for op in Op::ALL.iter().copied().filter(|op| op.arity() == arity).filter(is_public) {
        // Each kind of type has code of its own, so a sample has one of each.
        for kind in [Kind::Bool, Kind::Signed, Kind::Unsigned, Kind::Float, Kind::Complex] {
            let takes = |dtype: &DType| dtype.kind() == kind && op.result(*dtype).is_some();
            let dtypes: Vec<_> = DType::ALL.iter().copied().filter(takes).collect();
            for (dtype, form) in if dtypes.is_empty() { Vec::new() } else { trial.some(&dtypes, Form::ALL) } {
                // The bound of a complex power holds only while its exponent is moderate.
                let second = if op == Op::Pow && kind == Kind::Complex { Values::Unit } else { Values::Any };
                let (a, b) = (
                    trial.twin(dtype, &[19, 35], form, Values::Any)?,
                    trial.twin(dtype, &[19, 35], Form::C, second)?,
                );
                let apply = |a: &DynRef, b: &DynRef| match arity {
                    1 => elementwise::unary(op, a),
                    _ => elementwise::binary(op, a, &Arg::Array(b), false),
                };
                let (what, got, expected) = (
                    format!("{} of {dtype}, {form:?}", op.name()),
                    apply(&a.device, &b.device)?,
                    apply(&a.host, &b.host)?,
                );
                match roundings(op, dtype) {
                    0.0 => same(what, &got, &expected)?,
                    roundings => {
                        // Near some of their zeros, these are a difference of larger terms.
                        let scale = match op {
                            Op::LogAddExp => 0.5,
                            Op::Lgamma | Op::Digamma => 1.0,
                            _ => 0.0,
                        };
                        close(what, &got, &expected, roundings, scale)?
                    }
                }
            }
        }
    }
    Ok(())
}

fn unary_operations(trial: &mut Trial) -> Result<()> {
    operations(trial, 1)
}

fn binary_operations(trial: &mut Trial) -> Result<()> {
    operations(trial, 2)
}

fn casts(trial: &mut Trial) -> Result<()> {
    for (i, &from) in DType::ALL.iter().enumerate() {
        // A sample goes to every fifth type, from a start that moves.
        let step = if trial.full { 1 } else { 5 };
        for &to in DType::ALL.iter().skip(i % step).step_by(step) {
            for (_, form) in trial.some(&[()], Form::ALL) {
                let x = trial.twin(from, &[23, 41], form, Values::Any)?;
                same(
                    format!("{from} to {to}, {form:?}"),
                    &*elementwise::cast(&x.device, to)?,
                    &*elementwise::cast(&x.host, to)?,
                )?;
            }
        }
    }
    Ok(())
}

/// Between layouts, with tiles and packs that are whole and that are cut short.
fn copies(trial: &mut Trial) -> Result<()> {
    let shapes: [&[usize]; 7] =
        [&[], &[1029], &[64, 32], &[3, 70, 45], &[500, 3], &[2, 3, 2, 3, 2, 3], &[0, 4]];
    for (dtype, form) in trial.each(DType::ALL, Form::ALL) {
        for shape in shapes {
            let (x, into) =
                (trial.twin(dtype, shape, form, Values::Any)?, Form::ALL[trial.rng.usize(..Form::ALL.len())]);
            let mut target = trial.twin(dtype, shape, into, Values::Small)?.device;
            elementwise::assign(target.target(), Arg::Array(&x.device))?;
            same(format!("{dtype} {shape:?}, from {form:?} to {into:?}"), &target, &x.host)?;
        }
    }
    Ok(())
}

fn broadcasts(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(&[DType::U8, DType::F16, DType::F32, DType::ComplexF64], Form::ALL) {
        let mut a = trial.twin(dtype, &[5, 18, 48], form, Values::Any)?;
        for shape in [&[][..], &[48], &[18, 1], &[5, 1, 48]] {
            let b = trial.twin(dtype, shape, Form::C, Values::Small)?;
            elementwise::update(Op::Subtract, a.device.target(), &Arg::Array(&b.device), true)?;
            elementwise::update(Op::Subtract, a.host.target(), &Arg::Array(&b.host), true)?;
            same(format!("{dtype} {shape:?} less {form:?}"), &a.device, &a.host)?;
        }
    }
    Ok(())
}

/// Products and sums are not contracted, and more inputs cross than shared memory has room for.
fn fused_formulas(trial: &mut Trial) -> Result<()> {
    fn formula(arrays: &[&DynRef], scalar: Scalar) -> Result<DynArray> {
        let mut sum = Formula::from(arrays[0].view());
        for pair in arrays[1..].chunks(2) {
            let term = Formula::from(pair[0].view()).binary(Op::Multiply, pair[1].view())?;
            let is_larger = term.clone().unary(Op::RealPart)?.with_constant(Op::Greater, 0.25)?;
            sum = sum.binary(Op::Multiply, scalar)?.binary(Op::Add, is_larger.select(scalar, term)?)?;
        }
        sum.evaluate()
    }
    for (dtype, count) in trial.each(&[DType::F32, DType::F64, DType::ComplexF64], &[3, 15, 21]) {
        let twin = |i: usize| trial.twin(dtype, &[40, 33], Form::ALL[i % Form::ALL.len()], Values::Unit);
        let (twins, scalar) =
            ((0..count).map(twin).collect::<Result<Vec<_>>>()?, trial.scalar(dtype, Values::Unit));
        let (device, host): (Vec<_>, Vec<_>) = twins.iter().map(|twin| (&*twin.device, &*twin.host)).unzip();
        same(format!("{count} arrays of {dtype}"), &*formula(&device, scalar)?, &*formula(&host, scalar)?)?;
    }
    Ok(())
}

fn sequences(trial: &mut Trial) -> Result<()> {
    let both = [trial.device, devices::CPU];
    let [got, expected] = both.map(|device| {
        ndium_ops::ranges::arange(device, [3, 2000, 7].map(ndium_ops::Real::Whole), None, DType::I16)
    });
    same("arange", &*got?, &*expected?)?;
    let [got, expected] =
        both.map(|device| create::full("full", device, &[7, 5], Order::F, Scalar::new(-0.0f32)));
    same("full", &*got?, &*expected?)?;
    let mut generators = both.map(|device| (device, Generator::new(u64::MAX - 5)));
    for (dtype, len) in trial.each(&[DType::F16, DType::BF16, DType::F32, DType::F64], &[1, 6, 1003]) {
        let [zero, one] = [0.0, 1.0].map(|value| Scalar::from_f64(dtype, value));
        let [got, expected] =
            generators.each_mut().map(|(device, generator)| generator.uniform(*device, &[len], zero, one));
        same(format!("{len} uniform {dtype}"), &*got?, &*expected?)?;
        let [got, expected] =
            generators.each_mut().map(|(device, generator)| generator.normal(*device, &[len], zero, one));
        close(
            format!("{len} normal {dtype}"),
            &*got?,
            &*expected?,
            if dtype.size() == 2 { 1.0 } else { 8.0 },
            0.0,
        )?;
    }
    Ok(())
}
