//! From CUDA C++ to a cubin, with NVRTC.

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::Mutex;

use cudarc::nvrtc::sys::{self, nvrtcResult};

use super::libraries::{Candidate, Library, vendor};
use super::lock;

static NVRTC: Library = Library::new("NVRTC", "nvidia-cuda-nvrtc", "nvrtc", &[]);

/// One copy of NVRTC.
pub struct Compiler {
    copy: Candidate,
    pub version: (i32, i32),
    architectures: Vec<i32>,
}

impl Compiler {
    /// The first copy that can compile for a GPU of this architecture.
    pub fn of(architecture: u32) -> Result<&'static Compiler, String> {
        static IN_USE: Mutex<Vec<&'static Compiler>> = Mutex::new(Vec::new());
        let (mut in_use, wanted, mut refusal) = (lock(&IN_USE), architecture as i32, None);
        if let Some(compiler) = in_use.iter().find(|compiler| compiler.architectures.contains(&wanted)) {
            return Ok(compiler);
        }
        for compiler in NVRTC.copies().map(Compiler::new) {
            match compiler {
                Ok(compiler) if compiler.architectures.contains(&wanted) => {
                    compiler.copy.load_builtins(compiler.version);
                    let compiler = &*Box::leak(Box::new(compiler));
                    in_use.push(compiler);
                    return Ok(compiler);
                }
                Ok(other) => _ = refusal.get_or_insert_with(|| other.refusal(wanted)),
                Err(problem) => _ = refusal.get_or_insert(problem),
            }
        }
        Err(refusal.unwrap_or_else(|| NVRTC.absence()))
    }

    fn new(copy: Candidate) -> Result<Compiler, String> {
        let (library, mut major, mut minor, mut count) = (&copy.library, 0, 0, 0);
        // SAFETY: each call writes only the places that it is given, and the list has the length that was asked for.
        let architectures = unsafe {
            check("nvrtcVersion", vendor!(in library, sys::nvrtcVersion(&raw mut major, &raw mut minor)))?;
            check(
                "nvrtcGetNumSupportedArchs",
                vendor!(in library, sys::nvrtcGetNumSupportedArchs(&raw mut count)),
            )?;
            let mut known = vec![0; count as usize];
            check(
                "nvrtcGetSupportedArchs",
                vendor!(in library, sys::nvrtcGetSupportedArchs(known.as_mut_ptr())),
            )?;
            known
        };
        Ok(Compiler { copy, version: (major, minor), architectures })
    }

    fn refusal(&self, architecture: i32) -> String {
        let ((major, minor), file) = (self.version, self.copy.file.display());
        let remedy =
            if self.architectures.iter().all(|&other| other > architecture) { "an older" } else { "a newer" };
        format!(
            "NVRTC {major}.{minor} ({file}) cannot compile for its architecture, sm_{architecture}; install {remedy} one"
        )
    }

    pub fn compile(&self, source: &str, options: &[String]) -> Result<Vec<u8>, String> {
        let text = |text: &str| CString::new(text).expect("our sources hold no zero byte");
        let (source, options) = (text(source), options.iter().map(|option| text(option)).collect::<Vec<_>>());
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (library, name, mut program) = (&self.copy.library, c"ndium.cu".as_ptr(), ptr::null_mut());
        // SAFETY: the strings outlive the calls, and there are no headers. Each output is given the bytes that it asked
        // for, and the program is destroyed once, after its last use.
        unsafe {
            let created = vendor!(in library, sys::nvrtcCreateProgram(&raw mut program, source.as_ptr(), name, 0, ptr::null(), ptr::null()));
            check("nvrtcCreateProgram", created)?;
            let compiled = vendor!(in library, sys::nvrtcCompileProgram(program, options.len() as i32, options.as_ptr()));
            let outcome = match check("nvrtcCompileProgram", compiled) {
                Ok(()) => output(
                    "nvrtcGetCUBIN",
                    |len| vendor!(in library, sys::nvrtcGetCUBINSize(program, len)),
                    |bytes| vendor!(in library, sys::nvrtcGetCUBIN(program, bytes)),
                ),
                Err(problem) => output(
                    "nvrtcGetProgramLog",
                    |len| vendor!(in library, sys::nvrtcGetProgramLogSize(program, len)),
                    |bytes| vendor!(in library, sys::nvrtcGetProgramLog(program, bytes)),
                )
                .and_then(|log| {
                    Err(format!(
                        "{problem}:\n{}",
                        String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n'])
                    ))
                }),
            };
            vendor!(in library, sys::nvrtcDestroyProgram(&raw mut program));
            outcome
        }
    }
}

/// A cubin is asked for, since a driver refuses PTX that is newer than itself. Products and sums are not
/// contracted, so that they round as on the CPU.
pub fn options(architecture: u32) -> [String; 4] {
    [
        format!("--gpu-architecture=sm_{architecture}"),
        "--fmad=false".into(),
        "--std=c++17".into(),
        "--device-as-default-execution-space".into(),
    ]
}

fn check(call: &str, status: nvrtcResult) -> Result<(), String> {
    if status == nvrtcResult::NVRTC_SUCCESS { Ok(()) } else { Err(format!("{call} gave {status:?}")) }
}

/// What `fetch` writes, given as many bytes as `size` reports.
fn output(
    what: &str,
    size: impl FnOnce(*mut usize) -> nvrtcResult,
    fetch: impl FnOnce(*mut c_char) -> nvrtcResult,
) -> Result<Vec<u8>, String> {
    let mut len = 0;
    check(what, size(&raw mut len))?;
    let mut bytes = vec![0u8; len];
    check(what, fetch(bytes.as_mut_ptr().cast())).map(|()| bytes)
}
