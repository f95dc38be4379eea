//! A second device whose memory the host cannot touch.
//!
//! It computes with the CPU's code, but hands out addresses with high bits flipped, so anything above
//! the back-end boundary that reads one crashes.

mod fourier;
mod solvers;

use std::cell::Cell;

use ndium::random::Generator;
use ndium::{Array, Device, Error, Keep, View, array, blas, io, linalg, s, with_device};
use ndium_core::plan::Plan;
use ndium_core::primitive::{Doubt, Pattern, Solver};
use ndium_core::{Address, Backend, Buffer, Call, Kernel, Operand, Primitive, Program, Report, Result};
use ndium_runtime::devices::CPU;

use crate::mistakes::{panic_of, refused};

struct Remote;

static BACKEND: &dyn Backend = &Remote;
const REMOTE: ndium_core::Device = ndium_core::Device::new(&BACKEND);

thread_local! {
    static TRANSFERS: Cell<usize> = const { Cell::new(0) };
    static BUFFERS: Cell<isize> = const { Cell::new(0) };
}

fn flip(address: Address) -> Address {
    Address(address.0.map_addr(|address| address ^ 0x00a5 << 48))
}

/// Runs `run` on the call as the host sees it.
fn flipped<R>(call: &Call<'_>, run: impl FnOnce(&Call<'_>) -> R) -> R {
    let on_host = |x: &Operand| Operand { address: flip(x.address), device: CPU, ..x.clone() };
    let [inputs, outputs] =
        [call.inputs, call.outputs].map(|all| all.iter().map(|x| on_host(x)).collect::<Vec<_>>());
    let [inputs, outputs] = [&inputs, &outputs].map(|all| all.iter().collect::<Vec<_>>());
    let Primitive::Sparse(sparse, pattern) = *call.primitive else {
        return run(&Call { inputs: &inputs, outputs: &outputs, ..*call });
    };
    let [starts, columns] = pattern.operands().map(on_host);
    // SAFETY: they are the pattern's own arrays.
    let primitive = &Primitive::Sparse(sparse, unsafe { Pattern::new(pattern.shape(), &starts, &columns) });
    run(&Call { primitive, inputs: &inputs, outputs: &outputs, ..*call })
}

struct RemoteKernel(Box<dyn Kernel>);

impl Kernel for RemoteKernel {
    unsafe fn run(&self, call: &Call<'_>) -> Result<()> {
        // SAFETY: the call is the same one.
        flipped(call, |call| unsafe { self.0.run(call) })
    }
}

fn layout(bytes: usize) -> std::alloc::Layout {
    std::alloc::Layout::from_size_align(bytes, 16).unwrap()
}

#[allow(unsafe_op_in_unsafe_fn, reason = "each method passes its own conditions on")]
// SAFETY: it is the CPU.
unsafe impl Backend for Remote {
    fn name(&self) -> &str {
        "remote"
    }
    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        BUFFERS.set(BUFFERS.get() + 1);
        // SAFETY: empty arrays take no buffer, and `release` frees this one.
        Ok(unsafe { Buffer::from_device(REMOTE, flip(Address(std::alloc::alloc(layout(bytes)))), bytes) })
    }
    unsafe fn release(&self, start: Address, bytes: usize) {
        BUFFERS.set(BUFFERS.get() - 1);
        std::alloc::dealloc(flip(start).0, layout(bytes));
    }
    unsafe fn upload(&self, from: *const u8, to: Address, bytes: usize) -> Result<()> {
        TRANSFERS.set(TRANSFERS.get() + 1);
        CPU.upload(from, flip(to), bytes)
    }
    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()> {
        TRANSFERS.set(TRANSFERS.get() + 1);
        CPU.download(flip(from), to, bytes)
    }
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
    fn prepare(&'static self, program: Program, plan: Plan) -> Box<dyn Kernel> {
        Box::new(RemoteKernel(CPU.backend().prepare(program, plan)))
    }
    unsafe fn run(&self, call: &Call<'_>) -> Result<Report> {
        let across = |(buffer, dtype, len): (Buffer, ndium_core::DType, usize)| {
            let copy = if len == 0 { Buffer::EMPTY } else { self.allocate(len * dtype.size()).unwrap() };
            CPU.upload(buffer.start().0, flip(copy.start()), len * dtype.size()).map(|()| (copy, dtype, len))
        };
        match flipped(call, |call| CPU.run(call))? {
            Report::Made(vectors) => vectors.into_iter().map(across).collect::<Result<_>>().map(Report::Made),
            // A GPU does not check its eigenvectors.
            Report::Solved(Ok(_)) if matches!(call.primitive, Primitive::Solver(Solver::Eig { .. }, _)) => {
                Ok(Report::Solved(Ok(Doubt::Scale)))
            }
            report => Ok(report),
        }
    }
}

