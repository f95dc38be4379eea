//! The bare factorisations, of matrices that are finite and well scaled.

mod cholesky;
mod columns;
mod lu;
mod qr;

use std::sync::Mutex;

pub use cholesky::Cholesky;
use faer::Par;
pub use lu::Lu;
use ndium_host::threads;
use ndium_host::tuning::sparse::THREADED_FROM;
pub use qr::Qr;

use crate::Result;
use crate::memory::prepare_products;

/// The factors of a matrix `a` that has no more columns than rows.
pub trait Factors<T>: Send + Sync {
    /// Applies the pseudo-inverse of `a`, or of `a^H`, to one vector after another. Each has an element for each
    /// row of `a`, of which the first are used where fewer are needed. If `a` is singular, anything may result.
    fn solve(&self, adjoint: bool, x: &mut [T]) -> Result<()>;

    /// How many roundings apart the factors may leave two columns that are equal.
    fn roundings(&self) -> f64 {
        1.0
    }
}

/// Runs a factorisation by faer on the threads that ndium may use. `products` estimates its work in dense blocks.
fn with_threads<R: Send, F: FnOnce(Par) -> Result<R> + Send>(products: f64, work: F) -> Result<R> {
    let count = if products < THREADED_FROM { 1 } else { threads::count() };
    if count == 1 {
        return alone(products, work);
    }
    let shared = |work: F| {
        // One thread at a time, so that none takes the room that another has found.
        let lock = Mutex::new(());
        rayon::broadcast(|_| (lock.lock(), prepare_products()).1).into_iter().collect::<Result<()>>()?;
        work(Par::rayon(count))
    };
    // A broadcast would wait for threads that the pool's owner may be keeping busy, so only this one is prepared.
    if rayon::current_thread_index().is_some() {
        return prepare_products().and_then(|()| work(Par::rayon(count)));
    }
    // faer would use rayon's global pool, which has no threads in a forked child, and may have another number
    // than ndium was told to use. Beside work of this size, a new pool costs nothing.
    match rayon::ThreadPoolBuilder::new().num_threads(count).build() {
        Ok(pool) => pool.install(|| shared(work)),
        Err(_) => alone(products, work),
    }
}

fn alone<R>(products: f64, work: impl FnOnce(Par) -> Result<R>) -> Result<R> {
    if products > 0.0 {
        prepare_products()?;
    }
    work(Par::Seq)
}
