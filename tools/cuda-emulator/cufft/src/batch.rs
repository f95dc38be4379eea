//! Running a plan.

use std::f64::consts::TAU;

use vendor::{Memory, Number, Type};

const GARBAGE: Number = Number { re: f64::NAN, im: f64::NAN };

/// The layout of the input or of the output, in elements.
#[derive(PartialEq, Eq)]
pub struct Side {
    pub of: Type,
    /// The extent of the last axis.
    extent: usize,
    /// Where each line along that axis starts within a grid, in C order.
    starts: Vec<usize>,
    stride: usize,
    distance: usize,
}

impl Side {
    /// Grids of these `extents`, each in the corner of one whose extents are `embed`.
    pub fn new(of: Type, extents: &[usize], embed: &[usize], stride: usize, distance: usize) -> Side {
        let starts = extents.iter().zip(&embed[1..]).fold(vec![0], |starts, (&extent, &next)| {
            starts.into_iter().flat_map(|start| (0..extent).map(move |i| (start + i) * next)).collect()
        });
        Side { of, extent: extents[extents.len() - 1], starts, stride, distance }
    }

    fn offset(&self, grid: usize, line: usize, i: usize) -> usize {
        (grid * self.distance + (self.starts[line] + i) * self.stride) * self.of.size()
    }

    fn bytes<'a>(&self, memory: &'a mut Memory, address: u64, count: usize) -> Option<&'a mut [u8]> {
        let last = self.offset(count - 1, self.starts.len() - 1, self.extent - 1);
        memory.bytes(address, last + self.of.size(), self.of.size())
    }
}

/// The lines of a grid along its last axis.
type Lines = Vec<Vec<Number>>;

pub struct Batch {
    pub lens: Vec<usize>,
    pub count: usize,
    pub input: Side,
    pub output: Side,
}

impl Batch {
    /// Like the real library, it needs no work area for some lengths.
    pub fn work_bytes(&self) -> usize {
        let len: usize = self.lens.iter().product();
        if len.is_power_of_two() { 0 } else { self.count * len * self.output.of.size() }
    }

    fn is_to_real(&self) -> bool {
        self.output.of == self.output.of.real()
    }

    pub fn run(
        &self,
        memory: &mut Memory,
        from: u64,
        to: u64,
        work_area: Option<u64>,
        sign: f64,
    ) -> Option<()> {
        let Batch { count, input, output, .. } = self;
        let bytes = input.bytes(memory, from, *count)?;
        let mut take = |grid, line, i| {
            let place = &mut bytes[input.offset(grid, line, i)..];
            let value = input.of.load(place);
            if self.is_to_real() {
                input.of.store(GARBAGE, place);
            }
            value
        };
        let mut line = |grid, line| (0..input.extent).map(|i| take(grid, line, i)).collect();
        let grids: Vec<Lines> =
            (0..*count).map(|grid| (0..input.starts.len()).map(|k| line(grid, k)).collect()).collect();
        if let Some(address) = work_area {
            memory.bytes(address, self.work_bytes(), 16)?.fill(0xff);
        }
        let bytes = output.bytes(memory, to, *count)?;
        for (grid, lines) in grids.into_iter().enumerate() {
            let lines = if self.is_to_real() { self.completed(&lines) } else { lines };
            for (line, values) in self.transformed(lines, sign).into_iter().enumerate() {
                for (i, value) in values.into_iter().take(output.extent).enumerate() {
                    output.of.store(value, &mut bytes[output.offset(grid, line, i)..]);
                }
            }
        }
        Some(())
    }

    /// A whole spectrum from its half. It is undefined unless what is given has Hermitian symmetry.
    fn completed(&self, half: &Lines) -> Lines {
        let (&len, leading) = self.lens.split_last().expect("there is an axis");
        let mirrors = leading.iter().fold(vec![0], |mirrors, &n| {
            mirrors.into_iter().flat_map(|mirror| (0..n).map(move |i| mirror * n + (n - i) % n)).collect()
        });
        let term = |line: usize, i: usize| {
            let image = half[mirrors[line]].get((len - i) % len).map(|image| image.conjugate_if(true));
            match (half[line].get(i).copied(), image) {
                (Some(own), Some(image)) if (own.re, own.im) != (image.re, image.im) => GARBAGE,
                (own, image) => own.or(image).expect("one of the two is stored"),
            }
        };
        (0..half.len()).map(|line| (0..len).map(|i| term(line, i)).collect()).collect()
    }

    fn transformed(&self, lines: Lines, sign: f64) -> Lines {
        let mut lines: Lines = lines.iter().map(|line| transform(line, sign)).collect();
        let mut step = 1;
        for &len in self.lens.iter().rev().skip(1) {
            for first in (0..lines.len()).filter(|line| line / step % len == 0) {
                let mut crossed: Vec<_> = lines[first..].iter_mut().step_by(step).take(len).collect();
                for i in 0..self.output.extent {
                    let across = Vec::from_iter(crossed.iter().map(|line| line[i]));
                    crossed
                        .iter_mut()
                        .zip(transform(&across, sign))
                        .for_each(|(line, value)| line[i] = value);
                }
            }
            step *= len;
        }
        lines
    }
}

/// Cooley and Tukey's recursion on the least factor of the length. A prime length takes quadratic time.
fn transform(x: &[Number], sign: f64) -> Vec<Number> {
    let n = x.len();
    let Some(radix) = (2..=n).find(|&factor| n.is_multiple_of(factor)) else { return x.to_vec() };
    let part = |first: usize| transform(&Vec::from_iter(x[first..].iter().step_by(radix).copied()), sign);
    let root = |k: usize| (sign * TAU * k as f64 / n as f64).sin_cos();
    let roots: Vec<_> = (0..n).map(root).map(|(im, re)| Number { re, im }).collect();
    let parts: Vec<_> = (0..radix).map(part).collect();
    (0..n).map(|k| (0..radix).map(|r| parts[r][k % (n / radix)] * roots[r * k % n]).sum()).collect()
}
