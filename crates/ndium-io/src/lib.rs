//! File formats for ndium's arrays, one module each. Readers give arrays on the CPU.
//!
//! [`load`] picks a format by a file's content, and [`save`] by its extension. No reader touches memory
//! for what a header claims until the bytes are known to be there, or have arrived.
//!
//! This crate is internal to ndium and has no stable interface.

mod archive;
mod format;
mod gzip;
mod input;
pub mod load;
#[allow(unsafe_code)]
pub mod map;
pub mod market;
#[allow(unsafe_code)]
mod memory;
mod name;
mod nd4j;
pub mod npy;
mod npz;
#[cfg(unix)]
mod ownership;
mod replace;
mod safetensors;
pub mod save;
mod source;
pub mod sparse_npz;
pub mod text;
mod zip_sink;
mod zipped;

pub use archive::{Archive, Member, Metadata, no_such};
pub use input::Input;

/// The default limit on what one compressed file may unpack to, in bytes.
pub const MAX_UNPACKED: u64 = 16 << 30;

/// The start of a file's own text, quoted for a message.
fn quoted(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 80;
    let text = text.as_ref();
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{shown:?}{}", if text.len() > SHOWN { "..." } else { "" })
}
