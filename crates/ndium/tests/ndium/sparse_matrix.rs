//! Sparse matrices and their solvers, against their dense forms.

use fastrand::Rng;
use ndium::linalg::{self, Norm, Triangle};
use ndium::sparse::{self, Format, Iteration, SparseMatrix};
use ndium::{Array, ArrayRef, Complex, Error, Field, array, f16, s};

use crate::support::{self, Sample, with_threads};

const FORMATS: [Format; 3] = [Format::Coo, Format::Csr, Format::Csc];

/// A matrix from unsorted triplets with repeats, zeros and empty lines, and its dense form.
fn pair<T: Field + Sample>(rng: &mut Rng, format: Format, shape: [usize; 2]) -> (SparseMatrix<T>, Array<T>) {
    let len = rng.usize(..=2 * shape[0].min(shape[1]));
    let [rows, columns] = shape.map(|extent| (0..len).map(|_| rng.u32(..extent as u32)).collect::<Vec<_>>());
    let (values, mut dense) = (support::array(rng, &[len], T::small), Array::<T>::zeros(shape));
    for (k, (&i, &j)) in rows.iter().zip(&columns).enumerate() {
        dense[[i as usize, j as usize]] += values[[k]];
    }
    let [rows, columns] = [rows, columns].map(|list| Array::from_vec(list, [len]).unwrap());
    (SparseMatrix::from_triplets(format, shape, &rows, &columns, &values).unwrap(), dense)
}

fn check_arithmetic<T: Field + Sample>(rng: &mut Rng) {
    for (format, other) in FORMATS.into_iter().flat_map(|format| FORMATS.map(|other| (format, other))) {
        let [m, n, k] = [(); 3].map(|()| rng.usize(..14));
        let ((a, x), (b, y)) = (pair::<T>(rng, format, [m, n]), pair::<T>(rng, other, [m, n]));
        assert_eq!((a.shape(), a.format(), a.to_format(other).format()), ([m, n], format, other));
        assert_eq!(a.to_format(other).t().to_dense(), x.t());
        assert_eq!((&a + &b).to_dense(), &x + &y);
        assert_eq!((&a - &b).to_dense(), &x - &y);
        assert_eq!(a.multiply(&b).to_dense(), &x * &y);
        assert_eq!(a.matmul_sparse(&b.t()).to_dense(), x.matmul(&y.t()));

        let (right, left) = (support::array(rng, &[n, k], T::small), support::array(rng, &[m], T::small));
        assert_eq!(a.matmul(&right), x.matmul(&right));
        assert_eq!(a.left_matmul(&left), left.matmul(&x));
        let (alpha, beta, mut c) = (T::small(rng), T::small(rng), support::array(rng, &[m, k], T::small));
        let expected = x.matmul(&right) * alpha + &c * beta;
        sparse::gemm(alpha, &a, &right, beta, &mut c);
        assert_eq!(c, expected);
    }
}

#[test]
fn arithmetic_agrees_with_dense() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..4 {
        check_arithmetic::<f16>(&mut rng);
        check_arithmetic::<f64>(&mut rng);
        check_arithmetic::<Complex<f32>>(&mut rng);
    }
}

