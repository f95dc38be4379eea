//! How much memory this process may have. Only Linux is asked.

#[cfg(target_os = "linux")]
pub(crate) use linux::{address_room, memory};

#[cfg(not(target_os = "linux"))]
pub(crate) use {unknown as address_room, unknown as memory};

#[cfg(not(target_os = "linux"))]
pub(crate) fn unknown() -> usize {
    usize::MAX
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;
    use std::path::Path;

    fn system_value(key: libc::c_int) -> usize {
        // SAFETY: `sysconf` has no conditions.
        usize::try_from(unsafe { libc::sysconf(key) }).unwrap_or(usize::MAX)
    }

    /// The machine's memory, or the least limit of the process's control groups.
    pub fn memory() -> usize {
        let physical = system_value(libc::_SC_PHYS_PAGES).saturating_mul(system_value(libc::_SC_PAGESIZE));
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        group_limit(Path::new("/sys/fs/cgroup"), &groups).map_or(physical, |limit| limit.min(physical))
    }

    /// `groups` has a line `number:controllers:path` for each hierarchy. That of version 2 names no controller.
    ///
    /// A group's ancestors limit it too. In a container the group itself is often mounted as the root.
    fn group_limit(root: &Path, groups: &str) -> Option<usize> {
        let of_line = |line: &str| {
            let (mount, names, group): (_, &[_], _) = match line.split_once(':')?.1.split_once(':')? {
                ("", group) => (root.to_owned(), &["memory.max", "memory.high"], group),
                (controllers, group) if controllers.split(',').any(|name| name == "memory") => {
                    (root.join(controllers), &["memory.limit_in_bytes"], group)
                }
                _ => return None,
            };
            let folders = Path::new(group.trim_start_matches('/')).ancestors().map(|path| mount.join(path));
            let files = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
            files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
        };
        groups.lines().filter_map(of_line).min()
    }

    /// How many more bytes the limits on the address space and on its data allow.
    pub fn address_room() -> usize {
        // The second number is that of the field in `statm` which counts the pages in use.
        let rooms = [(libc::RLIMIT_AS, 0), (libc::RLIMIT_DATA, 5)].map(|(resource, field)| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: the call writes only `limit`.
            unsafe { libc::getrlimit(resource, &raw mut limit) };
            if limit.rlim_cur == libc::RLIM_INFINITY {
                return usize::MAX;
            }
            let counts = fs::read_to_string("/proc/self/statm").unwrap_or_default();
            let pages: usize = counts.split(' ').nth(field).and_then(|count| count.parse().ok()).unwrap_or(0);
            let limit = usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX);
            limit.saturating_sub(pages.saturating_mul(system_value(libc::_SC_PAGESIZE)))
        });
        rooms[0].min(rooms[1])
    }

    #[test]
    fn the_least_limit_of_a_group_and_its_ancestors_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, content) in [
            ("jobs/memory.max", "3000\n"),
            ("jobs/one/memory.max", "max\n"),
            ("jobs/two/memory.high", "2000\n"),
            ("memory/memory.limit_in_bytes", "5000\n"),
            ("memory/batch/memory.limit_in_bytes", "1000\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let limit = |groups| group_limit(root.path(), groups);
        assert_eq!(limit("0::/jobs/one\n"), Some(3000));
        assert_eq!(limit("0::/jobs/two\n"), Some(2000));
        assert_eq!(limit("5:cpu:/jobs\n4:memory:/batch/a:b\n0::/\n"), Some(1000));
        assert_eq!(limit("4:memory:/docker/mounted-as-the-root\n"), Some(5000));
        assert_eq!(limit("5:cpu:/batch\n0::/\n"), None);
    }
}
