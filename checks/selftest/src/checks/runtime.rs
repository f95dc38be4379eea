//! A GPU's memory, settings and caches.

use std::process::Command;
use std::{env, fs, thread};

use ndium_core::{DType, Error, Op, Result, Scalar};
use ndium_ops::create;
use ndium_runtime::cuda::{Execution, Gpu, Placement, Settings};
use ndium_runtime::{Arg, Formula, devices, elementwise, transfer};

use crate::compare::same;
use crate::trial::{Form, Trial, Values};

super::checks!(
    Gpu: copies_between_gpus, many_threads, running_out_of_memory, the_pool_has_a_cap,
    the_pool_keeps_memory, execution_modes, pinned_placement, scalar_forms_in_place, one_addition,
    settings_from_the_environment, the_cache_on_disk,
);

/// Runs `work` with other settings.
pub fn with_settings(
    trial: &mut Trial,
    change: impl FnOnce(Settings) -> Settings,
    work: impl FnOnce(&mut Trial) -> Result<()>,
) -> Result<()> {
    struct Restore(&'static Gpu, Settings);

    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = self.0.configure(self.1);
        }
    }

    let restore = Restore(trial.gpu(), trial.gpu().settings());
    trial.gpu().configure(change(restore.1))?;
    work(trial)
}

/// Runs `work` in each kind of memory, with every setting that narrows or slows a launch.
pub fn with_tight_settings(trial: &mut Trial, work: impl Fn(&mut Trial) -> Result<()>) -> Result<()> {
    let tight = |settings: Settings| {
        settings.execution(Execution::Sequential).max_block(64).max_grid(256).debug(true)
    };
    [Placement::Device, Placement::Pinned].into_iter().try_for_each(|placement| {
        with_settings(trial, |settings| tight(settings).placement(placement), &work)
    })
}

/// The source is still being computed when the copy is asked for, and is overwritten right after.
fn copies_between_gpus(trial: &mut Trial) -> Result<()> {
    [Placement::Device, Placement::Pinned].into_iter().try_for_each(|placement| {
        with_settings(trial, |settings| settings.placement(placement), copy_to_each_other_gpu)
    })
}

fn copy_to_each_other_gpu(trial: &mut Trial) -> Result<()> {
    let own = trial.device;
    for other in devices::all().into_iter().filter(|&other| other != devices::CPU && other != own) {
        let (mut x, gpu) =
            (trial.twin(DType::I32, &[50, 40], Form::C, Values::Any)?, Gpu::of(other).expect("it is a GPU"));
        let (before, one) = (gpu.statistics()?, Arg::Scalar(Scalar::new(1)));
        elementwise::update(Op::Add, x.device.target(), &one, false)?;
        let copy = transfer::to_device(&x.device, other)?;
        elementwise::update(Op::Add, x.device.target(), &one, false)?;
        trial.device.synchronize()?;
        let after = gpu.statistics()?;
        assert_eq!((after.peer_copies, after.uploads), (before.peer_copies + 1, before.uploads));
        same(format!("a copy to {other}"), &copy, &*elementwise::binary(Op::Add, &x.host, &one, false)?)?;
        assert!(matches!(
            elementwise::binary(Op::Add, &copy, &Arg::Array(&x.device), false),
            Err(Error::MixedDevices { .. })
        ));
    }
    Ok(())
}

fn many_threads(trial: &mut Trial) -> Result<()> {
    let shared = trial.twin(DType::I64, &[300], Form::C, Values::Any)?;
    let work = |factor: i64| {
        (0..20).try_for_each(|turn| {
            let factor = Arg::Scalar(Scalar::new(factor + turn));
            let [got, expected] =
                [&shared.device, &shared.host].map(|x| elementwise::binary(Op::Multiply, x, &factor, false));
            same("a thread's product", &*got?, &*expected?)
        })
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|i| scope.spawn(move || work(100 * i))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
    })
}

fn running_out_of_memory(trial: &mut Trial) -> Result<()> {
    let before = trial.gpu().statistics()?.used_bytes;
    let error = create::zeros("zeros", trial.device, &[1 << 44], DType::U8).err();
    assert!(
        matches!(error, Some(Error::OutOfMemory { bytes, device, .. }) if (bytes, device.0) == (1 << 44, trial.device)),
        "{error:?}"
    );
    assert_eq!(trial.gpu().statistics()?.used_bytes, before);
    one_addition(trial)
}

