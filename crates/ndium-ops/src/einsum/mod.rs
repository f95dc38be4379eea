//! Einstein summation, as a series of batched products.

mod notation;
mod path;

use std::cmp::Reverse;

use ndium_core::layout::{AxisSet, Index, PerAxis};
use ndium_core::{DType, Op, Result};

use self::notation::{Label, Notation, Set, set_of};
use self::path::Network;
use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, DynView, Formula, blas, create, elementwise};

const OP: &str = "einsum";

/// The sum of products that `subscripts` describe, in NumPy's notation. The operands have one type.
pub fn einsum(subscripts: &str, operands: &[&DynRef]) -> Result<DynArray> {
    let notation = Notation::new(subscripts, &operands.iter().map(|x| x.shape()).collect::<Vec<_>>())?;
    let first = operands[0];
    operands.iter().try_for_each(|x| first.expect_alike(OP, x))?;
    let shape: PerAxis<_> = notation.output.iter().map(|&label| notation.extents[label]).collect();
    if notation.extents.contains(&0) {
        return create::zeros(OP, first.device(), &shape, first.dtype());
    }
    let result = || {
        let (sums, labels) = contract(&notation, operands)?;
        elementwise::into_dtype(sums, first.dtype())?
            .permute(&positions(&labels, &notation.output))?
            .reshape(&shape)
    };
    result().map_err(|error| error.during(OP))
}

/// The pairs that [`einsum`] multiplies, for operands of these shapes. Each product is numbered as the next operand.
pub fn order(subscripts: &str, shapes: &[&[usize]]) -> Result<Vec<[usize; 2]>> {
    let notation = Notation::new(subscripts, shapes)?;
    let long = |(labels, shape): (&PerAxis<Label>, &&[usize])| {
        set_of(&labels.iter().zip(*shape).filter(|axis| *axis.1 != 1).map(|axis| *axis.0).collect::<Vec<_>>())
    };
    let inputs: Vec<Set> = notation.inputs.iter().zip(shapes).map(long).collect();
    Ok(Network { inputs: &inputs, output: set_of(&notation.output), extents: &notation.extents }.path())
}

/// [`einsum`] of one operand as a view of it, if nothing is summed.
pub fn view<'a>(subscripts: &str, x: DynView<'a>) -> Result<Option<DynView<'a>>> {
    let Notation { inputs, output, .. } = Notation::new(subscripts, &[x.shape()])?;
    let place = |label: &Label| output.iter().position(|kept| kept == label);
    inputs[0]
        .iter()
        .map(place)
        .collect::<Option<PerAxis<_>>>()
        .map(|positions| x.gathered(OP, &positions))
        .transpose()
}

/// The result without its axes of extent 1 and in any order, and the label of each axis.
fn contract(notation: &Notation, operands: &[&DynRef]) -> Result<(DynArray, PerAxis<Label>)> {
    let terms = operands.iter().zip(&notation.inputs).map(|(x, labels)| Term::new(x, labels).map(Some));
    let mut terms = terms.collect::<Result<Vec<_>>>()?;
    let output = set_of(&notation.output);
    let inputs: Vec<Set> = terms.iter().flatten().map(Term::set).collect();
    let needed =
        |terms: &[Option<Term<'_>>]| terms.iter().flatten().fold(output, |set, term| set | term.set());

    // Half precision is rounded once, so it is widened for all but a single product. A count cannot round to zero.
    let dtype = match (operands[0].dtype(), &inputs[..]) {
        (DType::Bool, _) => DType::F64,
        (dtype, &[a, b]) if (a ^ b) & !output == 0 => dtype,
        (dtype, _) => dtype.working(),
    };
    for number in 0..terms.len() {
        let term = terms[number].take().expect("no term has been used yet");
        let kept = needed(&terms);
        if terms.len() == 1 {
            return term.summed(kept, dtype);
        }
        let is_ready = term.set() & !kept == 0 && term.elements.dtype() == dtype;
        terms[number] = Some(if is_ready { term } else { term.summed(kept, dtype)?.into() });
    }
    let mut latest = None;
    for pair in (Network { inputs: &inputs, output, extents: &notation.extents }).path() {
        terms.extend(latest.take().map(|product| Some(Term::from(product))));
        let [a, b] = pair.map(|number| terms[number].take().expect("a path uses each term once"));
        latest = Some(multiply(&a, &b, needed(&terms), &notation.extents)?);
    }
    Ok(latest.expect("two operands take a step"))
}

/// Where each of the `wanted` labels is among `labels`, if it is.
fn positions(labels: &[Label], wanted: &[Label]) -> PerAxis<i128> {
    wanted
        .iter()
        .filter_map(|label| labels.iter().position(|own| own == label))
        .map(|axis| axis as i128)
        .collect()
}

/// An array with a different label on each axis, and no axis of extent 1.
struct Term<'a> {
    elements: DynView<'a>,
    labels: PerAxis<Label>,
}

