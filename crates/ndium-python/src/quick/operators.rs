//! Which function each class has in the slot of each operator.

use std::ffi::c_void;

use ndium_core::{Kind, Native};
use ndium_runtime::short::rows;
use pyo3::ffi;

use super::arithmetic::{array_binary, array_compare, array_product, array_update};
use super::numbers::{
    is_true, scalar_abs, scalar_binary, scalar_compare, scalar_power, scalar_unary, to_float, to_int,
};
use crate::class::Slot;

macro_rules! operators {
    ($($row:ident $slot:ident $in_place:ident,)+) => {
        pub fn of_arrays() -> Vec<Slot> {
            vec![
                $((ffi::$slot, array_binary::<rows::$row, { ffi::$slot }> as *mut c_void),)+
                $((ffi::$in_place, array_update::<rows::$row, { ffi::$in_place }> as *mut c_void),)+
                (ffi::Py_nb_matrix_multiply, array_product as *mut c_void),
                (ffi::Py_tp_richcompare, array_compare as *mut c_void),
            ]
        }

        pub fn of_scalars<T: Native>() -> Vec<Slot> {
            let mut slots = vec![
                $((ffi::$slot, scalar_binary::<T, rows::$row, { ffi::$slot }> as *mut c_void),)+
                (ffi::Py_nb_negative, scalar_unary::<T, rows::Negative, { ffi::Py_nb_negative }> as *mut c_void),
                (ffi::Py_nb_invert, scalar_unary::<T, rows::Not, { ffi::Py_nb_invert }> as *mut c_void),
                (ffi::Py_tp_richcompare, scalar_compare::<T> as *mut c_void),
                (ffi::Py_nb_absolute, scalar_abs::<T> as *mut c_void),
                (ffi::Py_nb_power, scalar_power::<T> as *mut c_void),
                (ffi::Py_nb_bool, is_true::<T> as *mut c_void),
                (ffi::Py_nb_int, to_int::<T> as *mut c_void),
            ];
            slots.extend((T::TYPE.kind() != Kind::Complex).then_some((ffi::Py_nb_float, to_float::<T> as *mut c_void)));
            slots.extend(T::TYPE.is_integer().then_some((ffi::Py_nb_index, to_int::<T> as *mut c_void)));
            slots
        }
    };
}

operators! {
    Add Py_nb_add Py_nb_inplace_add,
    Subtract Py_nb_subtract Py_nb_inplace_subtract,
    Multiply Py_nb_multiply Py_nb_inplace_multiply,
    Divide Py_nb_true_divide Py_nb_inplace_true_divide,
    FloorDivide Py_nb_floor_divide Py_nb_inplace_floor_divide,
    Remainder Py_nb_remainder Py_nb_inplace_remainder,
    And Py_nb_and Py_nb_inplace_and,
    Or Py_nb_or Py_nb_inplace_or,
    Xor Py_nb_xor Py_nb_inplace_xor,
    ShiftLeft Py_nb_lshift Py_nb_inplace_lshift,
    ShiftRight Py_nb_rshift Py_nb_inplace_rshift,
}
