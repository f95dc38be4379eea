//! The environment variables, each tried in a process of its own.

use std::hash::{DefaultHasher, Hash, Hasher};

use ndium::random::Generator;
use ndium::{Device, f16, memory};
use ndium_host::simd::Level;

use crate::support::rerun;
use crate::threads::threads_used;

/// Prints what the settings led to, for the other tests here to read.
#[test]
fn report() {
    let x = Generator::new(1).uniform([300, 1000], -50.0, 50f32);
    let exact = [x.lazy() * &x + 0.1, x.lazy().abs().sqrt() / 3.0, x.lazy().cast::<f16>().cast()]
        .map(|formula| formula.eval());
    let mut bits = DefaultHasher::new();
    for array in exact.iter().chain([&x.sum_axis(0), &x.sum_axis(1), &x.flatten().cumulative_sum(0)]) {
        array.iter().for_each(|value| value.to_bits().hash(&mut bits));
    }
    let threads = ndium_host::threads::count();
    assert_eq!(threads_used(threads).len(), threads);
    println!("\nlevel={}\nthreads={threads}\nbits={}", Level::active(), bits.finish());
    println!("cache={}\ndevice={:?}", memory::cache_limit(), Device::from_env());
}

fn reported(key: &str, variables: &[(&str, &str)]) -> String {
    let text = rerun(&["--exact", "settings::report"], variables);
    text.lines()
        .find_map(|line| line.strip_prefix(key))
        .unwrap_or_else(|| panic!("no {key} in {text}"))
        .to_owned()
}

#[test]
fn every_simd_level_passes_and_gives_the_same_bits() {
    let bits = reported("bits=", &[]);
    for level in Level::ALL.into_iter().filter(|&level| level <= Level::detect() && level != Level::active())
    {
        let forced = [("NDIUM_SIMD", level.name())];
        assert_eq!(
            (reported("level=", &forced), reported("bits=", &forced)),
            (level.to_string(), bits.clone())
        );
        rerun(
            &[
                "--skip",
                "settings::",
                "--skip",
                "allocations::",
                "--skip",
                "threads::",
                "--skip",
                "stress::",
                "--skip",
                "csv::",
                "--skip",
                "npy::",
            ],
            &forced,
        );
    }
}

#[test]
fn the_thread_count_is_obeyed() {
    let bits = reported("bits=", &[]);
    for threads in ["1", "5"] {
        let forced = [("NDIUM_NUM_THREADS", threads)];
        assert_eq!(
            (reported("threads=", &forced), reported("bits=", &forced)),
            (threads.to_owned(), bits.clone())
        );
    }
}

#[test]
fn the_cache_and_the_device_are_chosen() {
    assert_eq!(reported("cache=", &[("NDIUM_CACHE_BYTES", "12345")]), "12345");
    assert_eq!(reported("device=", &[("NDIUM_DEVICE", "CPU")]), "Ok(cpu)");
    assert!(
        reported("device=", &[("NDIUM_DEVICE", "gpu")]).contains("cannot use device `gpu`: expected `cpu`")
    );
}

#[test]
fn a_bad_value_is_reported_and_ignored() {
    let warning = |name, value| reported("ndium: ignoring ", &[(name, value)]);
    assert!(
        warning("NDIUM_SIMD", "mmx")
            .starts_with("NDIUM_SIMD=mmx: expected a level that this processor has (baseline")
    );
    assert_eq!(
        warning("NDIUM_NUM_THREADS", "0"),
        "NDIUM_NUM_THREADS=0: expected a whole number from 1 to 4096"
    );
}
