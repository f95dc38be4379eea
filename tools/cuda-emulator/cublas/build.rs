//! Gives the library NVIDIA's name, by which the system finds it once it has been opened by its path.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcublas.so.13");
}
