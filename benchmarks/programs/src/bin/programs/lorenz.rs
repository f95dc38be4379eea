//! Runge-Kutta on the Lorenz system, with a new 3-vector for every term. The same text serves both libraries.

use ndium_programs::case;

use crate::Scores;

macro_rules! rk4 {
    ($array:path, $y:ident) => {{
        use $array as make;
        macro_rules! f {
            ($v:expr) => {{
                let v = $v;
                make![10.0 * (v[1] - v[0]), v[0] * (28.0 - v[2]) - v[1], v[0] * v[1] - 2.0 * v[2]]
            }};
        }
        let k1 = f!(&$y);
        let k2 = f!(&$y + &k1 * 0.0005);
        let k3 = f!(&$y + &k2 * 0.0005);
        let k4 = f!(&$y + &k3 * 0.001);
        $y += &((k1 + k2 * 2.0 + k3 * 2.0 + k4) * (0.001 / 6.0));
    }};
}

pub fn run(scores: &mut Scores) {
    let peer = || {
        let mut y = ndarray::array![1.0, 1.0, 1.0f64];
        for _ in 0..1000 {
            rk4!(ndarray::array, y);
        }
        y
    };
    let ours = || {
        let mut y = ndium::array![1.0, 1.0, 1.0f64];
        for _ in 0..1000 {
            rk4!(ndium::array, y);
        }
        y
    };
    scores.plain.count(case("rk4 lorenz, 1000 steps (ndarray)", 1e-9, peer, ours));
}
