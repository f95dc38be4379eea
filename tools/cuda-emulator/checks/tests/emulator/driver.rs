//! The driver's own behaviour: images, pools, events, threads, forks, and the interface for other stand-ins.

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

use crate::gpu::*;

fn load(image: &[u8]) -> CUresult {
    unsafe { cuModuleLoadData(&mut null_mut(), image.as_ptr().cast()) }
}

#[test]
fn images_that_cannot_run_are_errors() {
    let _gpu = Gpu::new();
    let source = "KERNEL k(int* x) { *x = 1; }";
    let cubin = compile(source, "sm_90").unwrap();
    ok(load(&cubin));
    assert_eq!(load(&compile(source, "sm_80").unwrap()), CUDA_ERROR_NO_BINARY_FOR_GPU);
    for at in [0, 0x22, 0x2b, 0x3d, 500, cubin.len() - 40, cubin.len() - 1] {
        let mut damaged = cubin.clone();
        damaged[at] ^= 0x40;
        assert_eq!(load(&damaged), CUDA_ERROR_INVALID_IMAGE, "byte {at}");
    }
    for unknown in ["pmevent 1;", "{ .reg .s32 t; add.sat.s32 t, 1, 2; }"] {
        let cubin = compile(&format!("KERNEL k() {{ asm volatile(\"{unknown}\"); }}"), "sm_90").unwrap();
        assert_eq!(load(&cubin), CUDA_ERROR_INVALID_PTX);
    }
}

#[test]
fn compiling_for_every_architecture_refuses_what_one_lacks() {
    let source = "KERNEL k(int* x) { asm(\"redux.sync.add.s32 %0, %0, -1;\" : \"+r\"(*x)); }";
    let all = std::env::var("CUDA_EMULATOR_COMPILE_ALL").is_ok_and(|value| value == "1");
    assert_eq!(compile(source, "sm_90").is_none(), all);
}

#[test]
fn a_pool_has_a_cap_and_gives_memory_back() {
    use CUmemPool_attribute::*;
    const MIB: usize = 1 << 20;
    let gpu = Gpu::new();
    unsafe {
        let mut properties: CUmemPoolProps = std::mem::zeroed();
        properties.allocType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        properties.maxSize = 8 * MIB;
        let pool = get(|out| cuMemPoolCreate(out, &properties));
        let reserved = || {
            get(|out: *mut usize| {
                cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, out.cast())
            })
        };
        for mut threshold in [0, 6 * MIB] {
            ok(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, (&raw mut threshold).cast()));
            let x = get(|out| cuMemAllocFromPoolAsync(out, 6 * MIB, pool, gpu.stream));
            assert_eq!(cuMemAllocFromPoolAsync(&mut 0, 6 * MIB, pool, gpu.stream), CUDA_ERROR_OUT_OF_MEMORY);
            assert!(gpu.download::<f32>(x, 1)[0].is_nan());
            ok(cuMemFreeAsync(x, gpu.stream));
            assert_eq!(cuMemFreeAsync(x, gpu.stream), CUDA_ERROR_INVALID_VALUE);
            ok(gpu.synchronize());
            assert_eq!(reserved(), threshold);
        }
        ok(cuMemPoolTrimTo(pool, 0));
        assert_eq!(reserved(), 0);
        assert_eq!(cuMemAlloc_v2(&mut 0, usize::MAX), CUDA_ERROR_OUT_OF_MEMORY);
    }
}

#[test]
fn polling_an_event_ends_and_the_legacy_stream_waits_for_blocking_ones() {
    let gpu = Gpu::new();
    let (x, mut got) = (gpu.allocate(1), 0u8);
    unsafe {
        let event = get(|out| cuEventCreate(out, 0));
        ok(cuEventRecord(event, gpu.stream));
        assert_eq!(cuEventQuery(event), CUDA_ERROR_NOT_READY);
        ok(cuEventQuery(event));
        assert_eq!(get(|out| cuEventElapsedTime_v2(out, event, event)), 0.0);

        ok(cuMemsetD8Async(x, 7, 1, 2 as CUstream));
        ok(cuMemcpyDtoHAsync_v2((&raw mut got).cast(), x, 1, 1 as CUstream));
    }
    assert_eq!(got, 7);
}

