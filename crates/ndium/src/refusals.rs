//! Programs that must not compile, since a view would outlive its elements or see them written.
//!
//! rustdoc checks error codes only on unstable toolchains, and otherwise any mistake passes for the intended one. So
//! each program has a twin that must run, and differs only in the order of two statements, or in one of them.

macro_rules! twins {
    ($name:ident $code:ident { $($start:tt)* } { $($allowed:tt)* } { $($refused:tt)* }) => {
        #[doc = concat!("```\n", twins!(@program $($start)* $($allowed)*))]
        #[doc = concat!("```compile_fail,", stringify!($code), "\n", twins!(@program $($start)* $($refused)*))]
        mod $name {}
    };
    (@program $($statements:tt)*) => {
        concat!(
            "use ndium::{Array, ArrayRef, View, ViewMut, Zip, array, blas, s};\n",
            "let mut a = array![[1.0, 2.0], [3.0, 4.0f64]];\n",
            stringify!($($statements)*),
            "\n```"
        )
    };
}

/// Each row borrows, then uses the borrow, and then does what must wait for that.
macro_rules! only_in_order {
    ($($name:ident $code:ident $borrow:tt { $($usage:tt)+ } { $($end:tt)+ })+) => {$(
        twins!($name $code $borrow { $($usage)+ $($end)+ } { $($end)+ $($usage)+ });
    )+};
}

only_in_order! {
    view_of_dropped_array E0505 { let v = a.slice(s![0]).t(); } { v.sum(); } { drop(a); }
    view_of_reused_operand E0505 { let v = a.view(); } { v.sum(); } { let _b = a + 1.0; }
    view_of_dropped_vector E0505 { let data = vec![1, 2]; let v = View::from_slice(&data, 2).unwrap(); }
        { v.sum(); } { drop(data); }
    formula_of_dropped_array E0505 { let f = a.t().lazy() * 2.0; } { f.sum(); } { drop(a); }
    formula_of_dropped_operand E0505 { let b = a.clone(); let f = a.lazy() + &b; } { f.sum(); } { drop(b); }
    rows_of_dropped_array E0505 { let rows = a.axis_iter(0); } { rows.count(); } { drop(a); }

    // A view may own a copy, so what it lends cannot outlive the view itself.
    slice_of_dropped_view E0505 { let v = a.t().reshape([4]); let x = v.as_slice(); } { x.unwrap(); } { drop(v); }
    element_of_dropped_view E0505 { let v = a.t().reshape([4]); let x = &v[0]; } { x.abs(); } { drop(v); }
    iterator_of_dropped_view E0505 { let v = a.t().reshape([4]); let i = v.iter(); } { i.count(); } { drop(v); }

    write_under_view E0502 { let v = a.t(); } { v.sum(); } { a += 1.0; }
    write_under_formula E0502 { let f = a.lazy(); } { f.sum(); } { a.assign(0.0); }
    write_under_part_of_mutable_view E0502 { let mut m = a.view_mut(); let v = m.t(); } { v.sum(); } { m += 1.0; }
    read_under_mutable_view E0502 { let mut m = a.view_mut(); } { m += 1.0; } { a.sum(); }
    read_under_mutable_iterator E0502 { let i = a.iter_mut(); } { i.count(); } { a.sum(); }
    read_under_borrowed_vector E0502 { let mut data = vec![1, 2]; let mut m = ViewMut::from_slice(&mut data, 2).unwrap(); }
        { m += 1; } { data.len(); }
    read_under_mutable_rows E0502 { let rows = a.rows_mut(); } { rows.count(); } { a.sum(); }
    write_under_a_row E0502 { let row = a.rows().next().unwrap(); } { row.sum(); } { a.row_mut(0).fill(0.0); }
    growth_under_a_row E0502 { let row = a.row(0); } { row.sum(); } { a.push_row(array![5.0, 6.0]).unwrap(); }
    rows_beside_columns E0499 { let rows = a.rows_mut(); } { rows.count(); } { a.columns_mut(); }
    chunks_beside_indices E0499 { let chunks = a.chunks_mut(0, 1); } { chunks.count(); } { a.indexed_iter_mut::<[usize; 2]>(); }
    read_under_zip E0502 { let zip = Zip::from(&mut a); } { zip.for_each(|x| *x = 0.0); } { a.sum(); }
    two_mutable_slices E0499 { let mut m = a.slice_mut(s![0]); } { m += 1.0; } { a.slice_mut(s![.., 0]); }
    whole_beside_its_halves E0382 { let mut m = a.view_mut(); } { m += 1.0; } { let _halves = m.split_at(0, 1); }
    write_under_formula_kept_from_update E0499 { let mut kept = None; a.update(|x| { kept = Some(x.clone()); x }); }
        { kept.unwrap().sum(); } { a.as_slice_mut(); }
}

twins!(update_from_own_transpose E0502 { let b = a.clone(); } { a.update(|x| x + b.t()); } { a.update(|x| x + a.t()); });
twins!(output_as_input E0502 { let b = a.clone(); } { blas::axpy(1.0, &b, &mut a); } { blas::axpy(1.0, &a, &mut a); });
twins!(write_through_view E0594 {} { a.view_mut()[[0, 0]] = 0.0; } { a.view()[[0, 0]] = 0.0; });
twins!(copy_of_mutable_view E0277 { fn twice(_: impl Clone) {} } { twice(a.view()); } { twice(a.view_mut()); });
twins!(formula_on_another_thread E0277 { fn send(_: impl Send) {} } { send(a.view()); } { send(a.lazy()); });
twins!(formula_shared_by_threads E0277 { fn share(_: impl Sync) {} } { share(a.view()); } { share(a.lazy()); });

twins!(elements_swapped_between_owners E0277 { let mut b = a.clone(); } { std::mem::swap(&mut a, &mut b); }
    { std::mem::swap(&mut *a, &mut *b); });
twins!(view_as_writable E0596 { fn write(_: &mut ArrayRef<f64>) {} } { write(&mut a.row_mut(0)); } { write(&mut a.row(0)); });
twins!(row_pushed_onto_its_own_array E0502 { let b = a.clone(); } { a.push_row(b.row(0)).unwrap(); } { a.push_row(a.row(0)).unwrap(); });
twins!(copy_of_mutable_rows E0277 { fn twice(_: impl Clone) {} } { twice(a.rows()); } { twice(a.rows_mut()); });
twins!(zip_output_as_input E0502 { let b = a.clone(); } { Zip::from(&mut a).and(b.t()).for_each(|x, y| *x = *y); }
    { Zip::from(&mut a).and(a.t()).for_each(|x, y| *x = *y); });
twins!(zip_output_twice E0499 { let mut b = a.clone(); } { Zip::from(a.rows_mut()).and(b.columns_mut()).for_each(|_, _| {}); }
    { Zip::from(a.rows_mut()).and(a.columns_mut()).for_each(|_, _| {}); });
twins!(zip_writes_through_view E0594 {} { Zip::from(a.view_mut()).for_each(|x| *x = 0.0); } { Zip::from(a.view()).for_each(|x| *x = 0.0); });
twins!(element_kept_from_a_zipped_view E0521 { let mut kept = Vec::new(); } { Zip::from(&a).for_each(|x| kept.push(x)); }
    { Zip::from(a.t().reshape(4)).for_each(|x| kept.push(x)); });
twins!(parallel_zip_with_shared_state E0594 { let mut sum = 0.0; } { Zip::from(&a).for_each(|x| sum += x); }
    { Zip::from(&a).par_for_each(|x| sum += x); });
