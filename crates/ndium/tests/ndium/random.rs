//! The generator's stream and distributions.

use ndium::random::Generator;
use ndium::{Array, Float, Number, s};

use crate::support::{for_types, with_threads};

/// Philox4x32-10 as its authors define it, one block at a time.
fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let (a, b) = (0xd251_1f53 * u64::from(counter[0]), 0xcd9e_8d57 * u64::from(counter[2]));
        counter = [
            (b >> 32) as u32 ^ counter[1] ^ key[0],
            b as u32,
            (a >> 32) as u32 ^ counter[3] ^ key[1],
            a as u32,
        ];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    counter
}

#[test]
fn the_stream_is_philox() {
    // The known answers published with Random123.
    assert_eq!(philox([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    let pi = philox([0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344], [0xa409_3822, 0x299f_31d0]);
    assert_eq!(pi, [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]);

    let words: Vec<_> =
        (0..60_000).flat_map(|block| philox([block, 0, 0, 0], [0x89ab_cdef, 0xf123_4567])).collect();
    let mut rng = Generator::new(0xf123_4567_89ab_cdef);
    let singles: Array<_> = words[..100_001].iter().map(|word| (word >> 8) as f32 / 2f32.powi(24)).collect();
    assert_eq!(rng.uniform(100_001, 0.0, 1.0), singles);
    // The next draw starts on a new block.
    let double =
        |pair: &[u32]| ((u64::from(pair[1]) << 32 | u64::from(pair[0])) >> 11) as f64 / 2f64.powi(53);
    let doubles: Array<_> = words[100_004..].chunks(2).map(double).collect();
    assert_eq!(rng.clone().uniform(doubles.len(), 0.0, 1.0), doubles);

    let (radius, angle) = (
        (-2.0 * (1.0 - doubles.slice(s![..;2])).log()).sqrt(),
        std::f64::consts::TAU * doubles.slice(s![1..;2]),
    );
    let normal = rng.normal(doubles.len(), 0.0, 1.0);
    assert!(normal.slice(s![..;2]).all_close(&(&radius * angle.cos()), 0.0, 1e-14));
    assert!(normal.slice(s![1..;2]).all_close(&(&radius * angle.sin()), 0.0, 1e-14));
}

#[test]
fn the_thread_count_changes_nothing() {
    let draw = || {
        let mut rng = Generator::new(7);
        (rng.normal(200_003, 1.0, 2f32), rng.uniform([300, 333], -1.0, 5f64), rng.permutation(50_001))
    };
    assert!(with_threads(1, draw) == with_threads(5, draw));
}

/// Whether `count` of `n` trials is within four standard deviations of probability `p`.
fn plausible(count: i64, n: usize, p: f64) -> bool {
    (count as f64 - n as f64 * p).abs() < 4.0 * (n as f64 * p * (1.0 - p)).sqrt()
}

#[test]
fn normal_values_have_the_right_tails() {
    fn check<T: Float>() {
        let x = (Generator::new(1).normal(1_000_000, T::from_f64(3.0), T::from_f64(2.0)).cast::<f64>() - 3.0)
            / 2.0;
        for (z, beyond) in
            [(0.0, 0.5), (1.0, 0.158_655_25), (2.0, 0.022_750_13), (3.0, 0.001_349_9), (4.0, 3.167e-5)]
        {
            assert!(
                plausible(x.gt(z).sum(), x.len(), beyond) && plausible(x.lt(-z).sum(), x.len(), beyond),
                "beyond {z}"
            );
        }
        assert!((x.slice(s![..;2]) * x.slice(s![1..;2])).mean().abs() < 0.006);
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn uniform_values_never_reach_the_upper_limit() {
    for_types!([half, real], T => {
        let of = <T as Number>::from_f64;
        let narrow = (of(1.0), of(1.0) + T::EPSILON + T::EPSILON);
        for (low, high) in [(of(0.0), of(1.0)), (of(-3.0), of(0.0)), (of(-3.0), of(-1.0)), narrow] {
            let x = Generator::new(2).uniform(20_000, low, high);
            assert!(x.min() >= low && x.max() < high && x.min() < x.max(), "{low} to {high}");
        }
    });
    let x = Generator::new(3).uniform(100_000, 10.0, 20.0);
    assert!((1..10).all(|i| plausible(x.lt(10.0 + f64::from(i)).sum(), x.len(), f64::from(i) / 10.0)));
}

#[test]
fn permutations_are_equally_likely() {
    let mut rng = Generator::new(4);
    let mut counts = std::collections::HashMap::new();
    for _ in 0..24_000 {
        *counts.entry(rng.permutation(4).into_vec()).or_insert(0) += 1;
    }
    assert!(counts.len() == 24 && counts.values().all(|&count| plausible(count, 24_000, 1.0 / 24.0)));
    let mut sorted = rng.permutation(1000).into_vec();
    sorted.sort_unstable();
    assert_eq!((sorted, rng.permutation(0).len()), ((0..1000).collect(), 0));
}

#[test]
fn weights_of_any_scale_give_their_shares() {
    const DRAWS: usize = 200_000;
    let (mut rng, shares) = (Generator::new(3), [0.0, 0.5, 0.0, 0.2, 0.3, 0.0]);
    for scale in [1.0, 7.0, 1e-319, 1e308] {
        let weights = Array::from(shares.map(|share| share * scale).to_vec());
        let counts = rng.choice(DRAWS, &weights).bincount(shares.len());
        for (count, share) in counts.into_iter().zip(shares) {
            let (mean, variance) = (DRAWS as f64 * share, DRAWS as f64 * share * (1.0 - share));
            assert!((count as f64 - mean).abs() <= 5.0 * variance.sqrt(), "{count} for {share} of {scale}");
        }
    }
}