fn remote() -> Device {
    REMOTE.into()
}

#[test]
fn a_program_gives_the_same_results_there_without_a_transfer() {
    let program = |device| {
        let (mut x, order) = with_device(device, || {
            let mut rng = Generator::new(1);
            (rng.normal([50, 8], 0.0, 1.0) + Array::linspace(0.0, 1.0, 8), rng.permutation(50))
        });
        let before = TRANSFERS.get();
        x -= x.mean_axis(Keep(0));
        x.update(|x| x.tanh() * 2.0);
        blas::axpy(0.5, &x.take(&order, 0), &mut x);
        let values = linalg::eigh(&x.t().matmul(&x)).unwrap().values;
        let results = [
            values,
            x.var_axis(1, 0),
            x.t().flatten().to_owned(),
            x.argmax_axis(0).cast(),
            x.slice(s![..0]).sum_axis(0),
        ];
        assert!(TRANSFERS.get() == before && results.iter().all(|result| result.device() == device));
        results
    };
    assert_eq!(program(remote()), program(Device::cpu()));
    assert_eq!(BUFFERS.get(), 0);
}

#[test]
fn rows_are_taken_and_pushed_there_without_a_transfer() {
    let program = |device| {
        let (mut a, mut table) =
            with_device(device, || (Array::arange(0.0, 12.0, 1.0).into_shape([4, 3]), Array::zeros((0, 3))));
        let before = TRANSFERS.get();
        ndium::Zip::indexed(a.rows_mut()).for_each(|i: usize, mut row| row *= i as f64);
        a.rows().rev().for_each(|row| table.push_row(row).unwrap());
        table.append(1, a.columns().sum::<Array<_>>().expand_dims(1)).unwrap();
        let results = [table, a.columns().collect()];
        assert!(TRANSFERS.get() == before && results.iter().all(|result| result.device() == device));
        (results, a.row(1).dot(&a.row(2)))
    };
    assert_eq!(program(remote()), program(Device::cpu()));
}

#[test]
fn the_blas_and_sparse_vectors_run_there() {
    let program = |device| {
        with_device(device, || {
            let mut a = Generator::new(2).uniform([6, 6], 1.0, 2.0);
            let (mut x, mut y) = (a.slice(s![0]).to_owned(), a.slice(s![.., 1]).to_owned());
            blas::gemv(0.5, &a, &x, 2.0, &mut y);
            blas::rot(&mut x, a.slice_mut(s![..;-1, 2]), 0.6, 0.8);
            blas::swap(&mut x, &mut y);
            blas::scal(blas::dot(&x, &y) / blas::nrm2(&a.t()) / blas::asum(&x), &mut y);
            blas::syr(blas::Triangle::Upper, 2.0, &x, &mut a);
            blas::copy(&y, a.slice_mut(s![blas::iamax(&x).unwrap()]));
            let sparse = ndium::sparse::SparseVec::new(6, array![4, 1], array![2.0, -3.0]).unwrap();
            sparse.axpy(sparse.dot(&x), a.slice_mut(s![.., 3]));
            (a, sparse.to_dense(), sparse.iamax())
        })
    };
    assert_eq!(program(remote()), program(Device::cpu()));
}

