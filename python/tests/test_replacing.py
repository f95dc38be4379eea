"""Saving over a file changes its content and nothing else, or is refused."""

import errno
import os
import struct
import subprocess
import sys

import ndium as xp
import pytest
from support import host_only

pytestmark = [host_only, pytest.mark.skipif(sys.platform != "linux", reason="the ACLs are Linux's")]
as_root = pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="it gives files away")


def acl(user):
    """Linux's form of an ACL that lets the owner and `user` write, and nobody else read."""
    owner, named, group, mask, others, nobody = 1, 2, 4, 16, 32, 2**32 - 1
    rights = {owner: 6, named: 6, group: 0, mask: 6, others: 0}
    entries = (
        struct.pack("<HHI", tag, bits, user if tag == named else nobody) for tag, bits in rights.items()
    )
    return struct.pack("<I", 2) + b"".join(entries)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        pytest.skip(f"the file system has no {name}")


def rights(path):
    status = os.stat(path)
    return status.st_uid, status.st_gid, status.st_mode, {x: os.getxattr(path, x) for x in os.listxattr(path)}


@pytest.fixture
def old(tmp_path):
    xp.save(path := tmp_path / "a.npy", [1])
    return path


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.csv.gz", "a.mtx"])
def test_the_acl_and_attributes_stay_also_through_a_link(tmp_path, name):
    (path := tmp_path / "real").touch()
    (link := tmp_path / name).symlink_to("real")
    set_attribute(path, "user.origin", b"\0survey")
    set_attribute(path, "system.posix_acl_access", acl(4321))
    before = rights(path)
    xp.save(link, [[2]])
    assert link.is_symlink() and rights(path) == before and path.stat().st_size > 0


def test_a_folder_s_default_acl_is_only_for_new_files(old):
    old.chmod(0o640)
    before = rights(old)
    set_attribute(old.parent, "system.posix_acl_default", acl(4321))
    xp.save(old, [2])
    xp.save(new := old.with_name("b.npy"), [2])
    assert rights(old) == before and os.listxattr(new) == ["system.posix_acl_access"]


@as_root
def test_the_owner_group_and_mode_stay(old):
    os.chown(old, 4321, 4322)
    old.chmod(0o6754)
    before = rights(old)
    xp.save(old, [2])
    assert (rights(old), xp.load(old).tolist()) == (before, [2])


@as_root
def test_another_user_s_file_is_not_taken_over(old):
    old.chmod(0o666)
    old.parent.chmod(0o777)
    before = rights(old)
    code = "import ndium, os; x = ndium.ones(1); os.setgid(4322); os.setuid(4321); ndium.save('a.npy', x)"
    done = subprocess.run([sys.executable, "-c", code], cwd=old.parent, capture_output=True, text=True)
    assert "PermissionError: [Errno 1] a new file could not keep its owner and group" in done.stderr
    assert (rights(old), xp.load(old).tolist(), os.listdir(old.parent)) == (before, [1], ["a.npy"])


def test_hard_links_are_not_parted(old):
    (other := old.with_name("b.npy")).hardlink_to(old)
    with pytest.raises(OSError, match="hard links") as caught:
        xp.save(old, [2])
    assert (caught.value.errno, caught.value.filename) == (errno.EMLINK, str(old))
    assert old.samefile(other) and xp.load(old).tolist() == [1] and len(os.listdir(old.parent)) == 2
