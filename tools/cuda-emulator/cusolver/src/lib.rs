//! A stand-in for cuSOLVER's dense routines, which computes with the system's LAPACK.
//!
//! It refuses what NVIDIA's manual rules out, and runs late, on the handle's stream. What the manual leaves
//! unspecified becomes NaN. A factorisation of NaN or infinity, on which the real one may hang, is `info = -1`.
//!
//! Every function has the conditions of NVIDIA's of the same name.

#![allow(unsafe_code, non_snake_case, clippy::too_many_arguments, reason = "this is NVIDIA's C interface")]

mod batched;
mod factor;
mod handle;
mod lapack;
mod operand;
mod polar;
mod reflect;
mod spectral;

/// `cusolverStatus_t`, but for success.
#[derive(Clone, Copy, Debug)]
enum Error {
    NotInitialized = 1,
    InvalidValue = 3,
    ExecutionFailed = 6,
}

type Result<T = ()> = std::result::Result<T, Error>;

/// Runs the body of an exported function, and gives its status.
fn status(body: impl FnOnce() -> Result) -> i32 {
    body().map_or_else(|error| error as i32, |()| 0)
}

/// Refuses the call unless `rule` holds, and says which did not.
fn require(holds: bool, rule: &str) -> Result {
    if !holds {
        eprintln!("cuSOLVER stand-in: {rule}");
    }
    holds.then_some(()).ok_or(Error::InvalidValue)
}

/// The letter of LAPACK's that stands for a value of one of NVIDIA's enumerations, which count from 0.
fn letter(value: i32, letters: &[u8], rule: &str) -> Result<u8> {
    require((0..letters.len() as i32).contains(&value), rule)?;
    Ok(letters[value as usize])
}

fn triangle(uplo: i32) -> Result<u8> {
    letter(uplo, b"LU", "uplo is lower or upper")
}

fn mode(jobz: i32) -> Result<u8> {
    letter(jobz, b"NV", "jobz is with or without vectors")
}
