//! Finding the driver and NVIDIA's libraries.
//!
//! cudarc panics if a library is missing, so each is probed here before its first use.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::{env, fs};

use cudarc::driver::sys::{self, CUresult};

use super::{Failure, driver, lock};

/// The oldest CUDA that has all the calls used here.
pub const OLDEST_MAJOR: i32 = 12;

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Adds a folder to those of `NDIUM_CUDA_LIBRARIES`, where a library is sought if the system has none.
pub fn search_for_libraries_in(folder: PathBuf) {
    lock(&FOLDERS).push(folder);
}

/// A library that is loaded on first use.
pub struct Library {
    /// What NVIDIA calls it, and the pip package that has it.
    title: &'static str,
    package: &'static str,
    /// The files to open, without `lib` or a suffix, each after those that it needs.
    files: &'static [&'static str],
    is_present: unsafe fn() -> bool,
    found: OnceLock<()>,
}

impl Library {
    pub const fn new(
        title: &'static str,
        package: &'static str,
        files: &'static [&'static str],
        is_present: unsafe fn() -> bool,
    ) -> Library {
        Library { title, package, files, is_present, found: OnceLock::new() }
    }

    /// Makes sure that cudarc will find the library, or says how to get it.
    pub fn load(&self) -> Result<(), String> {
        // SAFETY: opening NVIDIA's libraries runs only their own initialisers.
        let is_present = || unsafe { (self.is_present)() };
        if self.found.get().is_none() && !is_present() {
            self.files.iter().for_each(|file| std::mem::forget(copies_of(file).next()));
            if !is_present() {
                let (title, package) = (self.title, self.package);
                let suffix = if driver_major() == 12 { "-cu12" } else { "" };
                return Err(format!(
                    "{title} was not found; install the CUDA toolkit, or `pip install {package}{suffix}` and name the \
                     folder of its libraries in NDIUM_CUDA_LIBRARIES"
                ));
            }
        }
        self.found.get_or_init(|| ());
        Ok(())
    }
}

/// The rest of a file's name, if it is that of this library.
fn version_in<'a>(name: &'a str, library: &str) -> Option<&'a str> {
    name.strip_prefix(&format!("lib{library}.so")).or_else(|| name.strip_prefix(&format!("{library}64_")))
}

/// The major version of CUDA that a file belongs to, if its name tells. Two libraries count one behind.
fn release_of(name: &str) -> Option<i32> {
    [("nvrtc", 0), ("cublas", 0), ("nvJitLink", 0), ("cufft", 1), ("cusolver", 1)].into_iter().find_map(
        |(library, lag)| {
            Some(version_in(name, library)?.trim_start_matches('.').get(..2)?.parse::<i32>().ok()? + lag)
        },
    )
}

/// Opens each copy of a library in the folders that suit the driver, the newest first. While one is open, the
/// system finds it by name.
pub(super) fn copies_of(library: &str) -> impl Iterator<Item = libloading::Library> {
    let named = env::var_os("NDIUM_CUDA_LIBRARIES").unwrap_or_default();
    let (mut found, driver) = (Vec::new(), driver_major());
    for folder in env::split_paths(&named).chain(lock(&FOLDERS).iter().cloned()) {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let release = names.iter().filter_map(|name| release_of(name)).max();
        if release.is_none_or(|release| (OLDEST_MAJOR..=driver).contains(&release)) {
            let copies = names.iter().filter(|name| version_in(name, library).is_some());
            found.extend(copies.map(|name| (release, folder.join(name))));
        }
    }
    found.sort_by_key(|(release, _)| Reverse(*release));
    // SAFETY: the user named these folders as holding NVIDIA's libraries.
    found.into_iter().filter_map(|(_, path)| unsafe { libloading::Library::new(path) }.ok())
}

/// The major version of CUDA that the started driver supports.
pub(super) fn driver_major() -> i32 {
    driver_version() / 1000
}

/// Its whole version, such as 12050 for 12.5.
pub(super) fn driver_version() -> i32 {
    let mut version = 0;
    // SAFETY: the driver is loaded. If the call fails, the version stays 0.
    unsafe { sys::cuDriverGetVersion(&raw mut version) };
    version
}

/// Starts the driver, and returns the number of GPUs.
pub(super) fn start_driver() -> Result<usize, String> {
    let mut count = 0;
    // SAFETY: the library is probed before any call.
    let started = unsafe {
        if !sys::is_culib_present() {
            return Err("NVIDIA's driver (libcuda) was not found".into());
        }
        driver!(cuInit(0)).and_then(|()| driver!(cuDeviceGetCount(&raw mut count)))
    };
    match started {
        Err(Failure { status: CUresult::CUDA_ERROR_NO_DEVICE, .. }) => {
            Err("NVIDIA's driver finds no GPU".into())
        }
        Err(failure) => Err(format!("NVIDIA's driver did not start: {failure}")),
        Ok(()) if driver_major() < OLDEST_MAJOR => Err(format!(
            "NVIDIA's driver is for CUDA {}, and ndium needs {OLDEST_MAJOR} or later",
            driver_major()
        )),
        Ok(()) => Ok(count as usize),
    }
}

#[cfg(test)]
mod tests {
    use super::release_of;

    #[test]
    fn a_file_s_name_gives_its_release() {
        for name in [
            "libnvrtc.so.12",
            "libcufft.so.11",
            "libcusolver.so.11.6.1",
            "nvrtc64_120_0.dll",
            "cufft64_11.dll",
        ] {
            assert_eq!(release_of(name), Some(12), "{name}");
        }
        assert_eq!(["libcublas.so.13", "libcusolver.so.12"].map(release_of), [Some(13); 2]);
        assert_eq!(["libnvrtc.so", "libcusparse.so.12", "libcublasLt.so.12"].map(release_of), [None; 3]);
    }
}
