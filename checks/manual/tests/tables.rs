//! The tables in the guides for newcomers. rustdoc cannot run a cell, so `tables.md` repeats them as doc tests.

use std::fs;
use std::path::Path;

/// A guide's set-up, and then each cell of its Rust column.
fn program(guide: &str) -> String {
    let set_up = guide.split("```rust\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let guide = guide.replace(r"\|", "\0");
    let mut rows =
        guide.lines().skip_while(|line| !line.contains("| Rust |")).filter(|line| line.starts_with("| "));
    let column = rows.next().unwrap().split('|').position(|cell| cell == " Rust ").unwrap();
    let cells = rows.map(|row| row.split('|').nth(column).unwrap().trim()).filter(|cell| !cell.is_empty());
    let lines: String =
        cells.map(|cell| format!("_ = {};\n", cell.trim_matches('`').replace('\0', "|"))).collect();
    format!("\n```rust\n{set_up}\n{lines}# Ok::<_, ndium::Error>(())\n```\n")
}

#[test]
fn every_cell_is_a_doc_test() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let programs = ["nd4j", "ndarray", "numpy"]
        .map(|from| program(&fs::read_to_string(here.join(format!("../../docs/from-{from}.md"))).unwrap()));
    let (path, text) =
        (here.join("tests/tables.md"), format!("Written by `tables.rs`.\n{}", programs.concat()));
    if std::env::var_os("NDIUM_TEST_UPDATE").is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == text,
        "a table has changed: run this with NDIUM_TEST_UPDATE=1"
    );
}
