//! Delimited text. The Python tests have many more of its dialects.

use fastrand::Rng;
use ndium::{Array, Complex, Element, Error, Place, Result, array, io};

use crate::support::{self, Sample, assert_same, describe, elements, for_types};

fn read<T: Element>(text: impl AsRef<[u8]>) -> Result<Array<T>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    io::read_csv(&file)
}

#[track_caller]
fn fault<T: Element>(text: impl AsRef<[u8]>) -> (Place, String) {
    match read::<T>(text) {
        Err(Error::Format { place, problem, .. }) => (place, problem),
        other => panic!("expected a format error, not {other:?}"),
    }
}

#[test]
fn every_type_reads_back_exactly() {
    let (mut rng, file) = (Rng::with_seed(1), tempfile::NamedTempFile::new().unwrap());
    for_types!([all], T => {
        for shape in [[60, 7], [40, 1], [1, 1]] {
            let a = support::array(&mut rng, &shape, T::any);
            io::write_csv(&file, &a).unwrap();
            assert_same(&io::read_csv(&file).unwrap(), &shape, &elements(&a), &|| describe(&a));
        }
    });
    io::write_csv(&file, &array![0.1, 2.0]).unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "0.1\n2.0\n");
}

#[test]
fn ordinary_variations() {
    for text in [
        "1.5,2\n3,4",
        "\u{feff}1.5,2\n3,4\n",
        "1.5,2\r\n3,4\r\n",
        "1.5,2\r3,4\r",
        "\n 1.5 ,\t+2\n\n3.,0.4E1\n,\n\n",
        "\"1.5\", \"2\"\n\"3\",4\n",
        "# made by hand, \"twice\n1.5,2\n# more\n3,4\n",
        "e,\"height, in \"\"m\"\"\nor so\"\n1.5,2\n3,4\n",
        "label,1x1\n1.5,2\n3,4\n",
        "1.5,2,\n3,4,\n",
        "1,5;2\n3;4",
        "1.5\t2\n3\t4",
        " 1.5  2\n 3    4",
        "\"1,5\",2\n3,4",
        "1.5D+00,2.0D+00\n3\u{a0},4",
    ] {
        assert_eq!(read::<f64>(text).unwrap(), array![[1.5, 2.0], [3.0, 4.0]], "{text:?}");
    }
    assert_eq!(
        read::<f32>("#N/A,1,\n NA,,2").unwrap().is_nan(),
        array![[true, false, true], [true, true, false]]
    );
    assert_eq!(
        read::<i64>("3.000e+00,-12.0,9007199254740993.0,0e5").unwrap(),
        array![[3, -12, 9_007_199_254_740_993, 0]]
    );
    assert_eq!(read::<f32>("null,None\n1,2").unwrap().is_nan(), array![[true, true], [false, false]]);
    assert_eq!(read::<f32>("\"\"\n1\n\"\"\n").unwrap().is_nan(), array![[true], [false], [true]]);
    assert_eq!(read::<bool>("TRUE,false\n0,1").unwrap(), array![[true, false], [false, true]]);
    let z = Complex::new;
    assert_eq!(read(" (1e-3-2e+1j),4,-2i").unwrap(), array![[z(1e-3, -20.0), z(4.0, 0.0), z(0.0, -2.0)]]);
}

#[test]
fn faults_are_placed_and_named() {
    let (place, problem) = fault::<f64>("1,2\r\n\r\n3,x");
    assert!(place == Place::Cell(3, 2) && problem.starts_with("\"x\" is not a number: "), "{problem}");
    let (place, problem) = fault::<f64>("1,2,3\n4,5");
    assert!(
        place == Place::Line(2)
            && problem.starts_with("this line has 2 comma-separated cells, but line 1 has 3")
    );
    assert_eq!(fault::<f64>("1,\"2\n3,4"), (Place::Cell(1, 2), "this quote is never closed".into()));
    assert_eq!(fault::<u8>("1,256"), (Place::Cell(1, 2), "\"256\" does not fit u8".into()));
    assert_eq!(fault::<i32>("1.5").1, "\"1.5\" does not fit i32");
    assert_eq!(fault::<f32>("1e39").1, "\"1e39\" does not fit f32");
    assert_eq!(fault::<i32>("1,,2").1, "the value is missing, and i32 has no NaN to stand for it");
    // A damaged first row is neither a header nor a comment.
    assert_eq!(fault::<f64>("x,2\n3,4").0, Place::Cell(1, 1));
    assert_eq!(read::<f64>("\u{2212}1.5,\u{2212}2\n3,4").unwrap(), array![[-1.5, -2.0], [3.0, 4.0]]);
    for text in ["1.5kg,2kg\n3,4", "#SPILL!,3\n4,5", "####,3\n4,5"] {
        assert_eq!(fault::<f64>(text).0, Place::Cell(1, 1), "{text:?}");
    }
    assert!(fault::<f64>("1,2\n,\n3,4").1.contains("`keep_empty_rows`"));
    assert!(fault::<f64>(",0,1\n0,5,6").1.contains("pandas"));
    assert_eq!(fault::<f64>("1..5\n3").0, Place::Cell(1, 1));
    assert_eq!(fault::<f64>("1,2\n#DIV/0!,4").0, Place::Cell(2, 1));
    for text in [&b""[..], b"a,b", b"\xff\xfe"] {
        assert!(fault::<f64>(text).1.contains("no rows"));
    }
    assert!(
        matches!(io::read_csv::<f64>("no/such/file.csv"), Err(Error::Io { path, .. }) if path.ends_with("file.csv"))
    );
}

#[test]
fn a_refused_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    io::write_csv(&path, &array![1, 2]).unwrap();
    assert!(io::write_csv(&path, &Array::<u8>::zeros([1, 1, 1])).is_err());
    assert!(io::write_csv(folder.path(), &array![3]).is_err());
    assert_eq!(io::read_csv::<u8>(&path).unwrap(), array![[1], [2]]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn only_a_name_that_is_asked_for_must_decode() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"gr\xf6\xdfe,n\n1,2\n").unwrap();
    let names = |options| io::read_table::<u8>(&file, &options).map(|table| table.names);
    assert_eq!(io::read_csv::<u8>(&file).unwrap(), array![[1, 2]]);
    assert!(names(io::TextOptions::default()).unwrap_err().to_string().contains("`encoding`"));
    assert_eq!(names(io::TextOptions::default().columns(["n"])).unwrap(), ["n"]);
    assert_eq!(names(io::TextOptions::default().encoding("latin-1")).unwrap(), ["größe", "n"]);
}
