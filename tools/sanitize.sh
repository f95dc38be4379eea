#!/usr/bin/env bash
# Runs the tests of the crates that hold `unsafe` code under AddressSanitizer, on x86-64 Linux.
# Arguments go to each test binary, as in `tools/sanitize.sh shapes::`.
set -euo pipefail
cd "$(dirname "$0")/.."

# Sanitizers are an unstable option, though stable toolchains ship their runtime.
export RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address
export NDIUM_EXACT_BUFFERS=1
# Tests ask for absurd sizes, and expect an error.
export ASAN_OPTIONS=allocator_may_return_null=1

# The tests that are skipped count the reuse of buffers, which this build turns off.
cargo test --locked --no-fail-fast --target x86_64-unknown-linux-gnu --config tools/checked.toml --profile checked \
  --all-features -p ndium -p ndium-blas -p ndium-dense -p ndium-host -p ndium-runtime -p ndium-sort --tests \
  -- --skip allocations:: --skip stress:: "$@"
