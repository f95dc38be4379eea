//! The potential of a few charges in an earthed box, found in two ways and saved as a picture.
//!
//!     cargo run --release --example poisson [-- POINTS [FILE.ppm]]
//!
//! Both solve the five-point form of `-Δu = f` on a square grid, with `u = 0` on its edge.
//! `NDIUM_DEVICE` chooses where the work is done.

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use ndium::sparse::{self, Format, Iteration, SparseMatrix};
use ndium::{Array, ArrayRef, Device, NewAxis, array, fft, s, with_device};

const MOST_POINTS: usize = 4095;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let outcome = Device::from_env().map_err(Into::into).and_then(|device| with_device(device, run));
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Outcome {
    let mut arguments = std::env::args().skip(1);
    let n = arguments.next().map_or(Some(255), |n| n.parse().ok()).filter(|n| (8..=MOST_POINTS).contains(n));
    let n = n.ok_or(format!("the points along a side must be a number from 8 to {MOST_POINTS}"))?;
    let path = arguments.next().unwrap_or("poisson.ppm".into());
    if !path.ends_with(".ppm") {
        return Err(format!("the picture's name must end in .ppm, and {path} does not").into());
    }
    let source = charges(n) / ((n + 1) as f64).powi(2);

    let start = Instant::now();
    let solution = sparse::cg(&laplacian(n)?, &source.flatten(), Iteration::to(1e-10))?;
    println!("conjugate gradient: {} iterations in {:.1?}", solution.iterations, start.elapsed());

    let start = Instant::now();
    let potential = by_sines(&source);
    let peak = potential.abs().max();
    println!("Fourier transform: {:.1?}", start.elapsed());

    let difference = (potential.lazy() - solution.x.reshape([n, n])).abs().max() / peak;
    println!("they differ by {difference:.1e} of the peak");
    if difference.is_nan() || difference > 1e-8 {
        return Err("the two solutions disagree".into());
    }
    let header = format!("P6 {n} {n} 255\n").into_bytes();
    std::fs::write(&path, [header, colours(&(potential / peak)).to_vec()].concat())
        .map_err(|error| format!("{path}: {error}"))?;
    println!("saved {path}");
    Ok(())
}

/// Three round clouds of charge, at the inner points of the unit square.
fn charges(n: usize) -> Array<f64> {
    let x = Array::<f64>::linspace(0.0, 1.0, n + 2).into_slice(s![1..-1]);
    let cloud = |centre: f64| ((x.lazy() - centre).square() * -400.0).exp().eval();
    cloud(0.3).outer(&cloud(0.3)) + cloud(0.75).outer(&cloud(0.5)) - cloud(0.4).outer(&cloud(0.7)) * 1.5
}

fn laplacian(n: usize) -> ndium::Result<SparseMatrix<f64>> {
    let (centre, side) = (array![2.0], array![-1.0]);
    let line = SparseMatrix::from_diagonals(Format::Csr, [n, n], &[(-1, &side), (0, &centre), (1, &side)])?;
    let identity = SparseMatrix::eye(Format::Csr, n);
    Ok(&line.kron(&identity) + &identity.kron(&line))
}

/// Sines that vanish on the edge are the Laplacian's eigenvectors, so in their basis it is a division.
fn by_sines(source: &ArrayRef<f64>) -> Array<f64> {
    let n = source.len_of(0);
    let half_angles = Array::<f64>::linspace(0.0, std::f64::consts::FRAC_PI_2, n + 2).into_slice(s![1..-1]);
    let eigenvalues = half_angles.sin().square() * 4.0;
    let both_ways = |x: &ArrayRef<f64>| sine_transform(&sine_transform(x).t()).into_t();
    both_ways(&(both_ways(source) / (&eigenvalues + eigenvalues.slice(s![.., NewAxis]))))
}

/// The orthonormal sine transform of each row, which is its own inverse.
fn sine_transform(x: &ArrayRef<f64>) -> Array<f64> {
    let n = x.len_of(1);
    let spectrum = fft::rfft(&x.pad(&[[0, 0], [1, n + 1]], ndium::Pad::Constant(0.0)), -1);
    spectrum.slice(s![.., 1..-1]).imag() * -(2.0 / (n + 1) as f64).sqrt()
}

/// Blue for -1, white for 0 and red for 1, in bands that show the contours.
fn colours(x: &ArrayRef<f64>) -> Array<u8> {
    let level = (x.slice(s![.., .., NewAxis]).lazy() * 12.0).round() / 12.0;
    let ink = level.clone().gt(0.0).select(array![75.0, 230.0, 215.0], array![220.0, 155.0, 80.0]);
    (255.0 - ink * level.abs()).cast().eval()
}