#[test]
fn each_thread_needs_a_context() {
    let _gpu = Gpu::new();
    let unbound = std::thread::spawn(|| unsafe { cuMemAlloc_v2(&mut 0, 1) });
    assert_eq!(unbound.join().unwrap(), CUDA_ERROR_INVALID_CONTEXT);
}

#[test]
fn cudarcs_safe_layer_runs_from_many_threads() {
    let _gpu = Gpu::new();
    let ptx = cudarc::nvrtc::compile_ptx("extern \"C\" __global__ void k(int* x) { x[threadIdx.x] *= 2; }")
        .unwrap();
    std::thread::scope(|scope| {
        for i in 0..4 {
            let ptx = ptx.clone();
            scope.spawn(move || {
                let context = CudaContext::new(i as usize % 2).unwrap();
                let (stream, module) = (context.new_stream().unwrap(), context.load_module(ptx).unwrap());
                let (kernel, mut x) =
                    (module.load_function("k").unwrap(), stream.clone_htod(&[i; 40]).unwrap());
                let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (40, 1, 1), shared_mem_bytes: 0 };
                unsafe { stream.launch_builder(&kernel).arg(&mut x).launch(shape) }.unwrap();
                assert_eq!(stream.clone_dtoh(&x).unwrap(), [2 * i; 40]);
            });
        }
    });
}

/// The wait status of a forked child that exits with the result of `body`.
fn in_child(body: impl FnOnce() -> i32) -> i32 {
    let mut status = 0;
    unsafe {
        match libc::fork() {
            0 => libc::_exit(body()),
            child => libc::waitpid(child, &mut status, 0),
        };
    }
    status
}

#[test]
fn a_forked_child_has_no_cuda_and_the_host_cannot_read_device_memory() {
    let gpu = Gpu::new();
    let x = gpu.allocate(4);
    assert_eq!(
        libc::WEXITSTATUS(in_child(|| unsafe { cuInit(0) } as i32)),
        CUDA_ERROR_NOT_INITIALIZED as i32
    );
    assert!(
        std::os::unix::fs::FileExt::read_at(&std::fs::File::open("/proc/self/mem").unwrap(), &mut [0], x)
            .is_err()
    );
}

#[test]
fn a_callback_runs_in_stream_order_with_checked_memory() {
    type Callback = unsafe extern "C" fn(*mut c_void, i32);
    unsafe extern "C" fn negate(address: *mut c_void, run: i32) {
        let translate = extension::<extern "C" fn(u64, usize, usize) -> *mut i32>("cuemuTranslate");
        if run != 0
            && let Some(x) = unsafe { translate(address as u64, 4, 4).as_mut() }
        {
            *x = -*x;
        }
    }
    for (offset, fault) in [(4, CUDA_ERROR_ILLEGAL_ADDRESS), (1, CUDA_ERROR_MISALIGNED_ADDRESS)] {
        let gpu = Gpu::new();
        let enqueue = extension::<extern "C" fn(CUstream, Callback, u64) -> CUresult>("cuemuEnqueue");
        let x = gpu.upload(&[5]);
        ok(enqueue(gpu.stream, negate, x));
        assert_eq!(gpu.download::<i32>(x, 1), [-5]);
        ok(enqueue(gpu.stream, negate, x + offset));
        assert_eq!(gpu.synchronize(), fault);
    }
}

#[test]
fn an_event_can_stand_for_a_whole_context_or_hold_one_back() {
    let gpu = Gpu::new();
    let (x, event) = (gpu.upload(&[0u8]), unsafe { get(|out| cuEventCreate(out, 2)) });
    ok(gpu.synchronize());
    unsafe {
        let other = get(|out| cuStreamCreate(out, 1));
        ok(cuMemsetD8Async(x, 1, 1, other));
        assert_eq!(gpu.download::<u8>(x, 1), [0]);
        ok(cuCtxRecordEvent(gpu.context, event));
        ok(cuStreamWaitEvent(gpu.stream, event, 0));
        assert_eq!(gpu.download::<u8>(x, 1), [1]);

        ok(cuMemsetD8Async(x, 2, 1, other));
        ok(cuEventRecord(event, other));
        ok(cuCtxWaitEvent(gpu.context, event));
        let (mut value, later) = (0u8, get(|out| cuStreamCreate(out, 1)));
        ok(cuMemcpyDtoHAsync_v2((&raw mut value).cast(), x, 1, later));
        assert_eq!(value, 2);
    }
}
