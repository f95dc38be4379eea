//! One operation of each family on a large array: that it is right, and that it stays within a budget.

mod table;

use ndium::{AnyArray, Array, Complex, with_device};
use ndium_core::{Kind, Result};
use ndium_runtime::cuda::Gpu;
use table::{COLUMNS, FAMILIES, Family, Inputs};

use crate::counts::{self, Cost, Work};
use crate::trial::Trial;

super::checks!(Nothing: real_sizes);

pub mod on_gpus {
    use super::budgets;

    crate::checks::checks!(Gpu: budgets);
}

/// Enough for the emulator's few multiprocessors to take the paths of large arrays.
const FEW_ROWS: usize = 128;
/// 2^24 elements, which give every multiprocessor of a real GPU many blocks.
const MANY_ROWS: usize = 16384;
/// The error allowed, over the largest element of a result. The CPU's own is part of it.
const TOLERANCE: f64 = 1e-4;

fn inputs(trial: &Trial, rows: usize) -> Inputs {
    with_device(trial.device.into(), || Inputs::new(rows))
}

fn real_sizes(trial: &mut Trial) -> Result<()> {
    let rows =
        if Gpu::of(trial.device).is_none() || counts::is_emulated() { FEW_ROWS / 4 } else { MANY_ROWS };
    let (device, host) = (inputs(trial, rows), with_device(ndium::Device::cpu(), || Inputs::new(rows)));
    for Family { name, work, .. } in FAMILIES {
        let (got, expected) = (work(&device), work(&host));
        assert_eq!((got.dtype(), got.shape()), (expected.dtype(), expected.shape()), "{name}");
        let tolerance =
            if matches!(got.dtype().kind(), Kind::Float | Kind::Complex) { TOLERANCE } else { 0.0 };
        let widen =
            |x: &AnyArray| -> Result<Array<Complex<f64>>> { x.cast().to_device(ndium::Device::cpu()) };
        let (got, expected) = (widen(&got)?, widen(&expected)?);
        let (error, size) = ((&got - &expected).abs().max(), expected.abs().max());
        assert!(error <= tolerance * size, "{name} is off by {error}, where the largest is {size}");
    }
    Ok(())
}

/// On the emulator it also prints each family's cost, as a table for the manual. A real GPU is held only to the waits,
/// since how work is cut into launches depends on the number of multiprocessors.
fn budgets(trial: &mut Trial) -> Result<()> {
    let (inputs, mut excesses) = (inputs(trial, FEW_ROWS), Vec::new());
    let in_arrays = |bytes: u64| bytes as f64 / (FEW_ROWS * COLUMNS * size_of::<f32>()) as f64;
    let mut table = String::from(
        "| work | launches | waits | traffic | least | uncoalesced |\n|---|---|---|---|---|---|\n",
    );
    for Family { name, work, least, budget } in FAMILIES {
        // The first call may make plans and handles.
        work(&inputs);
        let (_, Cost { waits, work }) = counts::measure(trial.gpu(), || work(&inputs))?;
        let mut figures = vec![("waits", waits as f64, budget.waits)];
        if let Some(Work { launches, read, written, uncoalesced }) = work {
            let ([read, written], percent) = ([read, written].map(in_arrays), 100.0 * uncoalesced);
            figures.extend([
                ("launches", launches as f64, budget.launches),
                ("arrays read", read, budget.read),
                ("arrays written", written, budget.written),
                ("percent uncoalesced", percent, budget.uncoalesced),
            ]);
            table += &format!(
                "| {name} | {launches} | {waits} | {:.2} | {least:.2} | {percent:.0}% |\n",
                read + written
            );
        }
        let over = figures.into_iter().filter(|(_, found, most)| found > most);
        excesses.extend(over.map(|(what, found, most)| format!("{name}: {found:.2} {what}, over {most}")));
    }
    if counts::is_emulated() {
        println!("Traffic is in arrays of {FEW_ROWS} x {COLUMNS} f32.\n{table}");
    }
    assert!(excesses.is_empty(), "{}", excesses.join("\n"));
    Ok(())
}
