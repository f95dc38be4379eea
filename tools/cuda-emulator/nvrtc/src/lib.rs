//! Stands in for `libnvrtc`. It passes every call to NVIDIA's library, and attaches the PTX to each cubin.
//!
//! Each function has the signature and the safety contract that `nvrtc.h` gives it.
#![allow(unsafe_code, non_snake_case, missing_docs, clippy::missing_safety_doc)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::LazyLock;

type Program = *mut c_void;
type Status = c_int;

const SUCCESS: Status = 0;

/// What `CUDA_EMULATOR_COMPILE_ALL` compiles for.
const ARCHITECTURES: [&CStr; 3] = [c"-arch=sm_75", c"-arch=sm_80", c"-arch=sm_90"];

/// `with-cuda-emulator` links this name to NVIDIA's library.
static REAL: LazyLock<libloading::Library> = LazyLock::new(|| {
    // SAFETY: NVRTC's initialisers have no preconditions.
    unsafe { libloading::Library::new("libnvrtc-real.so") }
        .expect("run this through tools/with-cuda-emulator")
});

/// Defines functions that call NVIDIA's of the same name.
macro_rules! forward {
    ($($(#[$export:meta])? fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        $(#[$export])?
        pub unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            type Signature = unsafe extern "C" fn($($type),*) -> $result;
            // SAFETY: the signature is the header's, and the caller keeps the function's contract.
            unsafe { crate::REAL.get::<Signature>(stringify!($name).as_bytes()).expect("an NVRTC function")($($argument),*) }
        }
    )*};
}

forward! {
    #[unsafe(no_mangle)] fn nvrtcGetErrorString(status: Status) -> *const c_char;
    #[unsafe(no_mangle)] fn nvrtcGetNumSupportedArchs(count: *mut c_int) -> Status;
    #[unsafe(no_mangle)] fn nvrtcGetSupportedArchs(architectures: *mut c_int) -> Status;
    #[unsafe(no_mangle)] fn nvrtcCreateProgram(
        program: *mut Program, source: *const c_char, name: *const c_char,
        header_count: c_int, headers: *const *const c_char, header_names: *const *const c_char
    ) -> Status;
    #[unsafe(no_mangle)] fn nvrtcDestroyProgram(program: *mut Program) -> Status;
    #[unsafe(no_mangle)] fn nvrtcAddNameExpression(program: Program, name: *const c_char) -> Status;
    #[unsafe(no_mangle)] fn nvrtcGetLoweredName(program: Program, name: *const c_char, lowered: *mut *const c_char) -> Status;
    #[unsafe(no_mangle)] fn nvrtcGetProgramLogSize(program: Program, size: *mut usize) -> Status;
    #[unsafe(no_mangle)] fn nvrtcGetProgramLog(program: Program, log: *mut u8) -> Status;
    #[unsafe(no_mangle)] fn nvrtcGetPTXSize(program: Program, size: *mut usize) -> Status;
    #[unsafe(no_mangle)] fn nvrtcGetPTX(program: Program, ptx: *mut u8) -> Status;
}

/// NVIDIA's versions of the functions that this library changes.
mod real {
    use super::{Program, Status, c_char, c_int};

    forward! {
        fn nvrtcVersion(major: *mut c_int, minor: *mut c_int) -> Status;
        fn nvrtcCompileProgram(program: Program, count: c_int, options: *const *const c_char) -> Status;
        fn nvrtcGetCUBINSize(program: Program, size: *mut usize) -> Status;
        fn nvrtcGetCUBIN(program: Program, cubin: *mut u8) -> Status;
    }
}

