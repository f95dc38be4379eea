//! Exchange with other libraries.

use fastrand::Rng;
use image::flat::SampleLayout;
use image::{DynamicImage, FlatSamples, Luma, Rgb, RgbImage};
use ndarray::{Ix2, Ix3, IxDyn};
use ndium::random::Generator;
use ndium::{AnyArray, Array, Complex, DType, View, ViewMut, array, f16, s};
use rand::{Rng as _, RngExt, SeedableRng};

use crate::support::{self, Sample, assert_same, elements, for_types};

#[track_caller]
fn assert_refused<T>(result: Result<T, impl ToString>, words: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

fn in_every_layout(mut test: impl FnMut(Array<i32>)) {
    let mut rng = Rng::with_seed(8);
    for _ in 0..500 {
        let shape = support::shape(&mut rng, 300);
        test(support::array(&mut rng, &shape, i32::any));
    }
}

#[test]
fn pointers_give_the_same_elements_back() {
    in_every_layout(|mut x| {
        let (shape, strides, expected) = (x.shape().to_vec(), x.strides().to_vec(), !&x);
        // SAFETY: the parts are those of `x`, which is not used meanwhile.
        unsafe {
            assert_eq!(View::from_raw_parts(x.as_ptr().unwrap(), &shape, &strides).unwrap(), x);
            ViewMut::from_raw_parts(x.as_mut_ptr().unwrap(), &shape, &strides).unwrap().assign(&expected);
        }
        assert_eq!(x, expected);
    });
}

#[test]
fn a_pointer_that_is_visibly_wrong_is_refused() {
    let mut memory = [0f64; 8];
    let first = memory.as_mut_ptr();
    // SAFETY: each is refused, or has no elements.
    unsafe {
        assert_refused(View::from_raw_parts(std::ptr::null::<u8>(), 1, [1]), "null");
        assert_refused(View::from_raw_parts(first.byte_add(4), 1, [1]), "aligned");
        assert_refused(View::from_raw_parts(first, [2, 2], [1]), "one per axis");
        assert_refused(ViewMut::from_raw_parts(first, [2, 2], [1, 1]), "twice");
        let nothing = View::from_raw_parts(std::ptr::null::<f64>(), [0, 3], [3, 1]).unwrap();
        assert_eq!((nothing.as_slice(), nothing.sum()), (Some(&[][..]), 0.0));
    }
}

#[test]
fn ndarray_shares_every_layout() {
    in_every_layout(|mut x| {
        let (copy, theirs) = (x.clone(), x.as_ndarray::<IxDyn>().unwrap());
        assert_eq!((theirs.shape(), theirs.iter().copied().collect()), (x.shape(), elements(&x)));
        let back = View::from_ndarray(theirs).unwrap();
        assert_eq!((&back, back.as_ptr().unwrap()), (&x.view(), x.as_ptr().unwrap()));

        x.as_ndarray_mut::<IxDyn>().unwrap().map_inplace(|element| *element = !*element);
        assert_eq!(x, !&copy);
        ViewMut::from_ndarray(x.as_ndarray_mut::<IxDyn>().unwrap()).unwrap().assign(&copy);
        assert_eq!(Array::from_ndarray(x.into_ndarray::<IxDyn>().unwrap()).unwrap(), copy);
    });
    let rows = array![1, 2];
    assert_eq!(rows.broadcast_to([2, 2]).as_ndarray::<Ix2>().unwrap(), ndarray::array![[1, 2], [1, 2]]);
    assert_refused(rows.as_ndarray::<Ix3>(), "3 axes");
    assert_refused(Array::from_ndarray(ndarray::ArrayD::<u8>::zeros(vec![1; 33])), "32");
}

#[test]
fn owned_ndarray_arrays_change_hands_without_a_copy() {
    let counting = || ndarray::Array::from_iter(0..24).into_shape_with_order([2, 3, 4]).unwrap();
    let theirs = counting().permuted_axes([1, 2, 0]);
    let (first, expected) = (theirs.as_ptr(), theirs.clone());
    let back = Array::from_ndarray(theirs).unwrap().into_ndarray::<Ix3>().unwrap();
    assert_eq!((back.as_ptr(), back), (first, expected));

    let cut = counting().slice_move(ndarray::s![1, ..;-1, 1..;2]);
    let first = cut.as_ptr();
    let ours = Array::from_ndarray(cut).unwrap();
    assert_eq!(ours.as_ptr().unwrap(), first);
    assert_eq!(ours.into_vec(), [21, 23, 17, 19, 13, 15]);
}

#[test]
fn faer_shares_every_matrix() {
    in_every_layout(|mut x| {
        if x.ndim() != 2 {
            return assert_eq!(x.as_faer().is_ok(), x.ndim() == 1);
        }
        let (copy, theirs) = (x.clone(), x.as_faer().unwrap());
        assert_eq!(Array::from_fn(x.shape(), |at| theirs[(at[0], at[1])]), x);
        assert_eq!(View::from_faer(theirs.transpose()).unwrap(), x.t());
        ViewMut::from_faer(x.as_faer_mut().unwrap().reverse_rows_mut()).unwrap().assign(&copy);
        assert_eq!(x, copy.flip(0));
    });
    assert_eq!(array![1.0, 2.0].flip(0).as_faer().unwrap(), faer::mat![[2.0], [1.0]]);
}

#[test]
fn pictures_are_rows_columns_and_channels() {
    let mut picture = RgbImage::from_fn(3, 2, |x, y| Rgb([x as u8, y as u8, 9]));
    assert_eq!(View::from_image(&picture).unwrap().slice(s![1, 2]), array![2, 1, 9]);
    ViewMut::from_image(&mut picture).unwrap().into_slice(s![.., .., 2]).assign(7);
    assert_eq!(picture[(2, 1)], Rgb([2, 1, 7]));

    let (first, expected) = (picture.as_ptr(), picture.clone());
    let mut ours = AnyArray::from_image(DynamicImage::from(picture)).unwrap().downcast::<u8>().unwrap();
    assert_eq!(ours.as_image::<Rgb<u8>>().unwrap()[(2, 1)], Rgb([2, 1, 7]));
    assert_refused(ours.as_image_mut::<Luma<u8>>(), "[height, width, 1]");
    assert_refused(ours.flip(0).as_image::<Rgb<u8>>(), "into_image");
    assert_eq!(ours.clone().into_flipped(0).into_image().unwrap(), image::imageops::flip_vertical(&expected));
    let back: RgbImage = ours.into_image().unwrap();
    assert_eq!((back.as_ptr(), back), (first, expected));

    let roomy = image::GrayImage::from_raw(1, 2, vec![1, 2, 3]).unwrap();
    assert_eq!(Array::from_image(roomy).unwrap(), array![[[1]], [[2]]]);
}

#[test]
fn the_padding_of_rows_is_left_alone() {
    let layout = SampleLayout { height_stride: 5, ..SampleLayout::row_major_packed(2, 2, 2) };
    let mut samples = FlatSamples { samples: vec![1u16, 2, 3, 4, 99, 5, 6, 7, 8], layout, color_hint: None };
    assert_eq!(View::from_samples(samples.as_ref()).unwrap(), array![[[1, 2], [3, 4]], [[5, 6], [7, 8]]]);
    ViewMut::from_samples(samples.as_mut()).unwrap().update(|x| x * 10);
    assert_eq!(samples.samples, [10, 20, 30, 40, 99, 50, 60, 70, 80]);
    samples.samples.pop();
    assert_refused(View::from_samples(samples.as_ref()), "span 9 elements");
}

#[test]
fn rand_gets_the_generators_own_stream() {
    let mut words = Generator::seed_from_u64(5).into_rng();
    let uniform = Array::from_fn(2000, |_| (words.next_u64() >> 11) as f64 / 2f64.powi(53));
    assert_eq!(uniform, Generator::new(5).uniform(2000, 0.0, 1.0));
    assert_eq!(Generator::from_seed(((2u128 << 64) + 1).to_le_bytes()).state(), [1, 2, 0]);

    let mut twin = words.clone();
    let drawn = Array::<i16>::sample([3, 4], rand::distr::StandardUniform, &mut words);
    assert_eq!(drawn.to_vec(), (0..12).map(|_| twin.random()).collect::<Vec<i16>>());
}

#[test]
fn serde_keeps_every_type_and_value_in_any_layout() {
    let mut rng = Rng::with_seed(9);
    for_types!([all], T => {
        for _ in 0..30 {
            let shape = support::shape(&mut rng, 200);
            let x = support::array(&mut rng, &shape, T::any);
            let copies: [Array<T>; 3] = [
                serde_json::from_str(&serde_json::to_string(&x).unwrap()).unwrap(),
                // A `Value` sorts its keys, which puts the data first.
                serde_json::from_value(serde_json::to_value(x.view()).unwrap()).unwrap(),
                postcard::from_bytes(&postcard::to_allocvec(&AnyArray::from(x.clone())).unwrap()).unwrap(),
            ];
            copies.iter().for_each(|copy| assert_same(copy, &shape, &elements(&x), &|| support::describe(&x)));
        }
    });
    let awkward = array![7.038531e-26f32, -7.038531e-26];
    assert_eq!(
        serde_json::from_str::<Array<f32>>(&serde_json::to_string(&awkward).unwrap()).unwrap(),
        awkward
    );
}

#[test]
fn the_serialised_form_never_changes() {
    let x = array![[0.1f32, f32::NAN], [f32::NEG_INFINITY, 2.0]];
    let json = r#"{"shape":[2,2],"data":{"f32":[0.1,"-inf","NaN",2.0]}}"#;
    assert_eq!(serde_json::to_string(&x.t()).unwrap(), json);
    let json = r#"{"shape":[1],"data":{"complex_f64":[[1.0,-2.0]]}}"#;
    assert_eq!(serde_json::to_string(&array![Complex::new(1.0, -2.0)]).unwrap(), json);
    assert_eq!(postcard::to_allocvec(&array![f16::from_bits(5)]).unwrap(), [1, 1, 9, 1, 5]);

    let numbered =
        (0..15).map(|number| postcard::from_bytes::<AnyArray>(&[1, 0, number, 0]).unwrap().dtype());
    let names = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 Complex<f32> Complex<f64>";
    assert_eq!(numbered.map(DType::name).collect::<Vec<_>>().join(" "), names);
}

#[test]
fn serde_refuses_what_it_would_misread() {
    for (json, words) in [
        (r#"{"shape":[3],"data":{"f16":[1,2]}}"#, "has 3 elements, but the data has 2"),
        (r#"{"shape":[1000000,1000000],"data":{"f16":[]}}"#, "the data has 0"),
        (r#"{"shape":[18446744073709551615],"data":{"f16":[1]}}"#, "18446744073709551615"),
        (r#"{"shape":[1],"data":{"f16":[1e9]}}"#, "too large for f16"),
        (r#"{"shape":[1],"data":{"f16":[null]}}"#, "NaN"),
        (r#"{"shape":[1],"data":{"u8":[256]}}"#, "256"),
        (r#"{"shape":[1],"data":{"u8":[1]}}"#, "u8"),
        (r#"{"shape":[1],"data":{"f128":[1]}}"#, "f128"),
        (r#"{"shape":[1],"shape":[1]}"#, "duplicate"),
        (r#"{"shape":[1]}"#, "data"),
    ] {
        assert_refused(serde_json::from_str::<Array<f16>>(json), words);
    }
    // A claim of 2^56 elements.
    let claim = [1, 1, 12, 128, 128, 128, 128, 128, 128, 128, 128, 1];
    assert!(postcard::from_bytes::<AnyArray>(&claim).is_err());
}

#[test]
fn nalgebra_in_any_layout_that_it_has() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..300 {
        let shape = [rng.usize(..5), rng.usize(..5)];
        let mut a = support::array(&mut rng, &shape, i32::any);
        let expected = nalgebra::DMatrix::from_fn(shape[0], shape[1], |i, j| a[[i, j]]);
        let has_columns = a.is_empty()
            || (shape[0] == 1 || a.strides()[0] == 1)
                && (shape[1] == 1 || a.strides()[1] >= shape[0] as isize);
        assert_eq!(
            a.as_nalgebra().ok().map(|view| view.clone_owned()),
            has_columns.then(|| expected.clone())
        );
        assert_eq!(a.clone().into_dmatrix().unwrap(), expected);
        assert_eq!(View::from_nalgebra(&expected).unwrap(), a);
        assert_eq!(Array::from_nalgebra(expected).unwrap(), a);
        if let Ok(mut view) = a.as_nalgebra_mut() {
            view.fill(7);
            assert_eq!(a, Array::full(shape, 7));
        }
    }
    // nalgebra would write beyond its product with the first of these, and read beyond the second.
    let tall = Array::<f64>::ones((100, 3));
    assert!(tall.as_nalgebra().is_err() && tall.row(0).broadcast_to((2, 3)).t().as_nalgebra().is_err());
    let product =
        tall.slice(s![.., 1..]).t().as_nalgebra().unwrap() * nalgebra::DVector::from_element(100, 1.0);
    assert_eq!(product.as_slice(), [100.0; 2]);
    let mut theirs = nalgebra::Matrix3::from_fn(|i, j| 3 * i + j);
    ViewMut::from_nalgebra(&mut theirs.column_mut(1)).unwrap().assign(array![0, 0, 9]);
    assert_eq!(View::from_nalgebra(&theirs.row(2)).unwrap(), array![[6, 9, 8]]);
    assert_eq!(array![1, 2].into_dvector().unwrap(), nalgebra::DVector::from_vec(vec![1, 2]));
    assert!(array![1, 2].into_dmatrix().is_err() && Array::<u8>::zeros((1, 1, 1)).as_nalgebra().is_err());
}
