//! Finding the driver and NVIDIA's libraries.
//!
//! A process may have a toolkit and several sets of pip's packages within reach, and one's `libcublas` does not work
//! over another's `libcublasLt`. So copies are tried in cuda-pathfinder's order, which CuPy follows too, with two places
//! added after the first:
//!
//! 1. the copy that the process has loaded,
//! 2. beside a loaded library that it needs,
//! 3. the folders of `NDIUM_CUDA_LIBRARIES`,
//! 4. pip's packages,
//! 5. the conda environment,
//! 6. the system's search path,
//! 7. the toolkit of `CUDA_PATH` or `CUDA_HOME`.
//!
//! In each place, the newest release that the driver supports comes first.

pub mod calls;
mod loader;
mod names;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{env, fs, mem};

use cudarc::driver::sys::{self, CUresult};
use names::THIS;

use super::{Failure, driver, lock};
pub(crate) use crate::vendor;

/// The oldest CUDA that has all the calls used here.
pub const OLDEST_MAJOR: i32 = 12;

static PIP_FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Has libraries sought in `folder`, which is that of the Python package `nvidia`. Nothing is loaded yet.
pub fn use_pip_packages_in(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut packages: Vec<_> = entries.map(|entry| entry.path()).collect();
    packages.sort();
    lock(&PIP_FOLDERS).extend(packages.iter().flat_map(|package| folders_in(package)));
}

fn folders_in(root: &Path) -> Vec<PathBuf> {
    THIS.folders().iter().map(|folder| root.join(folder)).collect()
}

/// The folders of places 3 to 7. The empty path stands for the system's search.
fn places() -> [Vec<PathBuf>; 5] {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let under = |name| variable(name).map_or(Vec::new(), |root| folders_in(root.as_ref()));
    let named = variable("NDIUM_CUDA_LIBRARIES").unwrap_or_default();
    [
        env::split_paths(&named).filter_map(|folder| std::path::absolute(folder).ok()).collect(),
        lock(&PIP_FOLDERS).clone(),
        under("CONDA_PREFIX"),
        vec![PathBuf::new()],
        [under("CUDA_PATH"), under("CUDA_HOME")].concat(),
    ]
}

/// A library that is loaded on first use.
pub struct Library {
    /// What NVIDIA calls it, and the pip package that has it.
    title: &'static str,
    package: &'static str,
    /// Its file's name without `lib` or a version, and those that it needs, each after those that they need.
    name: &'static str,
    needs: &'static [&'static str],
    chosen: OnceLock<libloading::Library>,
}

/// One copy of a library, open.
pub struct Candidate {
    pub library: libloading::Library,
    pub file: PathBuf,
}

impl Library {
    pub const fn new(
        title: &'static str,
        package: &'static str,
        name: &'static str,
        needs: &'static [&'static str],
    ) -> Library {
        Library { title, package, name, needs, chosen: OnceLock::new() }
    }

    /// Loads the first copy, or says how to get one.
    pub fn load(&self) -> Result<(), String> {
        if self.chosen.get().is_none() {
            let first = self.copies().next().ok_or_else(|| self.absence())?;
            self.chosen.get_or_init(|| first.library);
        }
        Ok(())
    }

    pub fn opened(&self) -> &libloading::Library {
        self.chosen.get().expect("the library has been loaded")
    }

    /// Whether it has a function that not every version has.
    pub fn has(&self, symbol: &str) -> Result<bool, String> {
        self.load().map(|()| calls::find(self.opened(), symbol).is_some())
    }

    pub fn absence(&self) -> String {
        let (title, package, suffix) =
            (self.title, self.package, if driver_major() == 12 { "-cu12" } else { "" });
        format!(
            "{title} was not found, of CUDA {OLDEST_MAJOR} or a later one that the driver supports; install the CUDA \
             toolkit, or `pip install {package}{suffix}` and name the folder of its libraries in NDIUM_CUDA_LIBRARIES"
        )
    }

    /// Opens each copy that suits the driver, when the iterator comes to it.
    pub fn copies(&self) -> impl Iterator<Item = Candidate> {
        let releases = || (OLDEST_MAJOR..=driver_major()).rev();
        let mut files = Vec::new();
        for release in releases() {
            files.extend(loader::loaded(&THIS.file(self.name, release)).map(|file| (release, file)));
        }
        for (needed, release) in
            self.needs.iter().rev().flat_map(|needed| releases().map(move |r| (needed, r)))
        {
            let neighbour = loader::loaded(&THIS.file(needed, release));
            files.extend(neighbour.map(|file| (release, file.with_file_name(THIS.file(self.name, release)))));
        }
        for (folders, release) in places().iter().flat_map(|folders| releases().map(move |r| (folders, r))) {
            files.extend(folders.iter().map(|folder| (release, folder.join(THIS.file(self.name, release)))));
        }
        files.into_iter().filter_map(|(release, file)| self.open(release, file))
    }

    fn open(&self, release: i32, file: PathBuf) -> Option<Candidate> {
        let is_bare = file.parent() == Some(Path::new(""));
        if !is_bare {
            if !file.exists() {
                return None;
            }
            // What it needs is taken from beside it if possible. CUDA 12 has a pip package for each library.
            let [named, pip, ..] = places();
            for name in self.needs.iter().map(|needed| THIS.file(needed, release)) {
                let folders = file.parent().into_iter().chain(named.iter().chain(&pip).map(PathBuf::as_path));
                if loader::loaded(&name).is_none() {
                    // SAFETY: a file with this name, in such a place, is NVIDIA's.
                    mem::forget(
                        folders
                            .map(|folder| folder.join(&name))
                            .find_map(|file| unsafe { loader::open(&file) }),
                    );
                }
            }
        }
        // SAFETY: likewise.
        let library = unsafe { loader::open(&file) }?;
        let found = is_bare.then(|| loader::loaded(&THIS.file(self.name, release))).flatten();
        Some(Candidate { library, file: found.unwrap_or(file) })
    }
}

impl Candidate {
    /// NVRTC opens its built-in headers by name, and the system may not look in the folder that NVRTC is from.
    pub fn load_builtins(&self, version: (i32, i32)) {
        // SAFETY: the file is NVIDIA's.
        mem::forget(unsafe { loader::open(&self.file.with_file_name(THIS.builtins(version))) });
    }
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