impl From<(DynArray, PerAxis<Label>)> for Term<'_> {
    fn from((elements, labels): (DynArray, PerAxis<Label>)) -> Self {
        Term { elements: elements.into_view(), labels }
    }
}

impl<'a> Term<'a> {
    fn new(x: &'a DynRef, written: &[Label]) -> Result<Term<'a>> {
        let slice: PerAxis<_> =
            x.shape().iter().map(|&extent| if extent == 1 { Index::At(0) } else { Index::ALL }).collect();
        let mut elements = x.view().slice(&slice)?;
        let mut labels: PerAxis<_> =
            written.iter().zip(x.shape()).filter(|axis| *axis.1 != 1).map(|axis| *axis.0).collect();
        let repeat = |labels: &[Label]| {
            (0..labels.len())
                .find_map(|j| labels[..j].iter().position(|&label| label == labels[j]).map(|i| (i, j)))
        };
        while let Some((i, j)) = repeat(&labels) {
            elements = elements.move_axes(&[i as i128, j as i128], &[-2, -1])?.diagonal()?;
            labels.remove(j);
            labels[i..].rotate_left(1);
        }
        Ok(Term { elements, labels })
    }

    fn set(&self) -> Set {
        set_of(&self.labels)
    }

    /// Its labels that are in `set`, from the slowest axis in memory. Axes merge without a copy in that order.
    fn among(&self, set: Set) -> PerAxis<Label> {
        let strides = self.elements.layout().strides();
        let mut axes: PerAxis<_> =
            (0..self.labels.len()).filter(|&axis| set >> self.labels[axis] & 1 != 0).collect();
        axes.sort_by_key(|&axis| Reverse(strides[axis].unsigned_abs()));
        axes.iter().map(|&axis| self.labels[axis]).collect()
    }

    /// The elements with their axes in the `order` of those labels, and then reshaped.
    fn arranged(&self, order: &[Label], shape: &[usize]) -> Result<DynView<'a>> {
        self.elements.clone().permute(&positions(&self.labels, order))?.reshape(shape)
    }

    /// A new array in which all labels but the `kept` ones are summed.
    fn summed(&self, kept: Set, dtype: DType) -> Result<(DynArray, PerAxis<Label>)> {
        sum(self.elements.lazy().cast(dtype)?, &self.labels, kept)
    }
}

fn sum(terms: Formula<'_>, labels: &[Label], kept: Set) -> Result<(DynArray, PerAxis<Label>)> {
    let (kept, summed): (PerAxis<_>, PerAxis<_>) =
        labels.iter().copied().partition(|&label| kept >> label & 1 != 0);
    if summed.is_empty() {
        return Ok((terms.evaluate()?, kept));
    }
    let (dtype, axes) = (terms.dtype(), AxisSet::resolve(OP, positions(labels, &summed), terms.shape())?);
    Ok((elementwise::into_dtype(reduce::over(Statistic::Sum, terms, axes, false)?, dtype)?, kept))
}

/// The product of two terms, summed over the labels that they share and that are not `needed`.
fn multiply<'a>(
    a: &Term<'a>,
    b: &Term<'a>,
    needed: Set,
    extents: &[usize],
) -> Result<(DynArray, PerAxis<Label>)> {
    let (shared, larger) =
        (a.set() & b.set(), if a.elements.layout().len() < b.elements.layout().len() { b } else { a });
    let (batch, inner) = (larger.among(shared & needed), larger.among(shared & !needed));
    let (rows, columns) = (a.among(!shared), b.among(!shared));
    let shape_of = |labels: &[Label]| labels.iter().map(|&label| extents[label]).collect::<PerAxis<_>>();

    // With nothing to sum, or nothing to use twice, it is one pass over the operands as they lie.
    if inner.is_empty() || rows.is_empty() && columns.is_empty() {
        let labels = [&batch[..], &rows, &columns, &inner].concat();
        let spread = |term: &Term<'_>| {
            let extent = |label: &Label| if term.labels.contains(label) { extents[*label] } else { 1 };
            labels.iter().map(extent).collect::<PerAxis<_>>()
        };
        let left = Formula::from(a.arranged(&labels, &spread(a))?);
        return sum(left.binary(Op::Multiply, b.arranged(&labels, &spread(b))?)?, &labels, needed);
    }
    let [left, right] = [(a, &rows), (b, &columns)].map(|(term, outer)| {
        let sides = [outer, &inner].map(|labels| shape_of(labels).iter().product());
        term.arranged(&[&batch[..], outer, &inner].concat(), &[&shape_of(&batch)[..], &sides].concat())
    });
    let labels: PerAxis<_> = [&batch[..], &rows, &columns].concat().into();
    let product = blas::product(&*left?, &right?.transposed())?;
    Ok((product.reshape(&shape_of(&labels))?, labels))
}
