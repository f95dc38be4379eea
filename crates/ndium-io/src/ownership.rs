//! Giving a new file what the one that it replaces has besides its content: who owns it, and who may use it.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};

use xattr::FileExt;

/// These vouch for the old content, and the system drops or renews them when a file is written.
const OF_CONTENT: [&str; 3] = ["security.capability", "security.ima", "security.evm"];

/// Opens a file to its creator alone, so that nobody else can get hold of it before it has its rights.
pub(crate) fn make_private(options: &mut OpenOptions) {
    options.mode(0o600);
}

/// Gives `new` the owner, group, ACL and extended attributes of `old`, and takes away those that it inherited.
pub(crate) fn inherit(new: &File, old: &File, metadata: &Metadata) -> io::Result<()> {
    let refusal = |what: &str, cause: io::Error| {
        let remedy = "remove the file first, or save under another name";
        io::Error::new(cause.kind(), format!("a new file could not keep its {what} ({cause}); {remedy}"))
    };
    if metadata.nlink() > 1 {
        let others =
            io::Error::new(io::ErrorKind::TooManyLinks, "its other names would have the old content");
        return Err(refusal("hard links", others));
    }
    let own = new.metadata()?;
    if (own.uid(), own.gid()) != (metadata.uid(), metadata.gid()) {
        fchown(new, Some(metadata.uid()), Some(metadata.gid()))
            .map_err(|cause| refusal("owner and group", cause))?;
    }
    let names = |file: &File| match file.list_xattr() {
        Err(cause) if cause.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
        listed => listed.map(Iterator::collect),
    };
    let mut names = [names(old)?, names(new)?].concat();
    // An ACL may take away the right to set the others, so it comes last.
    names.sort_by_key(|name| name.as_encoded_bytes().starts_with(b"system."));
    for name in names.iter().filter(|name| !OF_CONTENT.iter().any(|skipped| *name == skipped)) {
        let copy = || match old.get_xattr(name)? {
            value if value == new.get_xattr(name)? => Ok(()),
            Some(value) => new.set_xattr(name, &value),
            None => new.remove_xattr(name),
        };
        copy().map_err(|cause| refusal(&format!("attribute {}", name.display()), cause))?;
    }
    Ok(())
}