#[test]
fn sorts_sets_scans_and_masks_run_there_without_a_transfer() {
    let program = |device| {
        let x = with_device(device, || Generator::new(3).uniform([20, 30], -9.0, 9.0).cast::<i64>());
        let before = TRANSFERS.get();
        let found = x.t().unique_all();
        let mut results = x.nonzero();
        results.extend([
            x.sorted(0),
            x.argsort_descending(1),
            found.values.searchsorted(&x),
            x.filter(&x.isin(&x.slice(s![0, ..4]))),
            x.filter(&x.sum_axis(1).gt(0)),
            x.filter(&x.gt(100)),
            x.cumulative_sum_from_zero(0),
            x.slice(s![..;2]).cumulative_max(1),
        ]);
        results.extend([found.indices, found.inverse, found.counts]);
        assert!(TRANSFERS.get() == before && results.iter().all(|result| result.device() == device));
        results
    };
    assert_eq!(program(remote()), program(Device::cpu()));
    assert_eq!(BUFFERS.get(), 0);
}

#[test]
fn only_the_named_methods_read_across() {
    let here = array![[1.0, 2.0], [3.0, 4.0]];
    let there = here.t().to_device(remote()).unwrap().into_t();
    assert_eq!((there.to_vec(), there.slice(s![1, 0]).item(), there.sum()), (here.to_vec(), 3.0, 10.0));
    assert!(
        there.to_string() == here.to_string()
            && there.all_close(&here, 0.0, 0.0)
            && there.as_slice().is_none()
    );
    assert_eq!(there.slice(s![..;-1, 1]).to_device(Device::cpu()).unwrap().as_slice(), Some(&[4.0, 2.0][..]));

    let file = tempfile::NamedTempFile::new().unwrap();
    io::write_npy(&file, &there).unwrap();
    let loaded = with_device(remote(), || io::read_npy(&file)).unwrap();
    assert!(loaded.device() == remote() && loaded.cast::<f64>() == here);
    io::write_csv(&file, &there.t()).unwrap();
    assert_eq!(io::read_csv::<f64>(&file).unwrap(), here.t());
}

#[test]
#[rustfmt::skip]
fn mixing_devices_and_host_access_are_refused() {
    let (mut here, there) = (array![1.0, 2.0], with_device(remote(), || array![1.0, 2.0]));
    let mixed = |op| format!("{op}: one operand is on cpu and another on remote; move one with `to_device`");
    refused!(&here + &there => mixed("add"));
    refused!(here *= &there => mixed("multiply"));
    refused!(here.assign(there.lazy()) => mixed("assign"));
    refused!((here.lazy() - &there).eval() => mixed("subtract"));
    assert!(matches!(here.try_matmul(&there), Err(Error::MixedDevices { first, second, .. }) if first == Device::cpu() && Device::from(second) == remote()));

    let absent = |op| format!("{op} is not available on remote; copy the array to the CPU with `to_device`");
    refused!(there[0] => absent("indexing"));
    refused!(there.iter() => absent("iter"));
    refused!(there.map(|x| x) => absent("map"));
    refused!(here.zip_in_place(&there, f64::max) => absent("zip_in_place"));
    assert_eq!(there.as_ptr().unwrap_err().to_string(), absent("as_ptr"));
    assert_eq!(there.as_faer().unwrap_err().to_string(), absent("as_faer"));
    assert_eq!(there.as_ndarray::<ndarray::Ix1>().unwrap_err().to_string(), absent("as_ndarray"));
}

#[test]
fn serde_reads_from_there_and_constructs_there() {
    let json = serde_json::to_string(&with_device(remote(), || array![[1, 2], [3, 4]]).t()).unwrap();
    let back: Array<i32> = with_device(remote(), || serde_json::from_str(&json)).unwrap();
    assert_eq!((back.device(), back), (remote(), array![[1, 3], [2, 4]]));
}

#[test]
fn the_current_device_is_per_thread_and_restored() {
    let made = || Array::<u8>::zeros(1).device();
    with_device(remote(), || {
        assert_eq!((made(), std::thread::spawn(made).join().unwrap()), (remote(), Device::cpu()));
        assert_eq!(View::from_slice(&[1], 1).unwrap().device(), Device::cpu());
        assert!(panic_of(|| with_device(Device::cpu(), || panic!("inside"))).is_some());
        assert_eq!(made(), remote());
    });
    assert_eq!(made(), Device::cpu());
}
