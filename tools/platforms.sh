#!/usr/bin/env bash
# Checks the other platforms from x86-64 Linux, with the oldest Rust that ndium supports.
#
#   tools/platforms.sh check               type-checks for Linux on both processors, macOS and Windows
#   tools/platforms.sh aarch64 [ARGUMENT]  runs tests for aarch64 Linux under QEMU; arguments go to each test binary
#
# It needs micromamba, which fetches that toolchain from conda-forge. `aarch64` also needs Debian's qemu-user,
# gcc-aarch64-linux-gnu and libc6-dev-arm64-cross.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
checked=(x86_64-unknown-linux-gnu x86_64-apple-darwin x86_64-pc-windows-msvc)
emulated=aarch64-unknown-linux-gnu

use_oldest_rust() {
  local prefix=$PWD/target/rust-$version packages=("rust=$version") target
  for target in "${checked[@]}" "$emulated"; do packages+=("rust-std-$target=$version"); done
  # Its dependencies are a C compiler and a system root, which the machine has.
  [ -x "$prefix/bin/cargo" ] || micromamba create -qy -p "$prefix" -c conda-forge --no-deps "${packages[@]}"
  export PATH=$prefix/bin:$PATH CARGO_TARGET_DIR=target/platforms
  rustc --version | grep -F "rustc $version."
}

case ${1:-} in
check)
  use_oldest_rust
  for target in "${checked[@]}" "$emulated"; do
    PYO3_NO_PYTHON=1 PYO3_BUILD_EXTENSION_MODULE=1 RUSTFLAGS="-D warnings" cargo check --locked --target "$target" \
      --all-features -p ndium -p ndium-cblas -p ndium-python --lib
  done
  ;;
aarch64)
  use_oldest_rust
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64 NDIUM_TEST_RUNNER=qemu-aarch64
  export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
  # Those that are skipped compare x86's SIMD levels in new processes, or are too heavy for an emulator.
  cargo test --locked --no-fail-fast --target "$emulated" --config tools/checked.toml --profile checked \
    --all-features -p ndium -p ndium-blas -p ndium-dense -p ndium-host -p ndium-sort --tests \
    -- --skip settings:: --skip stress:: "${@:2}"
  ;;
*)
  echo "usage: tools/platforms.sh check | aarch64 [ARGUMENT...]" >&2
  exit 2
  ;;
esac
