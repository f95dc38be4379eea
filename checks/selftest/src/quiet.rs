//! Hiding the log of launches that some checks turn on, which would bury everything else.
//!
//! The library writes it to standard error, so the checks run in a child process whose output is filtered.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitCode};

fn is_routine(line: &str) -> bool {
    line.starts_with("ndium: ") && line.ends_with(": ok")
}

/// Runs this program again with `--verbose`, and prints all but its launches that went well.
pub fn rerun() -> io::Result<ExitCode> {
    let (output, input) = io::pipe()?;
    let mut child = Command::new(env::current_exe()?)
        .arg("--verbose")
        .args(env::args_os().skip(1))
        .stdout(input.try_clone()?)
        .stderr(input)
        .spawn()?;
    for line in BufReader::new(output).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        if !is_routine(line.trim_end()) {
            println!("{line}");
        }
    }
    let status = child.wait()?;
    if status.code().is_none() {
        println!("FAILED: the checks ended with {status}");
    }
    Ok(ExitCode::from(status.code().map_or(1, |code| code as u8)))
}
