//! Level 1: vectors.

pub(crate) mod extreme;
pub(crate) mod rotation;
pub(crate) mod sum;
pub(crate) mod update;

#[inline(always)]
fn same_length(routine: &str, x: usize, y: usize) {
    #[cold]
    fn differ(routine: &str, x: usize, y: usize) -> ! {
        panic!("{routine}: the vectors have lengths {x} and {y}")
    }
    if x != y {
        differ(routine, x, y);
    }
}
