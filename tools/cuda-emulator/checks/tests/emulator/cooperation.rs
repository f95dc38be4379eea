//! Kernels whose threads work together, and the interpreter's speed.

use std::time::Instant;

use crate::gpu::*;

#[test]
fn a_reduction_through_shuffles_shared_memory_and_an_atomic() {
    let gpu = Gpu::new();
    let kernel = gpu.kernel(
        "struct View { const int4* data; long long counts[3]; };
        KERNEL __launch_bounds__(256) k(const __grid_constant__ View view, long long which, int* total) {
            extern __shared__ int partial[];
            int sum = 0, t = threadIdx.x;
            for (long long i = blockIdx.x * blockDim.x + t; i < view.counts[which]; i += gridDim.x * blockDim.x) {
                int4 v = __ldg(view.data + i);
                sum += v.x + v.y + v.z + v.w;
            }
            for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
            if (t % 32 == 0) partial[t / 32] = sum;
            __syncthreads();
            if (t < 8) {
#if __CUDA_ARCH__ >= 800
                sum = __reduce_add_sync(0xff, partial[t]);
#endif
                if (t == 0) atomicAdd(total, sum);
            }
        }",
    );
    let values: Vec<i32> = (0..20_004).map(|i| i * 7 % 1000 - 300).collect();
    let total = gpu.upload(&[0]);
    let arguments: &[&[u64]] = &[&[gpu.upload(&values), 0, 5001, 0], &[1], &[total]];
    assert_eq!(gpu.launch(kernel, 3, 512, arguments), CUDA_ERROR_INVALID_VALUE);
    assert_eq!(gpu.launch(kernel, 0, 256, arguments), CUDA_ERROR_INVALID_VALUE);
    ok(gpu.launch(kernel, 3, 256, arguments));
    assert_eq!(gpu.download::<i32>(total, 1), [values.iter().sum::<i32>()]);
}

#[test]
fn votes_matches_and_shuffles() {
    type Case = (&'static str, fn(u32) -> u32);
    let cases: [Case; 9] = [
        ("__ballot_sync(~0u, t % 2)", |_| 0xaaaa_aaaa),
        ("__all_sync(~0u, t < 40) + 2 * __any_sync(~0u, t == 40)", |t| if t < 32 { 1 } else { 2 }),
        ("__match_any_sync(~0u, t / 4)", |t| 15 << (t % 32 / 4 * 4)),
        ("__shfl_up_sync(~0u, t, 3, 8)", |t| if t % 8 < 3 { t } else { t - 3 }),
        ("__shfl_xor_sync(~0u, t, 5)", |t| t ^ 5),
        ("__shfl_sync(t & 16 ? 0xffff0000 : 0xffff, t, 2, 16)", |t| t / 16 * 16 + 2),
        ("t % 4 ? 0 : __activemask()", |t| if t % 4 == 0 { 0x1111_1111 } else { 0 }),
        ("__syncthreads_count(t % 3 == 0)", |_| 22),
        ("(s[t] = t, __syncwarp(), s[t ^ 1])", |t| t ^ 1),
    ];
    let body: String = cases.iter().map(|case| format!("y[t] = {}; y += 64;", case.0)).collect();
    let gpu = Gpu::new();
    let kernel =
        gpu.kernel(&format!("KERNEL k(unsigned* y) {{ __shared__ int s[64]; int t = threadIdx.x; {body} }}"));
    let results = gpu.allocate(cases.len() * 256);
    ok(gpu.launch(kernel, 1, 64, &[&[results]]));
    for ((text, reference), got) in
        cases.iter().zip(gpu.download::<u32>(results, cases.len() * 64).chunks(64))
    {
        assert_eq!(got, (0..64).map(reference).collect::<Vec<_>>(), "{text}");
    }
}

#[test]
fn threads_run_in_the_order_asked_for() {
    let gpu = Gpu::new();
    let kernel =
        gpu.kernel("KERNEL k(int* next, int* y) { y[blockIdx.x * 70 + threadIdx.x] = atomicAdd(next, 1); }");
    let turns = gpu.allocate(4 * 140);
    ok(gpu.launch(kernel, 2, 70, &[&[gpu.upload(&[0])], &[turns]]));
    let mut want: Vec<i32> = (0..140).collect();
    if std::env::var("CUDA_EMULATOR_ORDER").is_ok_and(|order| order == "reverse") {
        want.reverse();
    }
    assert_eq!(gpu.download::<i32>(turns, 140), want);
}

#[test]
#[ignore = "a timing"]
fn speed() {
    const N: usize = 1 << 22;
    let gpu = Gpu::new();
    let (x, y) = (gpu.upload(&vec![0.5f32; N]), gpu.upload(&vec![1f32; N]));
    let instructions = || crate::counts::counts()[4];
    for (name, body, blocks, launches) in [
        ("axpy", "y[i] += 2 * x[i];", N / 256, 1),
        ("exp", "y[i] = expf(x[i]);", N / 256, 1),
        ("f64 log", "y[i] = log((double)x[i]);", N / 256, 1),
        (
            "shared",
            "__shared__ float s[256]; s[i % 256] = x[i]; __syncthreads(); y[i] = s[255 - i % 256];",
            N / 256,
            1,
        ),
        ("one block", "y[i] = x[i];", 1, 10_000),
    ] {
        let kernel = gpu.kernel(&format!(
            "KERNEL k(float* x, float* y) {{ int i = blockIdx.x * 256 + threadIdx.x; {body} }}"
        ));
        ok(gpu.synchronize());
        let (start, before) = (Instant::now(), instructions());
        (0..launches).for_each(|_| ok(gpu.launch(kernel, blocks, 256, &[&[x], &[y]])));
        ok(gpu.synchronize());
        let (time, count) = (start.elapsed(), instructions() - before);
        assert!(count as usize > blocks * 256);
        println!(
            "{name}: {:.0} million instructions/s, {:.1?} a launch",
            count as f64 / time.as_secs_f64() / 1e6,
            time / launches
        );
    }
}
