//! Links OpenBLAS, if that feature is on.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=OPENBLAS_LIB_DIR");
    if env::var_os("CARGO_FEATURE_OPENBLAS").is_none() {
        return;
    }
    if let Ok(folder) = env::var("OPENBLAS_LIB_DIR") {
        println!("cargo::rustc-link-search=native={folder}");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
    println!("cargo::rustc-link-lib=openblas");
}
