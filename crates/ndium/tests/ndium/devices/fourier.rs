//! Fourier transforms on the stand-in device.

use ndium::fft::{self, Along};
use ndium::{Device, random::Generator, with_device};

use super::{TRANSFERS, remote};

#[test]
fn transforms_run_there_without_a_transfer() {
    let program = |device| {
        with_device(device, || {
            let (x, before) = (Generator::new(1).uniform([6, 9], -1.0, 1f64), TRANSFERS.get());
            let spectrum = fft::rfft(&x.t(), Along::new(..).lengths([12, 5]));
            let results = [
                fft::irfft(&spectrum, ..),
                fft::hfft(&fft::ihfft(&x, 0), 0),
                fft::fftshift(&fft::ifft(&x, 1).abs(), ..) * fft::fftfreq(9, 0.5),
            ];
            assert!(TRANSFERS.get() == before && results.iter().all(|result| result.device() == device));
            results
        })
    };
    assert_eq!(program(remote()), program(Device::cpu()));
}
