//! What is needed of the system's loader.

use std::path::{Path, PathBuf};

use libloading::Library;

/// Opens a file, or with a bare name has the system search for it.
///
/// # Safety
/// It is one of NVIDIA's libraries, whose initialisers have no conditions.
pub unsafe fn open(file: &Path) -> Option<Library> {
    #[cfg(windows)]
    if file.is_absolute() {
        use libloading::os::windows::{
            self, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR,
        };
        // Without the second flag, the files beside it that it needs would not be found.
        let flags = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
        // SAFETY: the caller's conditions.
        return unsafe { windows::Library::load_with_flags(file, flags) }.ok().map(Library::from);
    }
    // SAFETY: the caller's conditions.
    unsafe { Library::new(file) }.ok()
}

/// The file of the library with this name, if the process has loaded one.
#[cfg(target_os = "linux")]
pub fn loaded(name: &str) -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
    use std::os::unix::ffi::OsStrExt;

    use libloading::os::unix::{Library, RTLD_LAZY};

    /// The start of `struct link_map`.
    #[repr(C)]
    struct LinkMap {
        base: usize,
        name: *const c_char,
    }

    const RTLD_NOLOAD: c_int = 4;
    const RTLD_DI_LINKMAP: c_int = 2;
    unsafe extern "C" {
        fn dlinfo(handle: *mut c_void, request: c_int, answer: *mut c_void) -> c_int;
    }

    // SAFETY: nothing is loaded, so no initialiser runs. The map lives while the handle is open.
    unsafe {
        let handle = Library::open(Some(name), RTLD_LAZY | RTLD_NOLOAD).ok()?.into_raw();
        let (_open, mut map) = (Library::from_raw(handle), std::ptr::null::<LinkMap>());
        (dlinfo(handle, RTLD_DI_LINKMAP, (&raw mut map).cast()) == 0)
            .then(|| OsStr::from_bytes(CStr::from_ptr((*map).name).to_bytes()).into())
    }
}

/// The file of the library with this name, if the process has loaded one.
#[cfg(windows)]
pub fn loaded(name: &str) -> Option<PathBuf> {
    use std::os::windows::ffi::OsStringExt;

    use libloading::os::windows::Library;

    const LONGEST_PATH: u32 = 1 << 15;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleFileNameW(module: isize, path: *mut u16, capacity: u32) -> u32;
    }

    let (handle, mut path) =
        (Library::open_already_loaded(name).ok()?.into_raw(), vec![0; LONGEST_PATH as usize]);
    // SAFETY: the handle is open until the end of the block, and the path has that capacity.
    let len = unsafe {
        let _open = Library::from_raw(handle);
        GetModuleFileNameW(handle, path.as_mut_ptr(), LONGEST_PATH)
    };
    (len > 0).then(|| std::ffi::OsString::from_wide(&path[..len as usize]).into())
}

/// No other system has CUDA.
#[cfg(not(any(target_os = "linux", windows)))]
pub fn loaded(_name: &str) -> Option<PathBuf> {
    None
}
