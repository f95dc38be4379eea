//! ND4J's binary format.
#![no_main]

// A `DataSet` starts with a byte of flags, and its labels may be its features over again.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| if matches!(bytes, [0, ..] | [1..64, 0, ..]) {
    ndium_fuzz::load(bytes, 2)
});
