//! The program, as a user runs it. The expected values are those of Transformers 5.27 on PyTorch 2.13.

use std::process::Command;

use ndium::{array, io, s};

/// What it prints, or else its complaint.
fn run(arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_ndium-gpt2")).args(arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!errors.contains("panicked"), "{errors}");
    if output.status.success() { Ok(out) } else { Err(errors) }
}

fn distilgpt2() -> String {
    std::env::var("NDIUM_TEST_GPT2").expect("NDIUM_TEST_GPT2 names a folder")
}

#[test]
#[ignore = "it needs distilgpt2, in the folder NDIUM_TEST_GPT2"]
fn greedy_text_and_logits_are_pytorchs() {
    let (folder, scratch) = (distilgpt2(), tempfile::tempdir().unwrap());
    let file = scratch.path().join("logits.npy");
    let counting = (0..300).map(|number| number.to_string()).collect::<Vec<_>>().join(" ");
    for (prompt, tokens, text, logits) in [
        (
            "Émile said: the best way to learn",
            "12",
            " is to learn from the mistakes of the past.\n\n",
            array![-133.96826, -133.55861, -141.60449, -129.08348f32],
        ),
        (&counting, "4", " 300 301 302 303", array![-86.939575, -81.79045, -90.55058, -79.04242]),
    ] {
        let printed = run(&[&folder, prompt, "--tokens", tokens, "--logits", file.to_str().unwrap()]);
        assert_eq!(printed.unwrap(), format!("{prompt}{text}\n"));
        let saved = io::load(&file).unwrap().into_array::<f32>().unwrap();
        let last = saved.slice(s![-1]).take(&array![0, 262, 20000, 50256], 0);
        assert!(last.all_close(&logits, 0.0, 1e-3), "{last}");
    }
}

#[test]
#[ignore = "it needs distilgpt2, in the folder NDIUM_TEST_GPT2"]
fn drawn_text_follows_the_seed_and_a_long_prompt_is_refused() {
    let folder = distilgpt2();
    let draw = |seed| run(&[&folder, "", "--tokens", "8", "--temperature", "1", "--seed", seed]).unwrap();
    assert_eq!(draw("1"), draw("1"));
    assert_ne!(draw("1"), draw("2"));
    assert!(run(&[&folder, &" a".repeat(1024)]).unwrap_err().contains("the limit is 1023"));
}

#[test]
fn a_wrong_folder_says_how_to_fetch_the_files() {
    let empty = tempfile::tempdir().unwrap();
    for arguments in [&[][..], &["nowhere", "Hello"], &[empty.path().to_str().unwrap(), "Hello"]] {
        assert!(run(arguments).unwrap_err().contains("hf download distilbert/distilgpt2"));
    }
    assert!(run(&["nowhere", "Hello", "--tokens", "many"]).unwrap_err().contains("--tokens many"));
}

#[test]
fn a_configuration_that_cannot_be_followed_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (config, cause) in [
        (r#"{"model_type": "bert"}"#, "`model_type` must be"),
        (r#"{"scale_attn_weights": false}"#, "`scale_attn_weights` must be true"),
        (r#"{"n_head": 0}"#, "`n_head` must be a positive number"),
        (r#"{"n_head": 7, "n_embd": 768}"#, "must divide"),
        ("{", "config.json: EOF"),
    ] {
        std::fs::write(folder.path().join("config.json"), config).unwrap();
        assert!(run(&[folder.path().to_str().unwrap(), "Hello"]).unwrap_err().contains(cause), "{config}");
    }
}
