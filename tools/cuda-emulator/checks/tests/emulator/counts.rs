//! The counts of launches, waits and traffic.

use crate::gpu::*;

/// `launches`, `library_calls`, `waits`, `instructions`, `read`, `written`, `accesses` and `uncoalesced`, after `calls`.
pub fn counts() -> [u64; 9] {
    let mut counts = [0; 9];
    extension::<extern "C" fn(&mut [u64; 9])>("cuemuCounts")(&mut counts);
    counts
}

fn change(work: impl FnOnce()) -> [u64; 9] {
    let before = counts();
    work();
    let after = counts();
    std::array::from_fn(|i| after[i] - before[i])
}

#[test]
fn traffic_is_counted_by_warp_and_only_in_global_memory() {
    let gpu = Gpu::new();
    let (x, y) = (gpu.upload(&[1f32; 1024]), gpu.allocate(4096));
    // Two warps run each. The figures are the bytes read and written, the accesses, and the uncoalesced ones.
    for (body, want) in [
        ("y[i] = x[i];", [256, 256, 4, 0]),
        ("y[i] = x[i + 1];", [256, 256, 4, 0]),
        ("y[i] = x[63 - i];", [256, 256, 4, 0]),
        ("y[i] = x[2 * i];", [256, 256, 4, 0]),
        ("y[i] = x[8 * i];", [256, 256, 4, 2]),
        ("y[4 * i] = x[i];", [256, 256, 4, 2]),
        ("y[i] = x[0];", [8, 256, 4, 0]),
        ("if (i < 3) y[i] = x[i];", [12, 12, 2, 0]),
        ("((float4*)y)[i] = ((float4*)x)[i];", [1024, 1024, 4, 0]),
        ("atomicAdd(y + i, 1);", [256, 256, 2, 0]),
        ("__shared__ float s[512]; s[8 * i] = i; __syncthreads(); y[i] = s[8 * (63 - i)];", [0, 256, 2, 0]),
    ] {
        let kernel = gpu.kernel(&format!("KERNEL k(float* x, float* y) {{ int i = threadIdx.x; {body} }}"));
        let found = change(|| {
            ok(gpu.launch(kernel, 1, 64, &[&[x], &[y]]));
            ok(gpu.synchronize());
        });
        assert_eq!(found[5..], want, "{body}");
    }
}

#[test]
fn launches_and_waits_are_counted() {
    let gpu = Gpu::new();
    let (kernel, x) = (gpu.kernel("KERNEL k() {}"), gpu.allocate(200));
    let queued = change(|| unsafe {
        ok(gpu.launch(kernel, 1, 1, &[]));
        ok(cuMemsetD8Async(x, 0, 100, gpu.stream));
        ok(cuMemcpyDtoDAsync_v2(x + 100, x, 60, gpu.stream));
    });
    assert_eq!(queued[..7], [3, 3, 0, 0, 0, 60, 160]);
    let waited = change(|| unsafe {
        gpu.download::<u8>(x, 1);
        ok(gpu.synchronize());
        ok(cuCtxSynchronize());
    });
    assert_eq!(waited[..4], [3, 0, 0, 3]);
}
