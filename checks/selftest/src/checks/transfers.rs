//! Copies between the host and a GPU, by each of their routes.

use ndium_core::{Address, Buffer, Result};
use ndium_runtime::cuda::Placement;

use super::runtime::with_settings;
use crate::trial::Trial;

super::checks!(Gpu: transfers_through_staging, transfers_of_pinned_memory);

/// Bytes with a prime period, so that a piece in the wrong place shows.
fn pattern(trial: &mut Trial, len: usize) -> Vec<u8> {
    let mut period = [0; 1009];
    trial.rng.fill(&mut period);
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

fn upload(trial: &Trial, bytes: &[u8]) -> Result<Buffer> {
    let buffer = trial.device.allocate(bytes.len())?;
    // SAFETY: both have that many bytes.
    unsafe { trial.device.upload(bytes.as_ptr(), buffer.start(), bytes.len())? };
    Ok(buffer)
}

fn expect_bytes(trial: &Trial, from: Address, expected: &[u8]) -> Result<()> {
    let mut got = vec![0; expected.len()];
    // SAFETY: `from` is a buffer that was filled with as many bytes.
    unsafe { trial.device.download(from, got.as_mut_ptr(), got.len())? };
    assert!(got == expected, "{} bytes came back changed", got.len());
    Ok(())
}

/// Nothing is read back until the uploads have gone round the ring of slots, and the longest alone goes round it too.
fn transfers_through_staging(trial: &mut Trial) -> Result<()> {
    let lens = [1, 300, 1 << 16, (1 << 16) + 1, 2_300_003, 41_000_001, 7];
    let sources = lens.map(|len| pattern(trial, len));
    let copies = sources.iter().map(|bytes| upload(trial, bytes)).collect::<Result<Vec<_>>>()?;
    copies.iter().zip(&sources).try_for_each(|(copy, bytes)| expect_bytes(trial, copy.start(), bytes))
}

/// The bus reaches pinned memory directly, and yet each call has finished with it when it returns.
fn transfers_of_pinned_memory(trial: &mut Trial) -> Result<()> {
    let bytes = pattern(trial, 1_500_001);
    let (len, original, copy) = (bytes.len(), upload(trial, &bytes)?, trial.device.allocate(bytes.len())?);
    let pinned = |trial: &mut Trial| {
        let buffer = trial.device.allocate(len + 3)?;
        // SAFETY: the host can use pinned memory at the GPU's address, and the buffers have room.
        unsafe {
            let host = buffer.start().0.add(3);
            trial.device.download(original.start(), host, len)?;
            assert!(std::slice::from_raw_parts(host, len) == bytes, "a download had not arrived");
            trial.device.upload(host, copy.start(), len)?;
            host.write_bytes(0, len);
        }
        expect_bytes(trial, copy.start(), &bytes)
    };
    with_settings(trial, |settings| settings.placement(Placement::Pinned), pinned)
}
