//! Delimited text. The first three bytes choose the type and the options.
#![no_main]

use ndium_core::DType;
use ndium_io::text::{self, Column, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let &[dtype, marks, choices, ref text @ ..] = bytes else { return };
    let pick = |byte: u8, shift: u8| usize::from(byte >> shift & 3);
    let mut options = Options::default().skip_rows(pick(marks, 6));
    options.keep_empty_rows = [None, Some(true), Some(false), None][pick(dtype, 4)];
    options.delimiter = [None, Some(','), Some(' '), Some('\t')][pick(marks, 0)];
    options.decimal = [None, None, Some('.'), Some(',')][pick(marks, 2)];
    options.thousands = [None, Some(' '), Some('.'), Some(',')][pick(marks, 4)];
    options.header = [None, None, Some(true), Some(false)][pick(choices, 0)];
    options.max_rows = [None, None, Some(0), Some(2)][pick(choices, 2)];
    let columns = [None, Some(vec![Column::At(1)]), Some(vec![Column::At(-1); 2]), Some(vec!["a".into()])];
    options.columns = columns[pick(choices, 4)].clone();
    let options = match pick(choices, 6) {
        1 => options.comments(["%", "//"]).quote(Some('\'')),
        2 => options.missing(["?", "-9"]).quote(None),
        3 => options.encoding("utf-16be"),
        _ => options,
    };
    let dtype = DType::ALL.get(usize::from(dtype & 15)).copied();
    if let Some(table) = ndium_fuzz::judge(text::parse(ndium_fuzz::input(text), dtype, &options)) {
        let &[rows, columns] = table.values.shape() else { panic!("a table is a matrix") };
        assert!(rows * columns <= 2 * (text.len() + 1));
        assert!(table.names.is_err() || table.names.is_ok_and(|names| [0, columns].contains(&names.len())));
    }
});
