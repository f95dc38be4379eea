//! A lock-step loop over four arrays with two outputs: particles that bounce off a floor.

use ndarray as nd;
use ndium::Zip;
use ndium_programs::{both, case};

use crate::Scores;

#[inline(always)]
fn bounce(x: &mut f64, v: &mut f64, force: f64, mass: f64) {
    *v += 0.1 * (force - 0.5) / (mass + 1.0);
    *x += 0.1 * *v;
    if *x < 0.0 {
        (*x, *v) = (-*x, -0.9 * *v);
    }
}

pub fn run(scores: &mut Scores) {
    let [(xp, xn), (vp, vn), (fp, fn_), (mp, mn)] = [8, 9, 10, 11].map(|seed| both(200, 200, seed));
    let peer = || {
        let (mut x, mut v) = (xp.clone(), -&vp);
        for _ in 0..10 {
            nd::Zip::from(&mut x).and(&mut v).and(&fp).and(&mp).for_each(|x, v, &f, &m| bounce(x, v, f, m));
        }
        x + v
    };
    let by_iterators = || {
        let (mut x, mut v) = (xn.clone(), -&vn);
        for _ in 0..10 {
            x.iter_mut().zip(&mut v).zip(&fn_).zip(&mn).for_each(|(((x, v), &f), &m)| bounce(x, v, f, m));
        }
        x + v
    };
    let ported = || {
        let (mut x, mut v) = (xn.clone(), -&vn);
        for _ in 0..10 {
            Zip::from(&mut x).and(&mut v).and(&fn_).and(&mn).for_each(|x, v, &f, &m| bounce(x, v, f, m));
        }
        x + v
    };
    let by_formulas = || {
        let (mut x, mut v) = (xn.clone(), -&vn);
        for _ in 0..10 {
            v += 0.1 * (fn_.lazy() - 0.5) / (mn.lazy() + 1.0);
            x += 0.1 * v.lazy();
            v.update(|v| x.lazy().lt(0.0).select(-0.9 * v.clone(), v));
            x.update(|x| x.abs());
        }
        x + v
    };
    scores.plain.count(case(
        "zip4, 2 outputs, 200x200, iter().zip() (ndarray Zip)",
        1e-12,
        peer,
        by_iterators,
    ));
    scores.ported.count(case("zip4, 2 outputs, 200x200, ported (ndarray Zip)", 1e-12, peer, ported));
    case("zip4, 2 outputs, 200x200, tuned: 4 formulas (ndarray Zip)", 1e-12, peer, by_formulas);
}
