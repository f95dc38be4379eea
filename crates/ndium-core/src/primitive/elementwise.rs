//! The primitives that are programs: maps and reductions.

use smallvec::SmallVec;

use super::{Primitive, misfit};
use crate::layout::{AxisSet, PerAxis, broadcast_shapes, expect_broadcast};
use crate::plan::{PerOperand, Plan};
use crate::{Address, DType, Error, Layout, Op, Operand, Output, Program, Result, Scalar, Step};

/// One step for each element.
#[derive(Clone, Copy, Debug)]
pub enum Map<'a> {
    /// The input, converted to this type. It is a copy if it has that type already.
    Cast(DType),
    /// This value, with no input.
    Fill(&'a Scalar),
    /// A row of the op table, on one or two inputs.
    Apply(Op),
    /// A row of the op table on the input and a value, or if the flag is set on the value and the input.
    WithScalar(Op, &'a Scalar, bool),
}

/// The axes that reduced outputs are combined over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Over {
    /// Which they are.
    pub axes: AxisSet,
    /// Whether they stay in the results, with extent 1.
    pub keep: bool,
}

/// All of an element-wise primitive but its scalars' values. With the operands' types and layouts, it decides the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signature<'a> {
    /// The variant and its small fields.
    pub word: u64,
    /// The steps of a program.
    pub steps: &'a [Step],
    /// Its outputs.
    pub outputs: &'a [Output],
}

/// An element-wise primitive, checked for some operands.
pub struct Planned {
    /// The type and the layout of each new array.
    pub results: SmallVec<[(DType, Layout); 1]>,
    /// What a back end is to prepare, unless the outputs are empty.
    pub work: Option<(Program, Plan)>,
}

impl Primitive<'_> {
    /// The signature, if this is element-wise.
    #[inline(always)]
    pub fn signature(&self) -> Option<Signature<'_>> {
        let (head, over, program) = match *self {
            Primitive::Program(program, over) => ([0; 3], over, Some(program)),
            Primitive::Reduce(reduction, dtype, over) => ([1, reduction as u8, dtype as u8], over, None),
            Primitive::Map(map) => {
                let head = match map {
                    Map::Cast(dtype) => [2, 0, dtype as u8],
                    Map::Fill(value) => [3, 0, value.dtype() as u8],
                    Map::Apply(op) => [4, op as u8, 0],
                    Map::WithScalar(op, value, reversed) => {
                        [5 + u8::from(reversed), op as u8, value.dtype() as u8]
                    }
                };
                (head, Over::default(), None)
            }
            _ => return None,
        };
        let low = u32::from_le_bytes([head[0], head[1], head[2], over.keep.into()]);
        let steps = program.map_or(&[][..], Program::steps);
        let outputs = program.map_or(&[][..], Program::outputs);
        Some(Signature { word: u64::from(over.axes.0) << 32 | u64::from(low), steps, outputs })
    }

    /// An element-wise primitive as a program for these inputs.
    pub fn program(&self, op: &'static str, inputs: &[&Operand]) -> Result<(Program, Over)> {
        let mut program = Program::default();
        let value = match (*self, inputs) {
            (Primitive::Program(given, over), _) if given.suits(inputs) => {
                program.copy_from(given);
                program.trim();
                return Ok((program, over));
            }
            (Primitive::Reduce(reduction, dtype, over), [x]) => {
                let x = program.input(0, x.dtype);
                program.output(x, dtype, Some(reduction));
                return Ok((program, over));
            }
            (Primitive::Map(Map::Fill(&value)), []) => program.scalar(value),
            (Primitive::Map(map), [x, others @ ..]) => {
                let x = program.input(0, x.dtype);
                match (map, others) {
                    (Map::Cast(dtype), []) => program.cast(x, dtype),
                    (Map::Apply(op), []) => program.apply(op, [x])?,
                    (Map::Apply(op), [y]) => {
                        let y = program.input(1, y.dtype);
                        program.apply(op, [x, y])?
                    }
                    (Map::WithScalar(op, &value, reversed), []) => {
                        let value = program.scalar(value);
                        program.apply(op, if reversed { [value, x] } else { [x, value] })?
                    }
                    _ => return Err(misfit(op, "those of the map", inputs, &[])),
                }
            }
            _ => return Err(misfit(op, "those of the program", inputs, &[])),
        };
        program.output(value, value.dtype(), None);
        Ok((program, Over::default()))
    }

    /// Checks an element-wise primitive, and plans its loops.
    pub fn plan(&self, op: &'static str, inputs: &[&Operand], targets: &[&Operand]) -> Result<Planned> {
        let (program, over) = self.program(op, inputs)?;
        let outputs = program.outputs();
        let reductions = || outputs.iter().filter_map(|output| Some((output.reduction?, output.dtype)));
        if let Some((_, dtype)) = reductions().find(|&(reduction, dtype)| !reduction.takes(dtype)) {
            return Err(Error::unsupported_type(op, dtype));
        }
        if let Some(first) = targets.first() {
            if targets.len() != outputs.len()
                || reductions().count() > 0
                || targets.iter().any(|x| x.shape() != first.shape())
            {
                return Err(misfit(op, "those of the program", inputs, targets));
            }
            if let Some((target, output)) =
                targets.iter().zip(outputs).find(|(x, output)| x.dtype != output.dtype)
            {
                return Err(Error::wrong_type(op, target.dtype, output.dtype));
            }
            inputs.iter().try_for_each(|input| expect_broadcast(op, input.shape(), first.shape()))?;
            let plan = (!first.layout.is_empty()).then(|| Plan::map(inputs, targets));
            return Ok(Planned { results: SmallVec::new(), work: plan.map(|plan| (program, plan)) });
        }

        let shape =
            broadcast_shapes(op, &inputs.iter().map(|input| input.shape()).collect::<PerOperand<_>>())?;
        let Some(first) = inputs.first().filter(|_| !shape.contains(&0) || reductions().count() == 0) else {
            return Err(misfit(op, "arrays with elements", inputs, targets));
        };
        let reduced =
            |output: &Output| if output.reduction.is_some() { over.axes } else { AxisSet::default() };
        let describe = |output: &Output| Operand {
            address: Address::NOWHERE,
            device: first.device,
            layout: Layout::for_result(&shape, reduced(output), inputs.iter().map(|input| &input.layout)),
            dtype: output.result(),
        };
        let described: SmallVec<[_; 1]> = outputs.iter().map(describe).collect();
        let plan = (!shape.contains(&0)).then(|| {
            let described: PerOperand<_> = described.iter().collect();
            let in_order = reductions().any(|(reduction, _)| reduction.is_positional());
            match reductions().count() {
                0 => Plan::map(inputs, &described),
                _ => Plan::reduce(inputs, &described, &shape, over.axes, in_order),
            }
        });
        let result = |(x, output): (Operand, &Output)| match output.reduction {
            Some(_) if !over.keep => Ok((x.dtype, x.layout.squeeze(over.axes)?)),
            _ => Ok((x.dtype, x.layout)),
        };
        let results = described.into_iter().zip(outputs).map(result).collect::<Result<_>>()?;
        Ok(Planned { results, work: plan.map(|plan| (program, plan)) })
    }
}

impl Over {
    /// The shape that is left of `shape`.
    pub fn shape(self, shape: &[usize]) -> PerAxis<usize> {
        let extent = |(axis, &extent): (usize, &usize)| {
            if self.axes.contains(axis) { self.keep.then_some(1) } else { Some(extent) }
        };
        shape.iter().enumerate().filter_map(extent).collect()
    }
}