fn the_pool_has_a_cap(trial: &mut Trial) -> Result<()> {
    let cap = trial.gpu().statistics()?.used_bytes + 3000;
    with_settings(
        trial,
        |settings| settings.pool_cap(Some(cap)),
        |trial| {
            let take = || create::zeros("zeros", trial.device, &[2000], DType::U8);
            let first = take()?;
            assert!(matches!(take(), Err(Error::OutOfMemory { bytes: 2000, .. })));
            drop(first);
            take().map(drop)
        },
    )
}

fn the_pool_keeps_memory(trial: &mut Trial) -> Result<()> {
    const BYTES: usize = 64 << 20;
    with_settings(
        trial,
        |settings| settings.placement(Placement::Device).pool_cap(None),
        |trial| {
            let gpu = trial.gpu();
            gpu.trim()?;
            let (before, buffer) = (gpu.statistics()?, trial.device.allocate(BYTES)?);
            assert_eq!(gpu.statistics()?.used_bytes, before.used_bytes + BYTES);
            drop(buffer);
            trial.device.synchronize()?;
            let kept = gpu.statistics()?;
            assert!(
                kept.used_bytes == before.used_bytes
                    && kept.peak_bytes >= BYTES
                    && kept.reserved_bytes >= BYTES,
                "{kept:?}"
            );
            gpu.trim()?;
            assert!(gpu.statistics()?.reserved_bytes < kept.reserved_bytes);
            Ok(())
        },
    )
}

fn execution_modes(trial: &mut Trial) -> Result<()> {
    for (execution, waits) in [(Execution::Asynchronous, 0), (Execution::Sequential, 3)] {
        with_settings(
            trial,
            |settings| settings.execution(execution).debug(false),
            |trial| {
                let before = trial.gpu().statistics()?;
                (0..3).try_for_each(|_| create::zeros("zeros", trial.device, &[9], DType::F32).map(drop))?;
                let after = trial.gpu().statistics()?;
                assert_eq!(
                    (after.launches - before.launches, after.waits - before.waits),
                    (3, waits),
                    "{execution:?}"
                );
                Ok(())
            },
        )?;
    }
    assert!(trial.gpu().configure(trial.gpu().settings().max_block(31)).is_err());
    Ok(())
}

fn pinned_placement(trial: &mut Trial) -> Result<()> {
    trial.gpu().trim()?;
    let before = trial.gpu().statistics()?;
    with_settings(
        trial,
        |settings| settings.placement(Placement::Pinned),
        |trial| {
            // The second array takes the first one's block.
            for _ in 0..2 {
                let x = create::zeros("zeros", trial.device, &[5000], DType::U8)?;
                let now = trial.gpu().statistics()?;
                assert_eq!(
                    (now.pinned_bytes, now.reserved_bytes),
                    (before.pinned_bytes + 5000, before.reserved_bytes)
                );
                assert!(matches!(x.host_address("index"), Err(Error::Unsupported { .. })));
            }
            one_addition(trial)
        },
    )?;
    trial.gpu().trim()?;
    assert_eq!(trial.gpu().statistics()?.pinned_bytes, before.pinned_bytes);
    Ok(())
}

/// ND4J's operations of an array with a scalar, on the size and with the settings of its own benchmark.
fn scalar_forms_in_place(trial: &mut Trial) -> Result<()> {
    use Op::*;
    let forward = [
        Add,
        Subtract,
        Multiply,
        Divide,
        Maximum,
        Minimum,
        Rem,
        Equal,
        NotEqual,
        Less,
        LessEqual,
        Greater,
        GreaterEqual,
    ];
    let forms: Vec<_> =
        forward.map(|op| (op, false)).into_iter().chain([(Subtract, true), (Divide, true)]).collect();
    let start = trial.draw(DType::F32, &[784, 1000], Values::Small)?;
    with_tight_settings(trial, |trial| {
        for form in [Form::C, Form::F] {
            let scalar = Scalar::new(2f32);
            for &(op, reversed) in &forms {
                let mut arrays = [trial.place(&start, form)?, elementwise::copy(&start)?];
                for x in &mut arrays {
                    let target = x.target();
                    let (a, b) = if reversed {
                        (scalar.into(), target.formula())
                    } else {
                        (target.formula(), scalar.into())
                    };
                    Formula::binary(a, op, b)?.cast(DType::F32)?.store(op.name(), target)?;
                }
                same(
                    format!("{} in place, {form:?}, reversed: {reversed}", op.name()),
                    &arrays[0],
                    &arrays[1],
                )?;
            }
            let mut x = trial.place(&start, form)?;
            elementwise::assign(x.target(), Arg::Scalar(scalar))?;
            assert!(transfer::to_vec::<f32>(&x)?.iter().all(|&value| value == 2.0));
        }
        Ok(())
    })
}

