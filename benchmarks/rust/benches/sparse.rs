//! How the time of each sparse operation grows from a million entries to ten million.
//!
//! The peer is the same operation on ten different matrices of a tenth of the size, so both read as much memory,
//! and a ratio of 1 means that time is linear in the entries.

use ndium::linalg::Triangle;
use ndium::sparse::{self, Format, Iteration, SparseMatrix};
use ndium::{Array, s};
use ndium_bench::{Race, entrant};

/// Sorting's logarithm alone gives 0.86, and a growth as the power 1.2 gives 0.63.
const TARGET: Option<f64> = Some(0.65);

/// A definite matrix with five entries to a row, and what the cases need beside it.
struct Problem {
    a: SparseMatrix<f64>,
    /// The rows and columns of its entries, and their values, all in reverse.
    triplets: ([Array<i64>; 2], Array<f64>),
    vector: Array<f64>,
    block: Array<f64>,
}

impl Problem {
    /// It is the Laplacian of a strip four points wide, so that its factors grow linearly too.
    fn new(entries: usize) -> Problem {
        let n = entries / 5;
        let diagonals = [-4, -1, 0, 1, 4isize]
            .map(|k| (k, Array::full(n - k.unsigned_abs(), if k == 0 { 4.5 } else { -1.0 })));
        let diagonals = diagonals.each_ref().map(|(k, values)| (*k, &**values));
        let a = SparseMatrix::from_diagonals(Format::Csr, [n, n], &diagonals).unwrap();
        let positions = [a.rows(), a.columns()].map(|indices| indices.to_array().into_slice(s![..;-1]));
        let triplets = (positions, a.values().to_owned().into_slice(s![..;-1]));
        Problem { a, triplets, vector: Array::ones(n), block: Array::ones([n, 8]) }
    }
}

fn main() {
    let mut race = Race::from_arguments();
    let (large, small) = (Problem::new(10_000_000), [(); 10].map(|()| Problem::new(1_000_000)));
    let mut case = |name: &str, work: fn(&Problem)| {
        let entrants = [entrant("1e7", || work(&large)), entrant("10 x 1e6", || small.iter().for_each(work))];
        race.case(&format!("sparse {name}, 1e7 entries"), TARGET, entrants);
    };
    case("from triplets", |Problem { a, triplets: ([rows, columns], values), .. }| {
        SparseMatrix::from_triplets(Format::Csr, a.shape(), rows, columns, values).unwrap();
    });
    // A matrix keeps its other order, so this starts from a new one.
    case("CSR to CSC", |p| _ = p.a.cast::<f32>().to_format(Format::Csc));
    case("times vector", |p| _ = p.a.matmul(&p.vector));
    case("times 8 columns", |p| _ = p.a.matmul(&p.block));
    case("plus sparse", |p| _ = &p.a + &p.a);
    case("times sparse", |p| _ = p.a.matmul_sparse(&p.a));
    case("triangular solve", |p| _ = sparse::solve_triangular(&p.a, &p.vector, Triangle::Lower).unwrap());
    case("10 steps of cg", |p| {
        sparse::cg(&p.a, &p.vector, Iteration::to(0.0).max_iterations(10).strict(false)).unwrap();
    });
    case("Cholesky", |p| _ = sparse::cholesky(&p.a).unwrap());
    race.finish();
}
