//! A model's sizes, from its `config.json`.

use serde_json::{Value, json};

use crate::Outcome;

pub struct Config {
    pub layers: usize,
    pub heads: usize,
    pub width: usize,
    pub epsilon: f64,
}

impl Config {
    pub fn read(path: &std::path::Path) -> Outcome<Config> {
        let config: Value = serde_json::from_slice(&std::fs::read(path)?)?;
        let assumed = json!({
            "model_type": "gpt2", "activation_function": "gelu_new", "tie_word_embeddings": true,
            "scale_attn_weights": true, "scale_attn_by_inverse_layer_idx": false,
        });
        for (key, value) in assumed.as_object().into_iter().flatten() {
            if config.get(key).is_some_and(|given| given != value) {
                return Err(format!("`{key}` must be {value}").into());
            }
        }
        let number = |key| {
            config[key].as_f64().filter(|&n| n > 0.0).ok_or(format!("`{key}` must be a positive number"))
        };
        let count = |key| number(key).map(|n| n.ceil() as usize);
        let (heads, width) = (count("n_head")?, count("n_embd")?);
        if width % heads != 0 {
            return Err("`n_head` must divide `n_embd`".into());
        }
        Ok(Config { layers: count("n_layer")?, heads, width, epsilon: number("layer_norm_epsilon")? })
    }
}
