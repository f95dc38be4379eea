//! An extended Kalman filter: constant velocity in three dimensions, seen by a radar as range, azimuth and elevation.

use std::hint::black_box;

use nalgebra as na;
use ndium::{Array, View, array, linalg, s};
use ndium_programs::{case, data};

use crate::Scores;

const DT: f64 = 0.1;

fn radar(x: f64, y: f64, z: f64) -> ([f64; 3], [[f64; 6]; 3]) {
    let (g2, r2) = (x * x + y * y, x * x + y * y + z * z);
    let (g, r) = (g2.sqrt(), r2.sqrt());
    (
        [r, y.atan2(x), z.atan2(g)],
        [
            [x / r, y / r, z / r, 0., 0., 0.],
            [-y / g2, x / g2, 0., 0., 0., 0.],
            [-x * z / (r2 * g), -y * z / (r2 * g), g / r2, 0., 0., 0.],
        ],
    )
}

fn ekf_static(zs: &[[f64; 3]]) -> Vec<f64> {
    let mut f = na::Matrix6::identity();
    f.fixed_view_mut::<3, 3>(0, 3).fill_diagonal(DT);
    let f = black_box(f);
    let (q, r) = (na::Matrix6::identity() * 1e-3, na::Matrix3::identity() * 1e-2);
    let (mut x, mut p) = (na::Vector6::new(100., 50., 20., 0., 0., 0.), na::Matrix6::<f64>::identity());
    for z in zs {
        x = f * x;
        p = f * p * f.transpose() + q;
        let (seen, j) = radar(x[0], x[1], x[2]);
        let h = na::Matrix3x6::from_row_slice(j.as_flattened());
        let k = p * h.transpose() * (h * p * h.transpose() + r).try_inverse().unwrap();
        x += k * (na::Vector3::from(*z) - na::Vector3::from(seen));
        p = (na::Matrix6::identity() - k * h) * p;
    }
    x.as_slice().to_vec()
}

fn ekf_dynamic(zs: &[[f64; 3]]) -> Vec<f64> {
    use na::{DMatrix as M, DVector as V};
    let mut f = M::identity(6, 6);
    f.view_mut((0, 3), (3, 3)).fill_diagonal(DT);
    let (q, r) = (M::identity(6, 6) * 1e-3, M::identity(3, 3) * 1e-2);
    let (mut x, mut p) = (V::from_vec(vec![100., 50., 20., 0., 0., 0.]), M::<f64>::identity(6, 6));
    for z in zs {
        x = &f * x;
        p = &f * p * f.transpose() + &q;
        let (seen, j) = radar(x[0], x[1], x[2]);
        let h = M::from_row_slice(3, 6, j.as_flattened());
        let k = &p * h.transpose() * (&h * &p * h.transpose() + &r).try_inverse().unwrap();
        x += &k * (V::from_row_slice(z) - V::from_row_slice(&seen));
        p = (M::identity(6, 6) - k * h) * p;
    }
    x.as_slice().to_vec()
}

fn ekf_ndium(zs: &[[f64; 3]]) -> Vec<f64> {
    let mut f = Array::<f64>::eye(6);
    f.slice_mut(s![..3, 3..]).into_diagonal().assign(DT);
    let (q, r) = (Array::<f64>::eye(6) * 1e-3, Array::<f64>::eye(3) * 1e-2);
    let (mut x, mut p) = (array![100., 50., 20., 0., 0., 0.], Array::<f64>::eye(6));
    for z in zs {
        x = f.matmul(&x);
        p = f.matmul(&p).matmul(&f.t()) + &q;
        let (seen, j) = radar(x[0], x[1], x[2]);
        let h = View::from_slice(j.as_flattened(), [3, 6]).unwrap();
        let k = p.matmul(&h.t()).matmul(&linalg::inv(&(h.matmul(&p).matmul(&h.t()) + &r)).unwrap());
        x += k.matmul(&(View::from_slice(z, 3).unwrap() - View::from_slice(&seen, 3).unwrap()));
        p = (Array::eye(6) - k.matmul(&h)).matmul(&p);
    }
    x.to_vec()
}

pub fn run(scores: &mut Scores) {
    let noise = data(3000, 1);
    let zs: Vec<[f64; 3]> = (0..1000)
        .map(|i| {
            let (t, e) = (i as f64 * DT, &noise[3 * i..]);
            let z = radar(100.0 + t, 50.0 + 0.5 * t, 20.0 + 0.1 * t).0;
            [z[0] + 0.1 * (e[0] - 0.5), z[1] + 0.01 * (e[1] - 0.5), z[2] + 0.01 * (e[2] - 0.5)]
        })
        .collect();
    let ours = || ekf_ndium(&zs);
    case("ekf 6x6, 1000 steps (nalgebra Matrix6)", 1e-7, || ekf_static(&zs), ours);
    scores.plain.count(case("ekf 6x6, 1000 steps (nalgebra DMatrix)", 1e-7, || ekf_dynamic(&zs), ours));
}
