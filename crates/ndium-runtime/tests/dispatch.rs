//! What `dispatch` promises: checked operands, plans that are safe to reuse, and diagnostics that keep to their thread.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::primitive::{Blas, Map, Over, Sequence, Solver, Sort};
use ndium_core::{DType, Layout, Op, Order, Primitive, Program, Reduction, Scalar};
use ndium_runtime::devices::CPU;
use ndium_runtime::diagnostics::Scope;
use ndium_runtime::{Arg, DynArray, DynRef, Formula, SparsePattern, elementwise, evaluate, store, transfer};

fn ramp(shape: &[usize], first: f64) -> DynArray {
    DynArray::from_vec((0..shape.iter().product()).map(|i: usize| first + i as f64).collect(), shape).unwrap()
}

fn values(x: &DynRef) -> Vec<f64> {
    transfer::to_vec(x).unwrap()
}

#[test]
fn a_plan_serves_other_addresses_and_scalars_and_no_other_layout() {
    // There are more shapes than the cache holds, and each comes round again.
    for round in 0..3 {
        for (rows, len) in (2..22).flat_map(|rows| (2..22).map(move |len| (rows, len))) {
            let (a, row, scale) =
                (ramp(&[rows, len], round.into()), ramp(&[len], 1.0), 2.0 + f64::from(round));
            let flipped = a.view().flip(AxisSet::ALL).unwrap();
            for (x, is_flipped) in [(&*a, false), (&flipped, true)] {
                let formula =
                    x.lazy().binary(Op::Add, &*row).unwrap().with_constant(Op::Multiply, scale).unwrap();
                let element =
                    |i: usize| f64::from(round) + (if is_flipped { rows * len - 1 - i } else { i }) as f64;
                let expected: Vec<_> =
                    (0..rows * len).map(|i| (element(i) + 1.0 + (i % len) as f64) * scale).collect();
                assert_eq!(values(&formula.evaluate().unwrap()), expected);
            }
        }
    }
}

#[test]
fn each_output_of_a_pair_is_rescued_alone() {
    let x = DynArray::from_vec([1e308, 1e308, -1e308, -1e308].repeat(3000), &[12000]).unwrap();
    let small = x.lazy().with_constant(Op::Divide, 1e308).unwrap().unary(Op::Abs).unwrap();
    let over = Over { axes: AxisSet::ALL, keep: false };
    let pair =
        Formula::evaluate_pair("sum", [small, x.lazy()].map(|x| (x, Some(Reduction::Sum))), over).unwrap();
    assert_eq!(pair.map(|sum| values(&sum)[0]), [12000.0, 0.0]);
}

#[test]
fn operands_that_a_kernel_could_not_take_are_refused() {
    let (a, mut v) = (ramp(&[3, 4], 0.0), ramp(&[4], 0.0));
    let (transposed, integers) = (a.view().transposed(), elementwise::cast(&a, DType::I32).unwrap());
    let sort = |ranks| Primitive::Sort(Sort { descending: false, indices: false, ranks });
    let (mut program, mut other) = (Program::default(), Program::default());
    let foreign = [0, 1, 2].map(|input| other.input(input, DType::F64))[2];
    let own = program.input(0, DType::F64);
    let sum = program.apply(Op::Add, [own, foreign]).unwrap();
    program.output(sum, DType::F64, None);

    assert!(evaluate("sort", sort(&[3]), &[&a]).is_ok());
    for (primitive, inputs) in [
        (sort(&[]), &[&*transposed][..]),
        (sort(&[4]), &[&a]),
        (Primitive::Solver(Solver::Inverse, &[]), &[&a]),
        (Primitive::Solver(Solver::Svd { vectors: false, full: false }, &[]), &[&integers]),
        (Primitive::Blas(Blas::Matmul), &[&a, &a]),
        (Primitive::Blas(Blas::Dot(false)), &[&a, &v]),
        (Primitive::Map(Map::Apply(Op::Add)), &[&a, &integers]),
        (Primitive::Reduce(Reduction::Sum, DType::I32, Over::default()), &[&integers]),
        (Primitive::Program(&program, Over::default()), &[&a]),
    ] {
        assert!(evaluate("test", primitive, inputs).is_err(), "{primitive:?}");
    }
    assert!(store("test", Primitive::Generate(Sequence::Ramp), &[], v.target()).is_err());
    assert_eq!(values(&v), [0.0, 1.0, 2.0, 3.0]);
}

#[test]
fn a_sparse_pattern_is_checked() {
    let pattern = |starts: &[i32], columns: &[i32]| {
        let [starts, columns] = [starts, columns]
            .map(|list| DynArray::from_vec(list.to_vec(), &[list.len()]).unwrap().into_view());
        SparsePattern::new("test", [2, 3], starts, columns).is_ok()
    };
    assert!(pattern(&[0, 1, 2], &[2, 0]) && pattern(&[0, 0, 0], &[]));
    assert!(!pattern(&[0, 1, 2], &[3, 0]) && !pattern(&[0, 1, 2], &[-1, 0]));
    assert!(
        !pattern(&[1, 1, 2], &[2, 0])
            && !pattern(&[0, 3, 2], &[2, 0])
            && !pattern(&[0, 1, 3], &[2, 0])
            && !pattern(&[0, 2], &[2, 0])
    );
}

#[test]
#[should_panic = "every element is written"]
fn an_array_with_a_blank_left_is_not_returned() {
    let layout = Layout::dense("test", &[2, 3], Order::C).unwrap();
    let _ = DynArray::build(CPU, DType::F64, layout, |all| {
        all.split_at(1, 2)?.0.assign(Arg::Scalar(Scalar::new(1.0))).map(drop)
    });
}

#[test]
fn a_profile_sees_the_fast_path_and_only_its_own_thread() {
    let (a, scope) = (ramp(&[4, 4], 0.0), Scope::profile());
    std::thread::scope(|threads| drop(threads.spawn(|| elementwise::unary(Op::Exp, &a))));
    elementwise::binary(Op::Add, &a, &Arg::Array(&a), false).unwrap();
    elementwise::binary(Op::Add, &a, &Arg::Array(&a.view().slice(&[Index::At(0)]).unwrap()), false).unwrap();
    let profile = scope.recorded();
    let entries: Vec<_> =
        profile.entries().iter().map(|entry| (&*entry.name, entry.calls, entry.bytes)).collect();
    assert_eq!(entries, [("add", 2, (3 * 16 + 2 * 16 + 4) * 8)]);
}
