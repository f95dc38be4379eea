//! Compiled kernels on disk. Whatever goes wrong here costs only the time to compile again.
//!
//! A file holds a checksum, all that went into the compiler, and the cubin. The driver does not check a
//! cubin for damage, and the file's name is only a hash, so both are compared on reading.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, process, thread};

const MOST_BYTES: u64 = 256 << 20;
/// A process prunes at its first write, and then after this many more.
const WRITES_PER_PRUNING: usize = 256;

/// `NDIUM_CUDA_CACHE`, which turns the cache off if it is empty, or else the user's cache folder.
static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if env::var_os("NDIUM_CUDA_CACHE").is_some() {
        return set("NDIUM_CUDA_CACHE");
    }
    let caches =
        set("XDG_CACHE_HOME").or_else(|| set("LOCALAPPDATA")).or_else(|| Some(set("HOME")?.join(".cache")));
    Some(caches?.join("ndium").join("kernels"))
});

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn path(key: &str) -> Option<PathBuf> {
    Some(FOLDER.as_ref()?.join(format!("{:016x}.kernel", hash(key.as_bytes()))))
}

/// The cubin that was stored under `key`, if it is whole.
pub fn read(key: &str) -> Option<Vec<u8>> {
    let file = fs::read(path(key)?).ok()?;
    let (checksum, rest) = file.split_first_chunk()?;
    let cubin = rest.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
    (u64::from_le_bytes(*checksum) == hash(rest)).then(|| cubin.to_vec())
}

pub fn write(key: &str, cubin: &[u8]) {
    let (Some(folder), Some(path)) = (FOLDER.as_ref(), path(key)) else { return };
    let rest = [key.as_bytes(), b"\0", cubin].concat();
    let writer = format!("{}-{:?}", process::id(), thread::current().id());
    let partial = path.with_extension(format!("{:016x}", hash(writer.as_bytes())));
    let written = fs::create_dir_all(folder)
        .and_then(|()| fs::write(&partial, [&hash(&rest).to_le_bytes(), &rest[..]].concat()))
        .and_then(|()| fs::rename(&partial, &path));
    if written.is_err() {
        let _ = fs::remove_file(partial);
    }
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    if WRITES.fetch_add(1, Ordering::Relaxed).is_multiple_of(WRITES_PER_PRUNING) {
        prune(folder, MOST_BYTES);
    }
}

/// Keeps the newest kernels that fit in `most` bytes. The folder may be shared, so other files are left alone.
fn prune(folder: &Path, most: u64) {
    let kernel = |entry: fs::DirEntry| {
        let (name, metadata) = (entry.file_name(), entry.metadata().ok()?);
        let stem = name.to_str()?.strip_suffix(".kernel")?;
        let is_ours = stem.len() == 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_ours.then_some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let mut kernels: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(kernel).collect();
    kernels.sort_unstable();
    let mut total = 0;
    for (_, len, path) in kernels.into_iter().rev() {
        total += len;
        if total > most {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn pruning_removes_the_oldest_kernels_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let names = [
            "linux.kernel",
            "notes",
            "00000000000000ff.kernel",
            "0000000000000001.kernel",
            "00000000000000aa.kernel",
        ];
        for (name, seconds) in names.into_iter().zip(1..) {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000 * seconds)).unwrap();
        }
        prune(folder.path(), 250);
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, true, false, true, true]);
    }
}
