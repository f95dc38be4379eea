//! A network of two layers, trained by hand-written back-propagation.

use ndarray::{self as nd, Axis};
use ndium::{Array, blas, nn};
use ndium_programs::{both, case};

use crate::Scores;

type Nd32 = nd::Array2<f32>;

fn mlp_nd(x: &Nd32, y: &Nd32, w1: &Nd32, w2: &Nd32, batch: usize) -> Vec<f64> {
    let (mut w1, mut w2) = (w1.clone(), w2.clone());
    let (mut b1, mut b2) = (nd::Array1::<f32>::zeros(w1.ncols()), nd::Array1::<f32>::zeros(w2.ncols()));
    let rate = 0.05 / batch as f32;
    for (x, y) in x.axis_chunks_iter(Axis(0), batch).zip(y.axis_chunks_iter(Axis(0), batch)) {
        let h = (x.dot(&w1) + &b1).mapv_into(f32::tanh);
        let mut out = h.dot(&w2) + &b2;
        for mut row in out.rows_mut() {
            let top = row.fold(f32::MIN, |a, &b| a.max(b));
            row.mapv_inplace(|v| (v - top).exp());
            row /= row.sum();
        }
        let g2 = out - y;
        let g1 = g2.dot(&w2.t()) * h.mapv(|h| 1.0 - h * h);
        w2.scaled_add(-rate, &h.t().dot(&g2));
        b2.scaled_add(-rate, &g2.sum_axis(Axis(0)));
        w1.scaled_add(-rate, &x.t().dot(&g1));
        b1.scaled_add(-rate, &g1.sum_axis(Axis(0)));
    }
    w2.iter().map(|&w| w as f64).collect()
}

fn mlp_ndium(x: &Array<f32>, y: &Array<f32>, w1: &Array<f32>, w2: &Array<f32>, batch: usize) -> Vec<f64> {
    let (mut w1, mut w2) = (w1.clone(), w2.clone());
    let (mut b1, mut b2) = (Array::<f32>::zeros(w1.len_of(1)), Array::<f32>::zeros(w2.len_of(1)));
    let rate = 0.05 / batch as f32;
    for (x, y) in x.chunks(0, batch).zip(y.chunks(0, batch)) {
        let h = (x.matmul(&w1) + &b1).tanh();
        let g2 = nn::softmax(&(h.matmul(&w2) + &b2), -1) - y;
        let g1 = g2.matmul(&w2.t()) * (1.0 - h.square());
        w2 -= rate * h.t().matmul(&g2);
        b2 -= rate * g2.sum_axis(0);
        w1 -= rate * x.t().matmul(&g1);
        b1 -= rate * g1.sum_axis(0);
    }
    w2.cast::<f64>().to_vec()
}

fn mlp_ported(x: &Array<f32>, y: &Array<f32>, w1: &Array<f32>, w2: &Array<f32>, batch: usize) -> Vec<f64> {
    let (mut w1, mut w2) = (w1.clone(), w2.clone());
    let (mut b1, mut b2) = (Array::<f32>::zeros(w1.ncols()), Array::<f32>::zeros(w2.ncols()));
    let rate = 0.05 / batch as f32;
    for (x, y) in x.chunks(0, batch).zip(y.chunks(0, batch)) {
        let h = (x.matmul(&w1) + &b1).map(f32::tanh);
        let mut out = h.matmul(&w2) + &b2;
        for mut row in out.rows_mut() {
            let top = row.fold(f32::MIN, |a, b| a.max(b));
            row.map_in_place(|v| (v - top).exp());
            row /= row.sum();
        }
        let g2 = out - y;
        let g1 = g2.matmul(&w2.t()) * h.map(|h| 1.0 - h * h);
        blas::axpy(-rate, &h.t().matmul(&g2), &mut w2);
        blas::axpy(-rate, &g2.sum_axis(0), &mut b2);
        blas::axpy(-rate, &x.t().matmul(&g1), &mut w1);
        blas::axpy(-rate, &g1.sum_axis(0), &mut b1);
    }
    w2.iter().map(|&w| w as f64).collect()
}

pub fn run(scores: &mut Scores) {
    for (inputs, hidden, classes, batch) in [(4, 8, 3, 8), (64, 32, 10, 32), (784, 128, 10, 64)] {
        let single = |r, c, seed, scale: f64| {
            let (a, b) = both(r, c, seed);
            (a.mapv(|v| ((v - 0.5) * scale) as f32), ((b - 0.5) * scale).cast::<f32>())
        };
        let ((xp, xn), (w1p, w1n), (w2p, w2n)) = (
            single(1024, inputs, 16, 1.0),
            single(inputs, hidden, 17, 0.3),
            single(hidden, classes, 18, 0.3),
        );
        let yp = Nd32::from_shape_fn((1024, classes), |(i, j)| (i % classes == j) as u8 as f32);
        let yn = Array::from_fn([1024, classes], |i| (i[0] % classes == i[1]) as u8 as f32);
        let name = format!("mlp {inputs}-{hidden}-{classes}, batch {batch}");
        let peer = || mlp_nd(&xp, &yp, &w1p, &w2p, batch);
        let (ours, ported) =
            (|| mlp_ndium(&xn, &yn, &w1n, &w2n, batch), || mlp_ported(&xn, &yn, &w1n, &w2n, batch));
        scores.plain.count(case(&format!("{name}, one epoch (ndarray)"), 1e-4, peer, ours));
        scores.ported.count(case(&format!("{name}, ported (ndarray)"), 1e-4, peer, ported));
    }
}
