//! Reductions by group, with atomics and by segments.

use ndium::Array;
use ndium_core::{DType, Result};
use ndium_ops::groups::{bincount, segment};
use ndium_ops::reduce::Statistic::{Max, Product, Sum};
use ndium_ops::statistics::histogram;
use ndium_runtime::DynArray;

use crate::compare::{close, same};
use crate::trial::{Form, Trial, Values};

pub fn grouped_reductions(trial: &mut Trial) -> Result<()> {
    let cases = [
        (Sum, DType::F64, [5000, 1], 7, Values::Unit),
        (Sum, DType::F32, [4200, 2], 2000, Values::Any),
        (Sum, DType::I32, [900, 3], 5, Values::Any),
        (Sum, DType::F32, [4500, 8], 3, Values::Unit),
        (Sum, DType::ComplexF32, [300, 1], 300, Values::Small),
        (Max, DType::I16, [9000, 1], 7000, Values::Any),
        (Product, DType::F64, [200, 2], 9, Values::Unit),
    ];
    for (statistic, dtype, shape @ [count, _], groups, values) in cases {
        // The first group has half the rows.
        let numbers = (0..count).map(|_| trial.rng.i64(-groups..groups).max(0)).collect();
        let (host, x) = (DynArray::from_vec(numbers, &[count])?, trial.twin(dtype, &shape, Form::C, values)?);
        let (what, placed) =
            (format!("{statistic:?} of {dtype} {shape:?} by group"), trial.place(&host, Form::C)?);
        let got = segment(statistic, &x.device, &placed, None)?;
        let scale = if statistic == Sum && dtype == DType::F64 { (count as f64).sqrt() } else { 0.0 };
        close(&what, &got, &*segment(statistic, &x.host, &host, None)?, 32.0, scale)?;
        same(format!("the same {what}"), &*segment(statistic, &x.device, &placed, None)?, &got)?;
        same(format!("the sizes in {what}"), &*bincount(&placed, None, 0)?, &*bincount(&host, None, 0)?)?;
    }
    // A histogram gives what lies in no bin a number that is out of range.
    for len in [20, 300, 5000] {
        let [x, edges] =
            [trial.draw(DType::F64, &[len], Values::Small)?, DynArray::from_vec(vec![-1.0, 0.5, 2.0], &[3])?];
        let [placed, placed_edges] = [&x, &edges].map(|x| trial.place(x, Form::C));
        let (placed, expected) = (placed?, histogram(&x, &edges, Some(&x))?);
        same(
            format!("a histogram of {len}"),
            &*histogram(&placed, &*placed_edges?, Some(&placed))?,
            &expected,
        )?;
    }
    // What is left when the large terms cancel is not lost.
    let terms = Array::from_fn([5000], |i| *[1e300, -1e300].get(i[0]).unwrap_or(&1.0));
    let [terms, numbers] = [terms, Array::zeros([5000])].map(|x| x.to_device(trial.device.into()));
    assert_eq!(terms?.segment_sum(&numbers?.cast::<i64>(), 1).to_vec(), [4998.0]);
    Ok(())
}