/// It claims the driver's release, if that is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvrtcVersion(major: *mut c_int, minor: *mut c_int) -> Status {
    let claimed = std::env::var("CUDA_EMULATOR_VERSION").ok().and_then(|text| text.parse::<c_int>().ok());
    // SAFETY: the caller passes two places, which NVIDIA's function has checked if it succeeds.
    unsafe {
        let status = real::nvrtcVersion(major, minor);
        if let (SUCCESS, Some(version)) = (status, claimed) {
            (*major, *minor) = (version / 1000, version % 1000 / 10);
        }
        status
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvrtcCompileProgram(
    program: Program,
    count: c_int,
    options: *const *const c_char,
) -> Status {
    let compile_all = std::env::var_os("CUDA_EMULATOR_COMPILE_ALL").is_some_and(|value| value == "1");
    // SAFETY: the caller passes `count` strings, which outlive this call.
    let mut options: Vec<_> =
        (0..count).map(|i| unsafe { CStr::from_ptr(*options.add(i as usize)) }).collect();
    // NVRTC's own cache is in the driver, behind a private interface that the emulator does not have.
    if !options.iter().any(|option| option.to_bytes().ends_with(b"-no-cache")) {
        options.push(c"--no-cache");
    }
    let compile = |options: &[&CStr]| {
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the caller passes a program, and the options are strings.
        unsafe { real::nvrtcCompileProgram(program, pointers.len() as c_int, pointers.as_ptr()) }
    };
    let target = options.iter().enumerate().find_map(|(at, option)| {
        let (name, target) = option.to_str().ok()?.split_once('=')?;
        matches!(name, "--gpu-architecture" | "-arch").then_some((at, target.as_bytes()))
    });
    if compile_all && let Some((at, target)) = target {
        // A program keeps the results of its last compilation: the one asked for, or the one that failed.
        for other in ARCHITECTURES.into_iter().filter(|other| !other.to_bytes().ends_with(target)) {
            let mut options = options.clone();
            options[at] = other;
            let status = compile(&options);
            if status != SUCCESS {
                eprintln!("cuda-emulator: a program does not compile with {other:?}");
                return status;
            }
        }
    }
    compile(&options)
}

/// One of a program's outputs, by the pair of functions that give its size and its bytes.
unsafe fn output(
    program: Program,
    size_of: unsafe extern "C" fn(Program, *mut usize) -> Status,
    copy: unsafe extern "C" fn(Program, *mut u8) -> Status,
) -> Option<Vec<u8>> {
    let mut size = 0;
    // SAFETY: the caller passes a program, and `bytes` has the size that NVRTC asked for.
    unsafe {
        if size_of(program, &mut size) != SUCCESS || size == 0 {
            return None;
        }
        let mut bytes = vec![0; size];
        (copy(program, bytes.as_mut_ptr()) == SUCCESS).then_some(bytes)
    }
}

/// The cubin with its PTX. Where there is none, NVIDIA's library says why.
unsafe fn image(program: Program) -> Option<Vec<u8>> {
    // SAFETY: the caller passes a program.
    let (cubin, ptx) = unsafe {
        (
            output(program, real::nvrtcGetCUBINSize, real::nvrtcGetCUBIN)?,
            output(program, nvrtcGetPTXSize, nvrtcGetPTX)?,
        )
    };
    Some(image::attach(cubin, ptx.strip_suffix(&[0])?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvrtcGetCUBINSize(program: Program, size: *mut usize) -> Status {
    // SAFETY: the caller passes a program and a place for the size.
    unsafe {
        match image(program) {
            Some(image) if !size.is_null() => size.write(image.len()),
            _ => return real::nvrtcGetCUBINSize(program, size),
        }
    }
    SUCCESS
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvrtcGetCUBIN(program: Program, cubin: *mut u8) -> Status {
    // SAFETY: the caller passes a program, and as many bytes as `nvrtcGetCUBINSize` asked for.
    unsafe {
        match image(program) {
            Some(image) if !cubin.is_null() => cubin.copy_from(image.as_ptr(), image.len()),
            _ => return real::nvrtcGetCUBIN(program, cubin),
        }
    }
    SUCCESS
}
