//! Level 1, as programs and two kernels of our own. cuBLAS lacks half precision and zero strides here, and has
//! other rules for NaN.

use ndium_core::{DType, Kind, Op, Program, Reduction, Result, Scalar, Value};

use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;
use crate::stack::{self, Stack};

const PAIRS: &str = concat!(include_str!("../kernels/matrices.cuh"), include_str!("../kernels/pairs.cu"));

pub unsafe fn axpy(gpu: &Gpu, alpha: Scalar, x: Stack, y: Stack) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        stack::store(gpu, [x, y], y, |program, [x, y]| {
            let alpha = program.scalar(alpha);
            program.apply(Op::Multiply, [alpha, x]).and_then(|step| program.apply(Op::Add, [step, y]))
        })
    }
}

/// Exchanges `x` and `y`, or with `h` rotates them.
pub unsafe fn change_pair(gpu: &Gpu, x: Stack, y: Stack, h: Option<[[f64; 2]; 2]>) -> Result<()> {
    let types = [("T", x.dtype), ("Real", x.dtype.working().real())];
    let pair = Arguments::default().structure(x.words()).structure(y.words()).size(x.rows());
    let (name, arguments) = match h {
        None => ("swap", pair),
        Some(h) => ("rot", pair.structure(h.into_iter().flatten().map(f64::to_bits))),
    };
    // SAFETY: the caller's conditions.
    unsafe {
        gpu.launch(&Kernel { name, file: PAIRS, types: &types, ..Kernel::default() }, x.rows(), arguments)
    }
}

pub unsafe fn dot(gpu: &Gpu, x: Stack, conjugate: bool, y: Stack) -> Result<Scalar> {
    let working = x.dtype.working();
    // SAFETY: the caller's conditions.
    unsafe {
        stack::measure(gpu, Reduction::Sum, [x, y], working, |program, values| {
            let [x, y] = values.map(|value| program.cast(value, working));
            let x =
                if conjugate && working.kind() == Kind::Complex { program.apply(Op::Conj, [x])? } else { x };
            program.apply(Op::Multiply, [x, y])
        })
    }
}

/// Reduces, over the elements, the sum of `term` of each of their parts.
unsafe fn over_parts(
    gpu: &Gpu,
    reduction: Reduction,
    x: Stack,
    term: impl Fn(&mut Program, Value) -> Result<Value>,
) -> Result<Scalar> {
    let working = x.dtype.working();
    let formula = |program: &mut Program, [x]: [Value; 1]| {
        let x = program.cast(x, working);
        if working.kind() != Kind::Complex {
            return term(program, x);
        }
        let [re, im] = [Op::RealPart, Op::ImagPart]
            .map(|op| program.apply(op, [x]).and_then(|part| term(program, part)));
        program.apply(Op::Add, [re?, im?])
    };
    // SAFETY: the caller's conditions.
    unsafe { stack::measure(gpu, reduction, [x], working.real(), formula) }
}

/// Reduces `|re| + |im|`.
pub unsafe fn sizes(gpu: &Gpu, reduction: Reduction, x: Stack) -> Result<Scalar> {
    // SAFETY: the caller's conditions.
    unsafe { over_parts(gpu, reduction, x, |program, part| program.apply(Op::Abs, [part])) }
}

/// One pass, and a second on scaled elements if the squares left their type's range.
pub unsafe fn nrm2(gpu: &Gpu, x: Stack) -> Result<Scalar> {
    let real = x.dtype.working().real();
    let squares = |scale: f64| {
        let square = |program: &mut Program, part| {
            let scale = program.scalar(Scalar::from_f64(real, scale));
            program
                .apply(Op::Multiply, [scale, part])
                .and_then(|part| program.apply(Op::Multiply, [part, part]))
        };
        // SAFETY: the caller's conditions.
        unsafe { over_parts(gpu, Reduction::Sum, x, square).map(|sum| sum.to_complex().re) }
    };
    let (least, epsilon) = match real {
        DType::F32 => (f32::MIN_POSITIVE.into(), f32::EPSILON.into()),
        _ => (f64::MIN_POSITIVE, f64::EPSILON),
    };
    // The inverse of this power of two makes the square of the least subnormal normal.
    let down = least.sqrt() * epsilon;
    let norm = match squares(1.0)? {
        f64::INFINITY => squares(down)?.sqrt() / down,
        // Above this, all the squares that underflowed cost less than one rounding of the sum.
        sum if sum < least * 2.0 * x.rows() as f64 => squares(1.0 / down)?.sqrt() * down,
        sum => sum.sqrt(),
    };
    Ok(Scalar::from_f64(real, norm))
}