/// Stretches of rows of one length have a loop of their own, which a stepped vector does not take.
fn check_even_rows<T: Field + Sample>(rng: &mut Rng, len: usize) {
    let (width, mut lengths) = (9000, Vec::new());
    while lengths.len() < 12_000 {
        lengths.extend(vec![len; rng.usize(20..90)]);
        // These two only average `len`.
        lengths.extend([len + 1, len - 1]);
    }
    lengths.insert(lengths.len() / 2, width);
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for &len in &lengths {
        let first = rng.usize(..=width - len);
        columns.extend((first..first + len).map(|column| column as i32));
        starts.push(columns.len() as i32);
    }
    let (values, x) =
        (support::array(rng, &[columns.len()], T::small), support::array(rng, &[width], T::small));
    let term = |k: i32| values[[k as usize]] * x[[columns[k as usize] as usize]];
    let sums =
        starts.windows(2).map(|row| (row[0]..row[1]).map(term).reduce(|sum, t| sum + t).unwrap_or_default());
    let expected = Array::from_vec(sums.collect(), [lengths.len()]).unwrap();

    let [starts, columns] =
        [&starts, &columns].map(|list| Array::from_vec(list.clone(), [list.len()]).unwrap());
    let a = SparseMatrix::from_csr([lengths.len(), width], &starts, &columns, &values).unwrap();
    assert!(a.matmul(&x.to_owned()) == expected, "rows of {len}");

    let rounded = support::array(rng, &[2 * width], T::small).sin();
    let stepped = rounded.slice(s![..;2]);
    assert!(with_threads(3, || a.matmul(&stepped.to_owned())) == a.matmul(&stepped), "rows of {len}");
}

#[test]
fn rows_of_one_length_multiply_as_others_do() {
    let mut rng = Rng::with_seed(5);
    for len in 1..=9 {
        check_even_rows::<f32>(&mut rng, len);
        check_even_rows::<f64>(&mut rng, len);
        check_even_rows::<Complex<f64>>(&mut rng, len);
    }
}

/// It is large enough to be written past the caches.
#[test]
fn a_product_with_a_huge_result() {
    let (rows, mut rng) = (220_000, Rng::with_seed(4));
    let chosen = Array::from_vec((0..rows).map(|_| rng.i64(0..50)).collect(), [rows]).unwrap();
    let (every_row, twos) = (Array::arange(0, rows as i64, 1), Array::full(rows, 2.0));
    let a = SparseMatrix::from_triplets(Format::Csr, [rows, 50], &every_row, &chosen, &twos).unwrap();
    let b = support::array(&mut rng, &[50, 40], f64::small);
    assert!(a.matmul(&b) == b.take(&chosen, 0) * 2.0);
}

#[test]
fn bad_structure_is_an_error() {
    let values = array![1.0, 2.0];
    let triplets =
        |rows: Array<i32>| SparseMatrix::from_triplets(Format::Csr, [2, 2], &rows, &array![0, 1], &values);
    assert!(triplets(array![0, 1]).is_ok());
    assert!([array![0, 2], array![-1, 0], array![0]].into_iter().all(|rows| triplets(rows).is_err()));
    let compressed = |starts: Array<i32>| SparseMatrix::from_csr([2, 2], &starts, &array![0, 1], &values);
    assert!(compressed(array![0, 1, 2]).is_ok());
    let bad = [array![0, 2], array![1, 1, 2], array![0, 3, 2], array![0, 1, 3], array![0, -1, 2]];
    assert!(bad.into_iter().all(|starts| compressed(starts).is_err()));
}

#[test]
fn the_norms_of_a_huge_shape_take_memory_by_its_entries() {
    let (rows, columns) = (array![7i64, 7, 1 << 39], array![3, 1 << 38, 3]);
    let a = SparseMatrix::from_triplets(Format::Coo, [1 << 40; 2], &rows, &columns, &array![1.0, -2.0, 4.0])
        .unwrap();
    let norms =
        |a: &SparseMatrix<f64>| [Norm::One, Norm::Infinity, Norm::MinusOne].map(|norm| a.norm(norm).unwrap());
    assert_eq!(norms(&a), [5.0, 4.0, 0.0]);
    assert_eq!(norms(&(&a - &a).pruned()), [0.0; 3]);
}

/// Of a cube with `side` points each way.
fn laplacian(side: usize) -> SparseMatrix<f64> {
    let [beside, on] = [(side - 1, -1.0), (side, 2.0)].map(|(len, value)| Array::full(len, value));
    let line = SparseMatrix::from_diagonals(Format::Csr, [side; 2], &[(-1, &beside), (0, &on), (1, &beside)])
        .unwrap();
    let eye = |n| SparseMatrix::eye(Format::Csr, n);
    &(&line.kron(&eye(side * side)) + &eye(side).kron(&line).kron(&eye(side))) + &eye(side * side).kron(&line)
}

