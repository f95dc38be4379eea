//! Nothing crashes, hangs or leaks: among many threads, after a panic or a fork, short of memory, or at huge sizes.

#[allow(unsafe_code)]
mod concurrency;
mod huge;
mod leaks;
mod shortage;
mod workload;

/// Runs `work` on a new pool, and waits until its threads have ended and freed what they kept.
fn on_new_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let mut handles = Vec::new();
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|worker| {
        handles.push(std::thread::spawn(|| worker.run()));
        Ok(())
    });
    let result = builder.build().unwrap().install(work);
    handles.into_iter().for_each(|handle| handle.join().unwrap());
    result
}
