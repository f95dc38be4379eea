//! Reading subscripts such as `ij,...jk->...ik`.

use ndium_core::layout::{MAX_RANK, PerAxis};
use ndium_core::{Error, Result};

use super::OP;

/// The letters in the order that an implicit output has them.
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// As in NumPy. The search for an order takes the cube of their number.
const MOST_OPERANDS: usize = 64;

/// A letter, by its place in [`LETTERS`]. After those come the axes of the ellipsis, from its last.
pub type Label = usize;

/// Labels as bits.
pub type Set = u128;

pub fn set_of(labels: &[Label]) -> Set {
    labels.iter().fold(0, |set, label| set | 1 << label)
}

/// Subscripts that have been checked against their operands' shapes.
pub struct Notation {
    /// The label of each axis of each operand.
    pub inputs: Vec<PerAxis<Label>>,
    pub output: PerAxis<Label>,
    /// The extent of each label, which is 1 for those that are unused.
    pub extents: [usize; LETTERS.len() + MAX_RANK],
}

/// The letters of one operand, and where an ellipsis stands among them.
#[derive(Default)]
struct Written {
    letters: PerAxis<Label>,
    ellipsis: Option<usize>,
}

impl Written {
    fn new(text: &str) -> Result<Written, String> {
        let (mut written, mut rest) = (Written::default(), text.trim_start());
        while let Some(next) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("...") {
                if written.ellipsis.replace(written.letters.len()).is_some() {
                    return Err(format!("`{}` has more than one ellipsis", text.trim()));
                }
                rest = after.trim_start();
            } else {
                let problem = || {
                    format!("`{next}` is neither a letter nor part of `...`, nor where `,` or `->` belongs")
                };
                written.letters.push(LETTERS.find(next).ok_or_else(problem)?);
                rest = rest[1..].trim_start();
            }
        }
        Ok(written)
    }

    /// The labels, with the ellipsis standing for `spare` axes.
    fn spelled_out(&self, spare: usize) -> PerAxis<Label> {
        let mut labels = self.letters.clone();
        labels.insert_many(self.ellipsis.unwrap_or(0), (0..spare).rev().map(|axis| LETTERS.len() + axis));
        labels
    }
}

fn name(label: Label) -> String {
    LETTERS.get(label..=label).map_or_else(|| "an axis of `...`".into(), |letter| format!("`{letter}`"))
}

impl Notation {
    pub fn new(subscripts: &str, shapes: &[&[usize]]) -> Result<Notation> {
        if shapes.len() > MOST_OPERANDS {
            return Err(Error::argument(
                OP,
                format!("there are at most {MOST_OPERANDS} operands, not {}", shapes.len()),
            ));
        }
        Notation::read(subscripts, shapes).map_err(|problem| match shapes {
            [] => Error::argument(OP, "there are no operands"),
            _ => Error::shape(OP, format!("in `{subscripts}`, {problem}"), shapes),
        })
    }

    fn read(subscripts: &str, shapes: &[&[usize]]) -> Result<Notation, String> {
        let (inputs, output) = subscripts.split_once("->").map_or((subscripts, None), |(a, b)| (a, Some(b)));
        let written = inputs.split(',').map(Written::new).collect::<Result<Vec<_>, _>>()?;
        if written.len() != shapes.len() {
            return Err(format!("there are subscripts for {} operands, not {}", written.len(), shapes.len()));
        }
        let mut notation = Notation { inputs: Vec::new(), output: PerAxis::new(), extents: [1; _] };
        let mut most_spare = 0;
        for (number, (written, shape)) in written.iter().zip(shapes).enumerate() {
            let (rank, named) = (shape.len(), written.letters.len());
            let spare = rank.checked_sub(named).filter(|&spare| spare == 0 || written.ellipsis.is_some());
            let spare =
                spare.ok_or_else(|| format!("operand {number} has {rank} axes and {named} subscripts"))?;
            most_spare = most_spare.max(spare);
            notation.add_input(written.spelled_out(spare), shape)?;
        }
        let uses = |label| notation.inputs.iter().flatten().filter(|&&used| used == label).count();
        let output = match output {
            Some(text) => Written::new(text)?,
            None => Written {
                letters: (0..LETTERS.len()).filter(|&label| uses(label) == 1).collect(),
                ellipsis: Some(0),
            },
        };
        for (place, &label) in output.letters.iter().enumerate() {
            if uses(label) == 0 {
                return Err(format!("the output has {}, which no operand has", name(label)));
            } else if output.letters[..place].contains(&label) {
                return Err(format!("the output has {} twice", name(label)));
            }
        }
        if output.ellipsis.is_none() && most_spare > 0 {
            return Err("the output has no `...` for the axes that it stands for in the operands".into());
        }
        notation.output = output.spelled_out(most_spare);
        Ok(notation)
    }

    /// An extent of 1 broadcasts against other operands, but a diagonal must be square.
    fn add_input(&mut self, labels: PerAxis<Label>, shape: &[usize]) -> Result<(), String> {
        for (axis, (&label, &extent)) in labels.iter().zip(shape).enumerate() {
            let known = match labels[..axis].iter().position(|&earlier| earlier == label) {
                Some(earlier) => shape[earlier],
                None if extent == 1 || self.extents[label] == 1 => extent,
                None => self.extents[label],
            };
            if known != extent {
                return Err(format!("{} has the extents {known} and {extent}", name(label)));
            } else if extent != 1 {
                self.extents[label] = extent;
            }
        }
        self.inputs.push(labels);
        Ok(())
    }
}
