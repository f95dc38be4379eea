//! Continues a text with GPT-2. `NDIUM_DEVICE` chooses where the work is done.

mod config;
mod model;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use ndium::random::Generator;
use ndium::{Device, nn, with_device};
use tokenizers::{DecodeOptions, EncodeOptions};

use crate::model::Model;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const END_OF_TEXT: u32 = 50256;
const USAGE: &str = "usage: ndium-gpt2 FOLDER PROMPT [OPTIONS]
  --tokens N        add at most N tokens (50)
  --temperature T   draw each token at random; 0 takes the likeliest (0)
  --seed N          the seed of those draws (0)
  --logits FILE     save the scores that each token was chosen from, as in logits.npy";
const FETCH: &str = "The folder needs config.json, model.safetensors and tokenizer.json. To fetch them:
  pip install huggingface_hub
  hf download distilbert/distilgpt2 config.json model.safetensors tokenizer.json --local-dir distilgpt2
openai-community/gpt2 will do too.";

fn main() -> ExitCode {
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let outcome =
        Device::from_env().map_err(Into::into).and_then(|device| with_device(device, || run(&arguments)));
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(arguments: &[String]) -> Outcome {
    let [folder, prompt, options @ ..] = arguments else { return Err(format!("{USAGE}\n\n{FETCH}").into()) };
    let (mut most, mut temperature, mut seed, mut logits_file) = (50usize, 0f32, 0, None);
    for option in options.chunks(2) {
        let wrong = || format!("cannot use `{}`\n{USAGE}", option.join(" "));
        match (&*option[0], option.get(1)) {
            ("--tokens", Some(n)) => most = n.parse().ok().filter(|&n| n > 0).ok_or_else(wrong)?,
            ("--temperature", Some(t)) => {
                temperature = t.parse().ok().filter(|&t| t >= 0.0).ok_or_else(wrong)?
            }
            ("--seed", Some(n)) => seed = n.parse().map_err(|_| wrong())?,
            ("--logits", Some(file)) => logits_file = Some(file),
            _ => return Err(wrong().into()),
        }
    }

    let unusable = |error| format!("there is no usable model in {folder}: {error}\n\n{FETCH}");
    let model = Model::load(Path::new(folder)).map_err(unusable)?;
    // distilgpt2's file holds masks too, whose memory would otherwise be kept for reuse.
    ndium::memory::clear_cache();
    let tokenizer = tokenizers::from_file(Path::new(folder).join("tokenizer.json")).map_err(unusable)?;
    let encoded = tokenizer.encode(prompt.as_str(), &EncodeOptions::default()).wait()?;
    let ids = if prompt.is_empty() { &[END_OF_TEXT] } else { encoded[0].ids() };
    if ids.len() >= model.context() {
        return Err(
            format!("the prompt has {} tokens, and the limit is {}", ids.len(), model.context() - 1).into()
        );
    }
    let most = most.min(model.context() - ids.len());
    let (mut cache, mut rng) = (model.cache(ids.len() + most), Generator::new(seed));
    let (mut text, mut out) =
        (tokenizer.decode_stream(ids.to_vec(), DecodeOptions::default()), std::io::stdout());
    write!(out, "{prompt}")?;

    let (start, mut input, mut moments, mut kept) = (Instant::now(), ids.to_vec(), Vec::new(), Vec::new());
    while moments.len() < most {
        let logits = model.logits(&input, &mut cache);
        let next = if temperature > 0.0 {
            rng.choice(1, &nn::softmax(&((&logits - logits.max()) / temperature), 0)).item() as u32
        } else {
            logits.argmax() as u32
        };
        moments.push(start.elapsed().as_secs_f64());
        kept.extend(logits_file.map(|_| logits));
        if next == END_OF_TEXT {
            break;
        }
        input = vec![next];
        write!(out, "{}", text.step(&input)?.unwrap_or_default())?;
        out.flush()?;
    }
    writeln!(out)?;

    let report =
        |what, tokens, seconds| eprintln!("{what}: {tokens} tokens, {:.1} a second", tokens as f64 / seconds);
    report("prompt", ids.len(), moments[0]);
    if let [first, .., last] = moments[..] {
        report("generation", moments.len() - 1, last - first);
    }
    Ok(logits_file.map_or(Ok(()), |file| ndium::io::save(file, &ndium::stack(&kept, 0)))?)
}
