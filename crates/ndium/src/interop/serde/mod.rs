//! Arrays in `serde`'s data model: a struct of `shape` and `data`.
//!
//! `data` is a variant, named for the element type, that holds the elements in C order. So it can be read
//! whichever field comes first. Stored data depends on the names and numbers of the variants.

mod element;

use std::fmt;
use std::marker::PhantomData;

use ndium_core::with_type;
use ndium_runtime::{DynArray, DynRef, transfer};
use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::ser::{self, SerializeSeq, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::element::{Coded, Wire};
use crate::{AnyArray, Array, ArrayRef, DType, Element, View, ViewMut};

const FIELDS: &[&str] = &["shape", "data"];
/// In the order of [`DType::ALL`].
const VARIANTS: &[&str] = &[
    "bool",
    "i8",
    "i16",
    "i32",
    "i64",
    "u8",
    "u16",
    "u32",
    "u64",
    "f16",
    "bf16",
    "f32",
    "f64",
    "complex_f32",
    "complex_f64",
];
const _: () = assert!(VARIANTS.len() == DType::ALL.len());

fn serialize<S: Serializer>(x: &DynRef, serializer: S) -> Result<S::Ok, S::Error> {
    let mut fields = serializer.serialize_struct("Array", FIELDS.len())?;
    fields.serialize_field(FIELDS[0], x.shape())?;
    let x = transfer::on_host(x).map_err(ser::Error::custom)?;
    with_type!(x.dtype(), T => fields.serialize_field(FIELDS[1], &Tagged(Elements(View::<T>::wrap(x)))))?;
    fields.end()
}

struct Tagged<'a, T>(Elements<'a, T>);
struct Elements<'a, T>(View<'a, T>);

impl<T: Coded> Serialize for Tagged<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_variant("Data", T::DTYPE as u32, VARIANTS[T::DTYPE as usize], &self.0)
    }
}

impl<T: Coded> Serialize for Elements<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sequence = serializer.serialize_seq(Some(self.0.len()))?;
        self.0.iter().try_for_each(|&element| sequence.serialize_element(&Wire(element)))?;
        sequence.end()
    }
}

macro_rules! serializable {
    ($($type:ty),+) => {$(
        /// The shape and the elements in C order, whatever the strides and the device. It needs the feature `serde`.
        impl<T: Element> Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serialize(&self.raw, serializer)
            }
        }
    )+};
}

serializable!(ArrayRef<T>, Array<T>, View<'_, T>, ViewMut<'_, T>);

impl Serialize for AnyArray {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for AnyArray {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Array", FIELDS, Fields)
    }
}

/// Another element type is an error. The array goes where constructors put theirs.
impl<'de, T: Element> Deserialize<'de> for Array<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let any = AnyArray::deserialize(deserializer)?;
        any.downcast().map_err(|error| de::Error::custom(error.during("deserialize")))
    }
}

struct Fields;

impl Fields {
    fn join<E: de::Error>(shape: &[usize], data: DynArray) -> Result<AnyArray, E> {
        let len = data.layout().len();
        // No product is checked by `reshape` alone, which would infer an extent of `usize::MAX`.
        let needed =
            ndium_core::Layout::dense("deserialize", shape, crate::Order::C).map_err(E::custom)?.len();
        if needed != len {
            return Err(E::custom(format_args!(
                "the shape {shape:?} has {needed} elements, but the data has {len}"
            )));
        }
        let placed =
            data.reshape(shape).and_then(|x| transfer::into_device(x, ndium_runtime::devices::current()));
        placed.map(AnyArray).map_err(E::custom)
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = AnyArray;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array's shape and data")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<AnyArray, A::Error> {
        let shape: Vec<usize> = fields.next_element()?.ok_or_else(|| de::Error::missing_field(FIELDS[0]))?;
        let data = fields.next_element_seed(Data)?.ok_or_else(|| de::Error::missing_field(FIELDS[1]))?;
        Fields::join(&shape, data)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<AnyArray, A::Error> {
        let (mut shape, mut data) = (None::<Vec<usize>>, None);
        while let Some(field) = fields.next_key_seed(OneOf(FIELDS))? {
            let repeated = match field {
                0 => shape.replace(fields.next_value()?).is_some(),
                _ => data.replace(fields.next_value_seed(Data)?).is_some(),
            };
            if repeated {
                return Err(de::Error::duplicate_field(FIELDS[field]));
            }
        }
        let shape = shape.ok_or_else(|| de::Error::missing_field(FIELDS[0]))?;
        Fields::join(&shape, data.ok_or_else(|| de::Error::missing_field(FIELDS[1]))?)
    }
}

/// Reads a name or its number, and gives the number.
struct OneOf(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for OneOf {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for OneOf {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "one of {}", self.0.join(", "))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<usize, E> {
        let known = usize::try_from(number).ok().filter(|&number| number < self.0.len());
        known.ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        let known = self.0.iter().position(|&known| known == name);
        known.ok_or_else(|| E::invalid_value(de::Unexpected::Str(name), &self))
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<usize, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}

/// Reads the variant into a vector on the CPU.
struct Data;

impl<'de> DeserializeSeed<'de> for Data {
    type Value = DynArray;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<DynArray, D::Error> {
        deserializer.deserialize_enum("Data", VARIANTS, self)
    }
}

impl<'de> Visitor<'de> for Data {
    type Value = DynArray;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("elements under the name of their type")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<DynArray, A::Error> {
        let (number, elements) = data.variant_seed(OneOf(VARIANTS))?;
        with_type!(DType::ALL[number], T => elements.newtype_variant_seed(Sequence::<T>(PhantomData)))
    }
}

struct Sequence<T>(PhantomData<T>);

impl<'de, T: Coded> DeserializeSeed<'de> for Sequence<T> {
    type Value = DynArray;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<DynArray, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: Coded> Visitor<'de> for Sequence<T> {
    type Value = DynArray;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a sequence of {}", T::DTYPE)
    }

    /// Memory follows the elements that arrive, never a length that is claimed.
    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<DynArray, A::Error> {
        let mut values = Vec::<T>::new();
        while let Some(Wire(value)) = elements.next_element()? {
            values.try_reserve(1).map_err(de::Error::custom)?;
            values.push(value);
        }
        values.shrink_to_fit();
        let len = values.len();
        DynArray::from_vec(values, &[len]).map_err(de::Error::custom)
    }
}
