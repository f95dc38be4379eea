//! Moves matrices between a stack and the lanes of registers.

use ndium_blas::{Scalar, Stack, StackMut};
use ndium_host::vector::{MOST_LANES, Registers, Vector};

use super::number::{Grid, Reals};

/// Consecutive matrices of a stack, at least one and at most one for each lane. Spare lanes repeat the last.
#[derive(Clone, Copy)]
pub struct Group {
    pub first: usize,
    pub len: usize,
}

/// Where the parts of a group's matrices lie, counted in parts from the first.
#[derive(Clone, Copy)]
struct Offsets {
    step: isize,
    strides: [isize; 2],
    /// Whether each matrix is one run in row-major order.
    dense: bool,
}

impl Offsets {
    #[inline(always)]
    fn of<T: Scalar>(stack: Stack<T>, [rows, cols]: [usize; 2]) -> Self {
        let ([down, across], parts) = (stack.strides(), T::PARTS as isize);
        let dense = (cols == 1 || across == 1) && (rows == 1 || down == cols as isize);
        Offsets { step: stack.step() * parts, strides: [down * parts, across * parts], dense }
    }

    #[inline(always)]
    fn offset(self, i: usize, j: usize, part: usize) -> isize {
        i as isize * self.strides[0] + j as isize * self.strides[1] + part as isize
    }
}

#[allow(clippy::needless_range_loop)]
impl Group {
    /// Fills `grid`.
    ///
    /// # Safety
    /// The processor must have level `I`, and `stack` must have this group and the shape of `grid`.
    #[inline(always)]
    pub unsafe fn load<I: Registers, T: Scalar>(self, stack: Stack<T>, grid: Grid<T, I>) {
        let (lanes, [rows, cols], offsets) =
            (Reals::<T, I>::LANES, grid.shape, Offsets::of(stack, grid.shape));
        let first = stack.get(self.first).as_ptr().cast::<T::Real>();
        let parts = rows * cols * T::PARTS;
        // SAFETY: only the parts of the group's matrices are read, and only those of `grid` are written.
        unsafe {
            if const { Reals::<T, I>::LANES == 1 && !T::COMPLEX } {
                for i in 0..rows {
                    for j in 0..cols {
                        grid.first
                            .add(i * cols + j)
                            .write(Vector::load(first.offset(offsets.offset(i, j, 0))));
                    }
                }
            } else if offsets.dense && self.len == lanes {
                for chunk in 0..parts.div_ceil(lanes) {
                    let start = chunk * lanes;
                    let mut square = [Reals::<T, I>::zero(); MOST_LANES];
                    for lane in 0..lanes {
                        square[lane] = Vector::load_partial(
                            first.offset(lane as isize * offsets.step).add(start),
                            parts - start,
                        );
                    }
                    Vector::transpose(&mut square);
                    for part in 0..lanes {
                        if start + part < parts {
                            grid.first.add(start + part).write(square[part]);
                        }
                    }
                }
            } else {
                // Going through a second grid keeps the first out of memory when its order is fixed.
                let mut room = super::number::Room::<T, I>::uninit();
                let staged = room.as_mut_ptr().cast::<Reals<T, I>>();
                self.transfer::<T, true>(first.cast_mut(), offsets, grid.shape, (staged.cast(), lanes));
                for part in 0..parts {
                    grid.first.add(part).write(*staged.add(part));
                }
            }
        }
    }

    /// Writes the group's matrices.
    ///
    /// # Safety
    /// As for [`Group::load`]. Also `grid` must be full, and nothing else may be using those matrices.
    #[inline(always)]
    pub unsafe fn store<I: Registers, T: Scalar>(self, grid: Grid<T, I>, stack: &StackMut<T>) {
        let (lanes, [rows, cols], offsets) =
            (Reals::<T, I>::LANES, grid.shape, Offsets::of(stack.as_ref(), grid.shape));
        let parts = rows * cols * T::PARTS;
        // SAFETY: only the parts of `grid` are read, and only those of the group's matrices are written.
        unsafe {
            let first = stack.alias().get(self.first).as_mut_ptr().cast::<T::Real>();
            if const { Reals::<T, I>::LANES == 1 && !T::COMPLEX } {
                for i in 0..rows {
                    for j in 0..cols {
                        (*grid.first.add(i * cols + j)).store(first.offset(offsets.offset(i, j, 0)));
                    }
                }
            } else if parts == 1 && offsets.step == 1 {
                (*grid.first).store_partial(first, self.len);
            } else if offsets.dense && self.len == lanes {
                for chunk in 0..parts.div_ceil(lanes) {
                    let start = chunk * lanes;
                    let mut square = [Reals::<T, I>::zero(); MOST_LANES];
                    for part in 0..lanes {
                        if start + part < parts {
                            square[part] = *grid.first.add(start + part);
                        }
                    }
                    Vector::transpose(&mut square);
                    for lane in 0..lanes {
                        square[lane].store_partial(
                            first.offset(lane as isize * offsets.step).add(start),
                            parts - start,
                        );
                    }
                }
            } else {
                let mut room = super::number::Room::<T, I>::uninit();
                let staged = room.as_mut_ptr().cast::<Reals<T, I>>();
                for part in 0..parts {
                    staged.add(part).write(*grid.first.add(part));
                }
                self.transfer::<T, false>(first, offsets, grid.shape, (staged.cast(), lanes));
            }
        }
    }

    /// Copies the group's parts one by one between the stack at `first` and `registers`, which way `LOADS` says.
    ///
    /// # Safety
    /// The group's matrices are valid at these offsets from `first`, and there is a register of `lanes` for each part.
    #[inline(never)]
    unsafe fn transfer<T: Scalar, const LOADS: bool>(
        self,
        first: *mut T::Real,
        offsets: Offsets,
        shape: [usize; 2],
        (mut registers, lanes): (*mut T::Real, usize),
    ) {
        for i in 0..shape[0] {
            for j in 0..shape[1] {
                for part in 0..T::PARTS {
                    // SAFETY: each lane below `len` has a matrix, and this part has the next register.
                    unsafe {
                        let stored = |lane: usize| {
                            first.offset(offsets.offset(i, j, part) + lane as isize * offsets.step)
                        };
                        if LOADS {
                            (0..self.len).for_each(|lane| registers.add(lane).write(*stored(lane)));
                            let last = *registers.add(self.len - 1);
                            (self.len..lanes).for_each(|lane| registers.add(lane).write(last));
                        } else {
                            (0..self.len).for_each(|lane| stored(lane).write(*registers.add(lane)));
                        }
                        registers = registers.add(lanes);
                    }
                }
            }
        }
    }
}