fn residual(a: &SparseMatrix<f64>, x: &ArrayRef<f64>, b: &ArrayRef<f64>) -> f64 {
    linalg::norm(&(a.matmul(x) - b)) / linalg::norm(b)
}

#[test]
fn every_solver_solves_a_laplacian() {
    let (a, b) = (laplacian(9), support::array(&mut Rng::with_seed(2), &[729], f64::small));
    let solutions = [
        sparse::solve(&a, &b),
        sparse::cholesky(&a).and_then(|factor| factor.solve(&b)),
        sparse::lu(&a).and_then(|factors| factors.solve_adjoint(&b)),
        sparse::qr(&a).and_then(|factors| factors.solve(&b)),
        sparse::cg(&a, &b, Iteration::to(1e-14)).map(|solution| solution.x),
        sparse::gmres(&a, &b, Iteration::to(1e-14)).map(|solution| solution.x),
    ];
    solutions.into_iter().for_each(|x| assert!(residual(&a, &x.unwrap(), &b) <= 1e-14));
    for triangle in [Triangle::Lower, Triangle::Upper] {
        let expected = linalg::solve_triangular(&a.to_dense(), &b, triangle).unwrap();
        assert!(linalg::norm(&(sparse::solve_triangular(&a, &b, triangle).unwrap() - expected)) < 1e-13);
    }
}

/// Both are large enough to be factored on threads, where faer's products have been wrong.
#[test]
fn threaded_factors_of_a_large_laplacian() {
    let mut rng = Rng::with_seed(3);
    let (a, b) = (laplacian(40), support::array(&mut rng, &[64000, 3], f64::small));
    assert!(residual(&a, &with_threads(3, || sparse::cholesky(&a)?.solve(&b)).unwrap(), &b) < 1e-14);
    let (a, b) = (laplacian(24), support::array(&mut rng, &[13824], f64::small));
    assert!(residual(&a, &with_threads(3, || sparse::lu(&a)?.solve(&b)).unwrap(), &b) < 1e-14);
}

#[test]
fn a_solver_that_fails_says_why() {
    let of = |dense: Array<f64>| SparseMatrix::<f64>::from_dense(Format::Csc, &dense).unwrap();
    let singular = of(array![[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]]);
    let unmet = array![1.0, 0.0, 0.0];
    assert!(matches!(sparse::lu(&singular).and_then(|lu| lu.solve(&unmet)), Err(Error::Singular { .. })));
    assert!(matches!(sparse::qr(&singular).and_then(|qr| qr.solve(&unmet)), Err(Error::Singular { .. })));
    assert!(matches!(sparse::lu(&of(Array::ones([2, 2]))), Err(Error::Singular { op: "lu", .. })));
    assert!(matches!(sparse::qr(&of(Array::ones([3, 2]))), Err(Error::Singular { op: "qr", .. })));
    assert!(
        sparse::cholesky(&singular).unwrap_err().to_string().contains("not symmetric or Hermitian at [1, 0]")
    );
    assert!(matches!(
        sparse::cholesky(&of(array![[1.0, 2.0], [2.0, 1.0]])),
        Err(Error::NotPositiveDefinite { .. })
    ));
    assert!(matches!(sparse::lu(&of(array![[f64::NAN]])), Err(Error::NotFinite { .. })));
    assert!(matches!(sparse::solve(&of(array![[1e-200]]), &array![1e200]), Err(Error::Overflow { .. })));
    assert!(matches!(sparse::solve(&singular, &array![1.0]), Err(Error::Shape { .. })));
    let hurried = sparse::cg(&laplacian(5), &Array::ones(125), Iteration::to(1e-12).max_iterations(2));
    assert!(matches!(hurried, Err(Error::ToleranceNotMet { iterations: 2, stalled: false, .. })));
}
