//! Neighbourhoods on a grid: an image's edges, and the spins of a magnet.

use ndarray as nd;
use ndium::{Array, Zip, array};
use ndium_programs::{Score, both, case, data};

/// The size of Sobel's gradient, window by window.
fn edges_nd(image: &nd::Array2<f32>) -> nd::Array2<f32> {
    let kernel = nd::array![[1.0, 0.0, -1.0], [2.0, 0.0, -2.0], [1.0, 0.0, -1.0f32]];
    nd::Zip::from(image.windows((3, 3)))
        .map_collect(|window| (&window * &kernel).sum().hypot((&window * &kernel.t()).sum()))
}

fn edges(image: &Array<f32>) -> Array<f32> {
    let kernel = array![[1.0, 0.0, -1.0], [2.0, 0.0, -2.0], [1.0, 0.0, -1.0f32]];
    Zip::from(image.windows_with_stride((3, 3), (1, 1)))
        .map_collect(|window| (&window * &kernel).sum().hypot((&window * &kernel.t()).sum()))
}

/// Metropolis sweeps of the Ising model on a torus, with the sum of the spins after each. The same text serves both libraries.
macro_rules! ising {
    ($start:expr, $draws:expr) => {{
        let (mut spins, mut history) = ($start.clone(), Vec::new());
        let n = spins.nrows();
        let odds = [1.0, 1.0, 0.2, 1.0, 0.04];
        for draws in $draws.chunks(n * n) {
            for i in 0..n {
                for j in 0..n {
                    let near = spins[[(i + 1) % n, j]]
                        + spins[[(i + n - 1) % n, j]]
                        + spins[[i, (j + 1) % n]]
                        + spins[[i, (j + n - 1) % n]];
                    if draws[i * n + j] < odds[(near * spins[[i, j]]).max(0) as usize] {
                        spins[[i, j]] *= -1;
                    }
                }
            }
            history.push(spins.sum() as f64);
        }
        history
    }};
}

pub fn run(score: &mut Score) {
    let (xp, xn) = both(96, 128, 26);
    let (xp, xn) = (xp.mapv(|x| x as f32), xn.cast());
    score.count(case("sobel 96x128, by windows", 1e-5, || edges_nd(&xp), || edges(&xn)));

    let (xp, xn) = both(40, 40, 27);
    let spin = |x: f64| if x < 0.5 { -1 } else { 1i32 };
    let (sp, sn, draws) = (xp.mapv(spin), xn.map(spin), data(40 * 40 * 20, 28));
    score.count(case("ising 40x40, 20 sweeps, a[[i,j]]", 0.0, || ising!(sp, draws), || ising!(sn, draws)));
}
