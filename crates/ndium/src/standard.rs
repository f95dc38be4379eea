//! The standard traits: comparing, hashing, printing, and collecting from iterators.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::{Product, Sum};

use ndium_host::tuning::short::COMPARED;
use ndium_ops::compare;
use ndium_runtime::DynRef;
use ndium_runtime::devices::CPU;

use crate::{Array, ArrayRef, Element, Error, Number, OrPanic, View, ViewMut, Zip, fail};

#[track_caller]
fn are_equal<T: Element>(a: &ArrayRef<T>, b: &ArrayRef<T>) -> bool {
    if !a.raw.layout().has_shape_of(b.raw.layout()) {
        return false;
    } else if a.raw.device() == CPU && b.raw.device() == CPU {
        let start_alike = match (a.as_slice(), b.as_slice()) {
            (Some(left), Some(right)) => left.chunks(COMPARED).next() == right.chunks(COMPARED).next(),
            _ if a.len() <= COMPARED => Zip::from(a).and(b).all(|x, y| x == y),
            _ => std::iter::zip(a, b).take(COMPARED).all(|(x, y)| x == y),
        };
        if !start_alike || a.len() <= COMPARED {
            return start_alike;
        }
    }
    compare::equal(&a.raw, &b.raw).or_panic()
}

macro_rules! readers {
    ($($type:ty),+) => {$(
        /// The shapes and all elements are equal, whatever the layouts and devices. NaN equals nothing.
        impl<T: Element, R: AsRef<ArrayRef<T>> + ?Sized> PartialEq<R> for $type {
            #[track_caller]
            fn eq(&self, other: &R) -> bool {
                are_equal(self, other.as_ref())
            }
        }

        impl<T: Element + Eq> Eq for $type {}

        /// Equal arrays hash alike, whatever their layouts and devices.
        impl<T: Element + Hash> Hash for $type {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.shape().hash(state);
                match self.as_slice() {
                    Some(elements) => T::hash_slice(elements, state),
                    None => T::hash_slice(&self.to_vec(), state),
                }
            }
        }

        /// Prints each element with an exponent. `{:.3e}` fixes the decimals.
        impl<T: fmt::LowerExp> fmt::LowerExp for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                <DynRef as fmt::LowerExp>::fmt(&self.raw, f)
            }
        }

        impl<T: fmt::UpperExp> fmt::UpperExp for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                <DynRef as fmt::UpperExp>::fmt(&self.raw, f)
            }
        }

        /// Prints as NumPy does. `{:.3}` limits the decimals, and `{:#}` shows all of a large array.
        impl<T> fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                <DynRef as fmt::Display>::fmt(&self.raw, f)
            }
        }

        /// Prints every digit, with the shape, the element type and the device.
        impl<T> fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                <DynRef as fmt::Debug>::fmt(&self.raw, f)
            }
        }
    )+};
}

macro_rules! borrowed_equals_owned {
    ($($type:ty),+) => {$(
        impl<T: Element> PartialEq<Array<T>> for &$type {
            #[track_caller]
            fn eq(&self, other: &Array<T>) -> bool {
                **self == *other
            }
        }
    )+};
}

borrowed_equals_owned!(ArrayRef<T>, Array<T>, View<'_, T>, ViewMut<'_, T>);

readers!(ArrayRef<T>, Array<T>, View<'_, T>, ViewMut<'_, T>);

/// An array with one axis.
impl<T: Element> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Array<T> {
        Vec::from_iter(elements).into()
    }
}

macro_rules! collectors {
    ($($type:ty),+) => {$(
        /// The arrays along a new first axis, so vectors become the rows of a matrix. With none, the shape is `[0]`.
        ///
        /// It panics if their shapes or devices differ.
        impl<'a, T: Element> FromIterator<$type> for Array<T> {
            fn from_iter<I: IntoIterator<Item = $type>>(parts: I) -> Array<T> {
                const OP: &str = "collect";
                let mut parts = parts.into_iter();
                let Some(first) = parts.next() else { return Array::default() };
                let mut whole = first.expand_dims(0).slice_axis(0, ..0).to_owned();
                whole.raw.reserve(OP, 0, parts.size_hint().0.saturating_add(1)).or_panic();
                for (number, part) in std::iter::once(first).chain(parts).enumerate() {
                    if part.shape() != &whole.shape()[1..] {
                        let problem = format!("items 0 and {number} differ in shape (`concat` joins pieces along an axis)");
                        fail(Error::shape(OP, problem, &[&whole.shape()[1..], part.shape()]));
                    }
                    whole.raw.push(OP, 0, &part.raw).or_panic();
                }
                whole
            }
        }

        collectors!(@ $type, Sum::sum, zeros, +, "sum", "zero");
        collectors!(@ $type, Product::product, ones, *, "product", "one");
    )+};
    (@ $type:ty, $trait:ident::$method:ident, $identity:ident, $operator:tt, $name:literal, $none:literal) => {
        #[doc = concat!("The ", $name, " element by element, with broadcasting. That of no arrays is a ", $none, " with no axes.")]
        impl<'a, T: Number> $trait<$type> for Array<T> {
            fn $method<I: Iterator<Item = $type>>(mut parts: I) -> Array<T> {
                let Some(first) = parts.next() else { return Array::$identity([]) };
                parts.fold(ArrayRef::to_owned(&first), |result, part| result $operator part)
            }
        }
    };
}

collectors!(Array<T>, &'a Array<T>, View<'a, T>);