/// The smallest use of a GPU. The checks below run it in a new process, and read the counts that it prints.
fn one_addition(trial: &mut Trial) -> Result<()> {
    let (x, one) = (trial.twin(DType::F64, &[5000], Form::C, Values::Unit)?, Arg::Scalar(Scalar::new(1f64)));
    same(
        "a sum",
        &*elementwise::binary(Op::Add, &x.device, &one, false)?,
        &*elementwise::binary(Op::Add, &x.host, &one, false)?,
    )?;
    if env::var_os("NDIUM_SELFTEST_CHILD").is_some() {
        eprintln!("{:?} {:?}", trial.gpu().settings(), trial.gpu().statistics()?);
    }
    Ok(())
}

/// What `one_addition` prints on standard error in a process with these variables.
fn child(trial: &Trial, variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(env::current_exe().expect("the program has a path"));
    command
        .args(["--verbose", "--no-timings", "--device", trial.device.name(), "one_addition"])
        .env("NDIUM_SELFTEST_CHILD", "1");
    let output = command.envs(variables.iter().copied()).output().expect("the program starts");
    let printed = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stdout));
    printed
}

#[track_caller]
fn expect_printed(printed: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| printed.contains(part)), "expected {parts:?} in {printed}");
}

fn settings_from_the_environment(trial: &mut Trial) -> Result<()> {
    let variables = [
        ("NDIUM_CUDA_EXECUTION", "Sequential"),
        ("NDIUM_CUDA_PLACEMENT", "pinned"),
        ("NDIUM_CUDA_MAX_BLOCK", "100"),
        ("NDIUM_CUDA_MAX_GRID", "3"),
        ("NDIUM_CUDA_POOL_BYTES", "123456"),
        ("NDIUM_CUDA_DEBUG", "1"),
        ("NDIUM_CUDA_TF32", "1"),
    ];
    expect_printed(
        &child(trial, &variables),
        &["map, grid 3, block 64: ok", "Sequential", "Pinned", "Some(123456)", "tf32: true"],
    );
    expect_printed(
        &child(trial, &[("NDIUM_CUDA_MAX_BLOCK", "7")]),
        &["NDIUM_CUDA_MAX_BLOCK", "max_block: 1024"],
    );
    Ok(())
}

fn the_cache_on_disk(trial: &mut Trial) -> Result<()> {
    const COMPILED: &str = "compilations: 1, cache_hits: 0";
    const FOUND: &str = "compilations: 0, cache_hits: 1";
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let run = |folder: &std::path::Path, expected| {
        expect_printed(&child(trial, &[("NDIUM_CUDA_CACHE", &folder.to_string_lossy())]), &[expected])
    };
    run(folder.path(), COMPILED);
    run(folder.path(), FOUND);
    let file = fs::read_dir(folder.path())
        .ok()
        .and_then(|mut files| files.next()?.ok())
        .expect("the kernel was stored")
        .path();
    let damages: [fn(&mut Vec<u8>); 2] =
        [|bytes| bytes.truncate(5), |bytes| *bytes.iter_mut().nth_back(100).expect("it is long") ^= 1];
    for damage in damages {
        let mut bytes = fs::read(&file).expect("the kernel can be read");
        damage(&mut bytes);
        fs::write(&file, bytes).expect("the kernel can be written");
        run(folder.path(), COMPILED);
    }
    run(folder.path(), FOUND);
    // No folder can be made inside a file.
    run(&file.join("kernels"), COMPILED);
    Ok(())
}
