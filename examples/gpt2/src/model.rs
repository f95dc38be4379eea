//! The forward pass of GPT-2.

use std::path::Path;

use ndium::{Array, ArrayRef, INFER, blas, io, nn, s};

use crate::Outcome;
use crate::config::Config;

/// Tokens that go through the layers together. Few of their attention scores are then masked.
const CHUNK: usize = 256;
/// Heads are taken together until they have this many scores, which the processor's caches can hold.
const SCORES: usize = 1 << 18;

pub struct Model {
    tokens: Array<f32>,
    positions: Array<f32>,
    blocks: Vec<Block>,
    final_norm: Affine,
    config: Config,
}

struct Block {
    attention_norm: Affine,
    attention_in: Affine,
    attention_out: Affine,
    mlp_norm: Affine,
    mlp_in: Affine,
    mlp_out: Affine,
}

struct Affine {
    weight: Array<f32>,
    bias: Array<f32>,
}

/// The keys and values of the tokens so far, as `[layer, key or value, head, position, feature]`.
pub struct Cache {
    entries: Array<f32>,
    len: usize,
}

impl Model {
    pub fn load(folder: &Path) -> Outcome<Model> {
        let config =
            Config::read(&folder.join("config.json")).map_err(|error| format!("config.json: {error}"))?;
        let mut archive = io::load(folder.join("model.safetensors"))?.into_archive()?;
        let prefix = if archive.get("wte.weight").is_ok() { "" } else { "transformer." };
        let mut take = |name: &str| archive.take::<f32>(&format!("{prefix}{name}"));
        let (tokens, positions) = (take("wte.weight")?, take("wpe.weight")?);
        let mut affine = |name: &str| -> Outcome<Affine> {
            Ok(Affine { weight: take(&format!("{name}.weight"))?, bias: take(&format!("{name}.bias"))? })
        };
        let mut blocks = Vec::new();
        for layer in 0..config.layers {
            let mut part = |name| affine(&format!("h.{layer}.{name}"));
            blocks.push(Block {
                attention_norm: part("ln_1")?,
                attention_in: part("attn.c_attn")?,
                attention_out: part("attn.c_proj")?,
                mlp_norm: part("ln_2")?,
                mlp_in: part("mlp.c_fc")?,
                mlp_out: part("mlp.c_proj")?,
            });
        }
        if config.width != tokens.len_of(1) || take(&format!("h.{}.ln_1.bias", config.layers)).is_ok() {
            return Err("config.json and model.safetensors are of different models".into());
        }
        let final_norm = Affine { weight: take("ln_f.weight")?, bias: take("ln_f.bias")? };
        Ok(Model { tokens, positions, blocks, final_norm, config })
    }

    /// The most tokens that a text can have.
    pub fn context(&self) -> usize {
        self.positions.len_of(0)
    }

    pub fn cache(&self, capacity: usize) -> Cache {
        let Config { layers, heads, width, .. } = self.config;
        let shape = [layers, 2, heads, capacity, width / heads];
        Cache { entries: Array::zeros(shape), len: 0 }
    }

    /// Reads `ids`, which follow those in the cache, and scores every token that could come next.
    pub fn logits(&self, ids: &[u32], cache: &mut Cache) -> Array<f32> {
        let x = ids.chunks(CHUNK).fold(Array::default(), |_, chunk| self.read(chunk, cache));
        self.tokens.matmul(&self.normalise(&x.slice(s![-1]), &self.final_norm))
    }

    fn read(&self, ids: &[u32], cache: &mut Cache) -> Array<f32> {
        let (start, end) = (cache.len, cache.len + ids.len());
        let mut x = self.tokens.take(&Array::from(ids.to_vec()), 0) + self.positions.slice(s![start..end]);
        let mask = Array::full([ids.len(), end], f32::NEG_INFINITY).triu(start as isize + 1);
        for (block, mut seen) in self.blocks.iter().zip(cache.entries.view_mut().axis_iter(0)) {
            let projected = block.attention_in.apply(&self.normalise(&x, &block.attention_norm));
            let parts = projected.reshape([ids.len(), 3, self.config.heads, INFER]).permute([1, 2, 0, 3]);
            seen.slice_mut(s![.., .., start..end]).assign(parts.slice(s![1..]));
            let mixed = attend(&parts.slice(s![0]), &seen.slice(s![.., .., ..end]), &mask);
            block.attention_out.add_to(&mixed.into_shape(x.shape()), &mut x);

            let mut hidden = self.normalise(&x, &block.mlp_norm).matmul(&block.mlp_in.weight);
            hidden.update(|hidden| nn::gelu_tanh(hidden + &block.mlp_in.bias));
            block.mlp_out.add_to(&hidden, &mut x);
        }
        cache.len = end;
        x
    }

    fn normalise(&self, x: &ArrayRef<f32>, by: &Affine) -> Array<f32> {
        nn::layer_norm(x, Some(&by.weight), Some(&by.bias), self.config.epsilon)
    }
}

/// Each query's mixture of the values, as `[token, head, feature]`.
fn attend(queries: &ArrayRef<f32>, keys_and_values: &ArrayRef<f32>, mask: &ArrayRef<f32>) -> Array<f32> {
    let mut mixed = Array::zeros(queries.swap_axes(0, 1).shape());
    let (scale, heads) = ((queries.len_of(-1) as f32).sqrt().recip(), SCORES.div_ceil(mask.len()));
    let groups = queries.chunks(0, heads).zip(keys_and_values.chunks(1, heads));
    for ((queries, seen), mixed) in groups.zip(mixed.view_mut().into_swapped(0, 1).chunks(0, heads)) {
        let mut scores = queries.matmul(&seen.slice(s![0]).t());
        scores.update(|scores| scores * scale + mask);
        blas::gemm(1.0, &nn::softmax(&scores, -1), &seen.slice(s![1]), 0.0, mixed);
    }
    mixed
}

impl Affine {
    fn apply(&self, x: &ArrayRef<f32>) -> Array<f32> {
        x.matmul(&self.weight) + &self.bias
    }

    fn add_to(&self, x: &ArrayRef<f32>, sum: &mut Array<f32>) {
        *sum += &self.bias;
        blas::gemm(1.0, x, &self.weight, 1.0, sum);
    }
}
