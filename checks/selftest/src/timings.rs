//! A GPU's speed at ndium's work, beside its speed at a plain copy and in cuBLAS called directly.

use std::ptr;
use std::time::{Duration, Instant};

use cudarc::cublas::sys::{self as cublas, cublasComputeType_t as Compute, cudaDataType as Type};
use cudarc::driver::sys as driver;
use ndium_core::layout::AxisSet;
use ndium_core::{DType, Op, Order, Result, Scalar};
use ndium_ops::reduce::{self, Statistic};
use ndium_ops::{blas, create};
use ndium_runtime::cuda::{CUBLAS, Gpu, vendor};
use ndium_runtime::{Arg, DynArray, Formula, elementwise, transfer};

use crate::trial::{Trial, Values};

const BANDWIDTH_GOAL: f64 = 85.0;
const PRODUCT_GOAL: f64 = 97.0;
const LAUNCH_GOAL: Duration = Duration::from_micros(10);

/// Each time is the best of this many rounds.
const ROUNDS: usize = 5;

struct Bench {
    gpu: &'static Gpu,
    /// The side of the matrices that are streamed, and of those that are multiplied.
    sides: [usize; 2],
    /// How long a round should take.
    round: Duration,
}

/// Prints the timings. With `small` they only show that each runs.
pub fn print(gpu: &'static Gpu, small: bool) -> Result<()> {
    // 256 MiB of `f32` is well beyond the last cache of any GPU so far.
    let (sides, round) =
        if small { ([64, 16], Duration::ZERO) } else { ([8192, 4096], Duration::from_millis(100)) };
    let (bench, mut handle, mut context) = (Bench { gpu, sides, round }, 0, ptr::null_mut());
    // SAFETY: the driver has started, and each call writes only to the place that it is given.
    unsafe {
        bench.check(driver::cuDeviceGet(&raw mut handle, gpu.ordinal() as i32).result())?;
        bench.check(driver::cuDevicePrimaryCtxRetain(&raw mut context, handle).result())?;
    }
    println!("{}: timings{}", gpu.device(), if small { ", at sizes too small to mean anything" } else { "" });
    // Launches are timed as a program makes them, with no context current. The direct calls need one.
    bench.launches()?;
    // SAFETY: the context is retained, and this thread pops what it pushed.
    unsafe {
        bench.check(driver::cuCtxPushCurrent_v2(context).result())?;
        let outcome = bench.bandwidth().and_then(|()| bench.products());
        bench.check(driver::cuCtxPopCurrent_v2(&raw mut context).result()).and(outcome)
    }
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

impl Bench {
    fn check<T>(&self, outcome: Result<T, impl std::fmt::Debug>) -> Result<T> {
        outcome.map_err(|status| {
            ndium_core::Error::device_fault(self.gpu.device(), format!("a direct call gave {status:?}"))
        })
    }

    /// The seconds that `work` takes on the GPU, once its kernels are compiled.
    fn time(&self, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        let mut round = |calls: u32| {
            let start = Instant::now();
            (0..calls).try_for_each(|_| work())?;
            self.gpu.device().synchronize().map(|()| start.elapsed().as_secs_f64() / f64::from(calls))
        };
        round(1)?;
        let calls = (self.round.as_secs_f64() / round(1)?).clamp(1.0, 1000.0) as u32;
        (0..ROUNDS).try_fold(f64::INFINITY, |best, _| Ok(best.min(round(calls)?)))
    }

    fn ones(&self, shape: &[usize]) -> Result<DynArray> {
        create::full("ones", self.gpu.device(), shape, Order::C, Scalar::one(DType::F32))
    }

    /// The bytes that are read and written each second.
    fn bandwidth(&self) -> Result<()> {
        let shape = [self.sides[0]; 2];
        let (a, b, mut c) = (self.ones(&shape)?, self.ones(&shape)?, self.ones(&shape)?);
        let (bytes, stream) =
            (a.layout().len() * size_of::<f32>(), ptr::without_provenance_mut(self.gpu.stream()));
        let [from, to] = [&a, &c].map(|x| x.address().0.addr() as u64);
        // SAFETY: both arrays have this many bytes, and outlive the wait.
        let copy = self
            .time(|| self.check(unsafe { driver::cuMemcpyDtoDAsync_v2(to, from, bytes, stream) }.result()))?;
        let rate = |passes: f64, seconds: f64| passes * bytes as f64 / seconds / 1e9;
        println!("  {:36} {:9.1} GB/s", format!("cuMemcpyDtoDAsync, f32 {shape:?}"), rate(2.0, copy));

        let row = |name: &str, passes: f64, work: &mut dyn FnMut() -> Result<()>| {
            let rate = [rate(passes, self.time(work)?), rate(2.0, copy)];
            let share = 100.0 * rate[0] / rate[1];
            println!(
                "  {name:36} {:9.1} GB/s     {share:5.1}% of the copy; goal {BANDWIDTH_GOAL}%: {}",
                rate[0],
                verdict(share >= BANDWIDTH_GOAL)
            );
            Ok(())
        };
        let (two, transposed) = (Scalar::new(2f32), b.view().transposed());
        row("a + b", 3.0, &mut || elementwise::binary(Op::Add, &a, &Arg::Array(&b), false).map(drop))?;
        row("c += 2", 2.0, &mut || elementwise::update(Op::Add, c.target(), &Arg::Scalar(two), false))?;
        row("c = 2 a + tanh(b), fused", 3.0, &mut || {
            let [a, b] = [&a, &b].map(|x| Formula::from(x.view()));
            a.binary(Op::Multiply, two)?.binary(Op::Add, b.unary(Op::Tanh)?)?.store("timing", c.target())
        })?;
        row("a + b.t()", 3.0, &mut || {
            elementwise::binary(Op::Add, &a, &Arg::Array(&transposed), false).map(drop)
        })?;
        for (name, axes) in [("sum along axis 0", 0..1), ("sum along axis 1", 1..2), ("sum along both", 0..2)]
        {
            let axes = AxisSet::resolve("sum", axes, &shape)?;
            row(name, 1.0, &mut || reduce::over(Statistic::Sum, a.view().into(), axes, false).map(drop))?;
        }
        Ok(())
    }

    fn products(&self) -> Result<()> {
        use cublas::cublasGemmAlgo_t::CUBLAS_GEMM_DFALT;
        use cublas::cublasOperation_t::CUBLAS_OP_N;
        let (side, device) = (self.sides[1], self.gpu.device());
        // A GPU draws less power on constant factors, and so runs faster.
        let values = transfer::to_device(
            &*Trial::new(device, false).draw(DType::F32, &[side; 2], Values::Unit)?,
            device,
        )?;
        let single = if self.gpu.settings().tf32 {
            Compute::CUBLAS_COMPUTE_32F_FAST_TF32
        } else {
            Compute::CUBLAS_COMPUTE_32F
        };
        for (dtype, kind, compute) in [
            (DType::F32, Type::CUDA_R_32F, single),
            (DType::F64, Type::CUDA_R_64F, Compute::CUBLAS_COMPUTE_64F),
            (DType::F16, Type::CUDA_R_16F, Compute::CUBLAS_COMPUTE_32F),
        ] {
            let [a, b, c] = [(); 3].map(|()| elementwise::cast(&values, dtype));
            let (a, b, c) = (a?, b?, c?);
            // This goes first, since it loads the library or says why it cannot.
            let ours = self.time(|| blas::matmul(dtype, &a, &b).map(drop))?;
            let ([a, b, c], n) = ([&a, &b, &c].map(|x| x.address().0.cast()), side as i64);
            let (one, zero) = (Scalar::one(dtype.working()), Scalar::zero(dtype.working()));
            // SAFETY: the context is current, and the three square matrices outlive the wait.
            let direct = unsafe {
                let mut handle = ptr::null_mut();
                self.check(vendor!(CUBLAS, cublas::cublasCreate_v2(&raw mut handle)).result())?;
                self.check(
                    vendor!(
                        CUBLAS,
                        cublas::cublasSetStream_v2(handle, ptr::without_provenance_mut(self.gpu.stream()))
                    )
                    .result(),
                )?;
                #[rustfmt::skip]
                let seconds = self.time(|| self.check(vendor!(CUBLAS, cublas::cublasGemmEx_64(
                    handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, one.as_ptr().cast(), b, kind, n, a, kind, n,
                    zero.as_ptr().cast(), c, kind, n, compute, CUBLAS_GEMM_DFALT,
                )).result()));
                self.check(vendor!(CUBLAS, cublas::cublasDestroy_v2(handle)).result()).and(seconds)?
            };
            let ([ours, direct], share) = (
                [ours, direct].map(|seconds| 2.0 * (side as f64).powi(3) / seconds / 1e12),
                100.0 * direct / ours,
            );
            println!(
                "  {:36} {ours:9.2} TFLOP/s  {share:5.1}% of cuBLAS's {direct:.2}; goal {PRODUCT_GOAL}%: {}",
                format!("matmul, {dtype} {:?}", [side; 2]),
                verdict(share >= PRODUCT_GOAL)
            );
        }
        Ok(())
    }

    /// The host's time alone. So few launches fit the driver's queue, and do not wait for the GPU.
    fn launches(&self) -> Result<()> {
        const CALLS: u32 = 200;
        let (a, mut c) = (self.ones(&[16])?, self.ones(&[16])?);
        let row = |name: &str, work: &mut dyn FnMut() -> Result<()>| {
            let best = (0..=ROUNDS).try_fold(Duration::MAX, |best, _| {
                self.gpu.device().synchronize()?;
                let start = Instant::now();
                (0..CALLS).try_for_each(|_| work()).map(|()| best.min(start.elapsed() / CALLS))
            })?;
            println!(
                "  {name:36} {:9.2} us       on the host; goal under {LAUNCH_GOAL:?}: {}",
                best.as_secs_f64() * 1e6,
                verdict(best < LAUNCH_GOAL)
            );
            self.gpu.device().synchronize()
        };
        row("a cached launch, c += a", &mut || {
            elementwise::update(Op::Add, c.target(), &Arg::Array(&a), false)
        })?;
        row("the same with a new result, a + a", &mut || {
            elementwise::binary(Op::Add, &a, &Arg::Array(&a), false).map(drop)
        })
    }
}
