//! Programs with several outputs, against the same formulas one at a time.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::Over;
use ndium_core::{DType, Op, Reduction, Result};
use ndium_runtime::{DynRef, Formula, transfer};

use crate::trial::{Form, Trial, Values};

super::checks!(Nothing: several_outputs);

fn formulas(x: &DynRef) -> Result<[Formula<'_>; 2]> {
    Ok([x.lazy().unary(Op::Square)?, x.lazy().unary(Op::Square)?.binary(Op::Subtract, x)?])
}

fn several_outputs(trial: &mut Trial) -> Result<()> {
    let ways = [None, Some(Reduction::Sum), Some(Reduction::ArgMax)];
    // The longest takes a GPU two passes, and the host several tiles.
    let cases: [(&[usize], &[i128]); 4] =
        [(&[5, 7], &[0]), (&[40, 36], &[1]), (&[3, 9000], &[1]), (&[4, 5, 6], &[0, 2])];
    let pairs: Vec<_> = ways.iter().flat_map(|&first| ways.map(|second| [first, second])).collect();
    for (how, (shape, axes)) in trial.each(&pairs, &cases) {
        for form in [Form::C, Form::F] {
            // Sums of small whole numbers are exact in any order.
            let host = trial.draw(DType::I8, shape, Values::Any)?.lazy().cast(DType::F64)?.evaluate()?;
            let over = Over { axes: AxisSet::resolve("sum", axes.iter().copied(), shape)?, keep: false };
            let x = trial.place(&host, form)?;
            let [first, second] = formulas(&x)?;
            let together = Formula::evaluate_pair("pair", [(first, how[0]), (second, how[1])], over)?;
            for ((got, formula), how) in together.iter().zip(formulas(&host)?).zip(how) {
                let expected = match how {
                    Some(reduction) => formula.reduce("one", reduction, DType::F64, over)?,
                    None => formula.evaluate()?,
                };
                let [got_values, values] = [got, &expected]
                    .map(|x| transfer::to_vec::<f64>(&*x.lazy().cast(DType::F64)?.evaluate()?));
                assert_eq!(
                    (got.shape(), got_values?),
                    (expected.shape(), values?),
                    "{how:?} of {shape:?} over {axes:?}"
                );
            }
        }
    }
    Ok(())
}
