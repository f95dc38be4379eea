//! Indexing by arrays of positions and by masks, mixed with slices, under NumPy's rules.

use ndium_core::layout::{Index, PerAxis, broadcast_shapes};
use ndium_core::{DType, Error, Result};
use ndium_runtime::short;

use crate::take::{Chosen, out_of_range, widened};
use crate::{DynArray, DynRef, DynView, Formula, Target, mask};

const OP: &str = "index";

/// What to choose along one axis, or for a mask along as many as it has.
#[derive(Clone, Copy)]
pub enum Subscript<'a> {
    /// An item of a slice.
    Basic(Index),
    /// Positions, or a mask.
    Array(&'a DynRef),
}

impl Subscript<'_> {
    /// How many of the indexed array's axes it uses. An ellipsis counts as none.
    pub fn axes(&self) -> usize {
        match self {
            Subscript::Array(mask) if mask.dtype() == DType::Bool => mask.layout().rank(),
            Subscript::Array(_) | Subscript::Basic(Index::At(_) | Index::Range { .. }) => 1,
            Subscript::Basic(_) => 0,
        }
    }
}

/// An array of positions along one axis.
pub(crate) struct Positions<'a> {
    pub indices: DynView<'a>,
    /// The axis once the array is sliced.
    pub axis: usize,
    /// The axis as the user counts it.
    named: usize,
}

/// Subscripts, split into a slice and the positions to choose from it.
pub(crate) struct Parsed<'a> {
    shape: PerAxis<usize>,
    pub slice: PerAxis<Index>,
    pub positions: Vec<Positions<'a>>,
    /// Where the axes of the positions go: in their own place if they are all neighbours, or else first.
    pub place: usize,
}

impl<'a> Parsed<'a> {
    pub fn new(x: &DynRef, subscripts: &[Subscript<'a>]) -> Result<Parsed<'a>> {
        let used: usize = subscripts.iter().map(Subscript::axes).sum();
        let ellipses = subscripts.iter().filter(|item| matches!(item, Subscript::Basic(Index::Ellipsis)));
        if ellipses.count() > 1 {
            return Err(Error::shape(OP, "a slice has at most one Ellipsis", &[x.shape()]));
        }
        let Some(spare) = x.layout().rank().checked_sub(used) else {
            return Err(Error::shape(OP, format!("{used} indices are too many"), &[x.shape()]));
        };
        let mut parsed =
            Parsed { shape: x.shape().into(), slice: PerAxis::new(), positions: Vec::new(), place: 0 };
        let (mut named, mut axis) = (0, 0);
        for &subscript in subscripts {
            let (items, arrays) = match subscript {
                Subscript::Basic(Index::Ellipsis) => (PerAxis::from_elem(Index::ALL, spare), Vec::new()),
                Subscript::Basic(index) => (PerAxis::from_elem(index, 1), Vec::new()),
                Subscript::Array(mask) if mask.dtype() == DType::Bool => positions_of(x, mask, named)?,
                Subscript::Array(indices) => (PerAxis::from_elem(Index::ALL, 1), vec![widened(OP, indices)?]),
            };
            let placed = |(i, indices)| Positions { indices, axis: axis + i, named: named + i };
            parsed.positions.extend(arrays.into_iter().enumerate().map(placed));
            named += items.iter().filter(|item| !matches!(item, Index::NewAxis)).count();
            axis += items.iter().filter(|item| !matches!(item, Index::At(_))).count();
            parsed.slice.extend(items);
        }
        // Beside an array, a single position counts as an array too.
        let chooses =
            |item: &Subscript<'_>| matches!(item, Subscript::Array(_) | Subscript::Basic(Index::At(_)));
        if subscripts.chunk_by(|a, b| chooses(a) == chooses(b)).filter(|run| chooses(&run[0])).count() == 1 {
            parsed.place = parsed.positions.first().map_or(0, |first| first.axis);
        }
        Ok(parsed)
    }

    fn choose(&self, sliced: &DynRef) -> Result<Chosen<'_>> {
        if let [only] = &self.positions[..]
            && only.axis == self.place
        {
            return Chosen::along(OP, sliced, &only.indices, only.axis);
        }
        let shapes: Vec<_> = self.positions.iter().map(|positions| positions.indices.shape()).collect();
        // An index that meets none of the others would have no offset to show that it is out of range.
        if broadcast_shapes(OP, &shapes)?.contains(&0) {
            for Positions { indices, axis, .. } in
                self.positions.iter().filter(|one| one.indices.shape().is_empty())
            {
                let extent = sliced.shape()[*axis];
                out_of_range(indices, -(extent as i128), extent)?
                    .map_or(Ok(()), |index| Err(self.blame(sliced, index)))?;
            }
        }
        let positions: PerAxis<_> =
            self.positions.iter().map(|positions| (positions.axis, &*positions.indices)).collect();
        Chosen::at(OP, sliced, &positions, self.place)
    }

    /// Finds the index at fault, once `reported` has shown that there is one.
    pub fn blame(&self, sliced: &DynRef, reported: i128) -> Error {
        for Positions { indices, axis, named } in &self.positions {
            let extent = sliced.shape()[*axis];
            match out_of_range(indices, -(extent as i128), extent) {
                Ok(None) => {}
                Ok(Some(index)) => return Error::index(OP, index, *named, &self.shape),
                Err(error) => return error,
            }
        }
        // Another thread has changed the indices since.
        Error::index(OP, reported, 0, &self.shape)
    }
}

/// What a mask that starts at axis `first` of `x` adds to the slice, and the positions where it holds.
fn positions_of(x: &DynRef, mask: &DynRef, first: usize) -> Result<(PerAxis<Index>, Vec<DynView<'static>>)> {
    let rank = mask.layout().rank();
    // The standard lets an empty mask stand for any axis.
    if !mask.shape().iter().zip(&x.shape()[first..]).all(|(&own, &extent)| own == extent || own == 0) {
        let problem = format!("the mask must have the shape of the axes from {first} on");
        return Err(Error::shape(OP, problem, &[x.shape(), mask.shape()]));
    }
    // A mask with no axes keeps or drops the one position of a new axis.
    let (items, arrays) = match rank {
        0 => (PerAxis::from_elem(Index::NewAxis, 1), vec![mask::positions(mask)?]),
        _ => (PerAxis::from_elem(Index::ALL, rank), mask::nonzero(mask)?),
    };
    Ok((items, arrays.into_iter().map(DynArray::into_view).collect()))
}

/// The only subscript, if that is a mask which fits the leading axes of `x`.
fn leading_mask<'a>(x: &DynRef, subscripts: &[Subscript<'a>]) -> Option<&'a DynRef> {
    match *subscripts {
        [Subscript::Array(mask)] if mask.dtype() == DType::Bool && x.shape().starts_with(mask.shape()) => {
            Some(mask)
        }
        _ => None,
    }
}

/// The subscripts, if they are all arrays.
fn arrays<'a>(subscripts: &[Subscript<'a>]) -> Option<PerAxis<&'a DynRef>> {
    subscripts
        .iter()
        .map(|item| if let Subscript::Array(array) = item { Some(*array) } else { None })
        .collect()
}

/// A copy of the elements that `subscripts` choose.
pub fn get(x: &DynRef, subscripts: &[Subscript<'_>]) -> Result<DynArray> {
    if let Some(mask) = leading_mask(x, subscripts) {
        return mask::select(x, mask).map_err(|error| error.during(OP));
    }
    if let [Subscript::Array(indices)] = *subscripts
        && indices.dtype().is_integer()
        && let Some(taken) = short::take(x, &*widened(OP, indices)?)
    {
        return Ok(taken);
    }
    if let Some(taken) = arrays(subscripts).and_then(|indices| short::take_pairs(x, &indices)) {
        return Ok(taken);
    }
    let parsed = Parsed::new(x, subscripts)?;
    let sliced = x.view().slice(&parsed.slice).map_err(|error| error.during(OP))?;
    parsed.choose(&sliced)?.gather(&sliced)?.map_err(|index| parsed.blame(&sliced, index))
}

/// What `x` has at each set of coordinates along the last axis of `indices`. They index its leading axes.
pub fn gather_nd(x: &DynRef, indices: &DynRef) -> Result<DynArray> {
    const OP: &str = "gather_nd";
    let indices = widened(OP, indices)?;
    let Some(&depth) = indices.shape().last().filter(|depth| (1..=x.layout().rank()).contains(depth)) else {
        let problem = "the last axis of the indices must have a coordinate for each of some leading axes";
        return Err(Error::shape(OP, problem, &[x.shape(), indices.shape()]));
    };
    let coordinate = |axis| indices.view().slice_axis(OP, -1, Index::At(axis as i128));
    let coordinates = (0..depth).map(coordinate).collect::<Result<Vec<_>>>()?;
    get(x, &coordinates.iter().map(|along| Subscript::Array(along)).collect::<PerAxis<_>>())
        .map_err(|error| error.during(OP))
}

/// Overwrites the elements that `subscripts` choose with `values`, which broadcast to their shape.
///
/// An element that is chosen twice keeps the later value. If an index is out of range, nothing is written.
pub fn set(mut target: Target<'_>, subscripts: &[Subscript<'_>], values: &DynRef) -> Result<()> {
    if arrays(subscripts).and_then(|indices| short::put(target.reborrow(), &indices, values)).is_some() {
        return Ok(());
    }
    let x = &*target;
    if let Some(mask) = leading_mask(x, subscripts)
        && values.shape().is_empty()
    {
        x.expect_alike(OP, values)?;
        let trailing = x.layout().rank() - mask.layout().rank();
        let mask = (0..trailing).try_fold(mask.view(), |mask, _| mask.expand_dims(-1))?;
        return Formula::from(mask).select(values.view(), target.formula())?.store(OP, target);
    }
    if let Some(mask) = leading_mask(x, subscripts)
        && let shape = mask::item_shape(x, mask)
        && x.layout().reshape(&shape).is_some()
    {
        // As one axis, the masked ones need no index for each, and the positions are known to differ.
        let (positions, mut items) = (mask::positions(mask)?, target.view_mut().reshape(&shape)?);
        return Chosen::along(OP, &items, &positions, 0)?.scatter(items.target(), values, true).map(drop);
    }
    let parsed = Parsed::new(x, subscripts)?;
    let mut sliced = target.view_mut().slice(&parsed.slice).map_err(|error| error.during(OP))?;
    let outside = parsed.choose(&sliced)?.scatter(sliced.target(), values, false)?;
    outside.map_or(Ok(()), |index| Err(parsed.blame(&sliced, index)))
}
