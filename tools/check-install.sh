#!/usr/bin/env bash
# Installs the commit at HEAD in each way that a user can, outside the checkout, and runs it.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: tools/check-install.sh [--folder FOLDER] [CHECK...]

  git       A crate that depends on the git URL runs the tour. It starts with nothing built, and prints
            the time of that release build, the time of a rebuild after an edit, and the binary's size.
  minimal   The same for a crate that adds two arrays with no features. It must stay within 40 crates and 5 MB stripped.
  package   `cargo package` packs and verifies the published crates.
  packaged  A crate that depends on the packed crates runs the tour.
  clone     The README's first commands work in a fresh clone.
  wheel     A wheel that is built from the sdist installs, and runs the README's Python example.
  pip-git   `pip install` from the git URL does the same.

With no CHECK, all run. They share the builds of other people's crates, which FOLDER keeps for the next run.
END
  exit 2
}

all=(git minimal package packaged clone wheel pip-git)
folder=
if [ "${1:-}" = --folder ]; then
  [ $# -ge 2 ] || usage
  mkdir -p "$2"
  folder=$(realpath "$2")
  shift 2
fi
[ $# -gt 0 ] || set -- "${all[@]}"
for check; do [[ " ${all[*]} " = *" $check "* ]] || usage; done

checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
git -C "$checkout" diff --quiet HEAD || echo "Changes that are not committed are left out." >&2
work=$(mktemp -d "${folder:-${TMPDIR:-/tmp}}/ndium-install.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
export CARGO_TARGET_DIR=${folder:-$work}/ndium-target
unset PYTHONPATH "${!NDIUM_@}"

git init --quiet --bare --initial-branch=main ndium.git
git -C ndium.git fetch --quiet --update-shallow "$checkout" HEAD:main
url=file://$work/ndium.git
git clone --quiet "$url" ndium

# Cargo goes by files' times, which packages fix, so it could take an earlier check's ndium for this one's.
forget_ndium() {
  local packages=(ndium/crates/*/) profile
  packages=("${packages[@]%/}")
  for profile in dev release; do
    (cd ndium && cargo clean --quiet --profile "$profile" "${packages[@]/#*\//--package=}")
  done
}

# The lines of the README's first block in this language.
readme_block() { awk -v start='```'"$1" 'inside && /^```/ { exit } inside; $0 == start { inside = 1 }' ndium/README.md; }

# Makes the crate `tour`, with standard input as its dependencies.
new_tour() {
  rm -rf tour
  cargo new --quiet --vcs none tour
  cat >>tour/Cargo.toml
  cp ndium/crates/ndium/tests/tour.rs tour/src/main.rs
  (cd tour && cargo fetch --quiet)
}

build_tour() { (cd tour && cargo build --quiet --release); }

time_builds() {
  local program=$CARGO_TARGET_DIR/release/tour TIMEFORMAT
  rm -rf "$CARGO_TARGET_DIR"
  TIMEFORMAT="clean release build: %1R s"
  time build_tour
  "$program" | grep -Fx 'tour ok'
  sed -i.old 's/"tour ok"/"edited tour ok"/' tour/src/main.rs
  TIMEFORMAT="rebuild after an edit: %2R s"
  time build_tour
  "$program" | grep -Fx 'edited tour ok'
  strip -o stripped "$program"
  echo "binary: $(wc -c <"$program") bytes, or $(wc -c <stripped) stripped"
}

check_git() {
  new_tour <<<"ndium = { git = \"$url\" }"
  time_builds
}

check_minimal() {
  local crates
  new_tour <<<"ndium = { git = \"$url\", default-features = false }"
  cat >tour/src/main.rs <<'END'
fn main() {
    let a = ndium::array![1.0, 2.0];
    println!("{}", &a + &a);
    println!("tour ok");
}
END
  time_builds
  crates=$(cd tour && cargo tree --edges normal,build --prefix none --no-dedupe | sort -u | grep -vc '^tour ')
  echo "crates: $crates"
  [ "$crates" -le 40 ]
  [ "$(wc -c <stripped)" -lt 5000000 ]
}

# Cargo verifies against a registry in the target folder, and would trust what it had unpacked from an old one.
pack() {
  local unpublished
  mapfile -t unpublished < <(grep -lx 'publish = false' ndium/{crates,benchmarks,checks,examples}/*/Cargo.toml |
    xargs sed -sn '0,/^name = /s/^name = "\(.*\)"/\1/p')
  (cd ndium && cargo package --locked --workspace "${unpublished[@]/#/--exclude=}" --target-dir "$work/packed" "$@")
}

check_package() { pack; }

check_packaged() {
  local crate name
  pack --quiet --no-verify
  mkdir -p unpacked
  printf 'ndium = "*"\n[patch.crates-io]\n' >dependencies.toml
  for crate in packed/package/*.crate; do
    tar -xzf "$crate" -C unpacked
    name=$(basename "$crate" .crate)
    cmp ndium/LICENSE-MIT "unpacked/$name/LICENSE-MIT"
    cmp ndium/LICENSE-APACHE "unpacked/$name/LICENSE-APACHE"
    [[ $name = ndium-cblas-* ]] || echo "${name%-[0-9]*} = { path = \"../unpacked/$name\" }" >>dependencies.toml
  done
  new_tour <dependencies.toml
  build_tour
  "$CARGO_TARGET_DIR/release/tour" | grep -Fx 'tour ok'
}

check_clone() {
  readme_block sh >commands.sh
  grep -q '^cargo ' commands.sh
  (cd ndium && bash -ex ../commands.sh)
}

# Installs this into an empty environment, and runs the README's example there.
install_and_run() {
  python3 -m venv --clear user
  user/bin/pip install --quiet --disable-pip-version-check "$@"
  readme_block pycon >example.txt
  user/bin/python -I -c 'import doctest
failed, attempted = doctest.testfile("example.txt", module_relative=False)
print(f"{attempted - failed} of {attempted} lines of the example ok")
raise SystemExit(failed > 0 or attempted == 0)'
}

check_wheel() {
  python3 -m venv --clear builder
  builder/bin/pip install --quiet --disable-pip-version-check build
  builder/bin/python ndium/tools/notices.py --texts
  builder/bin/python -m build --outdir dist ndium
  rm ndium/THIRD-PARTY-LICENSES.txt
  install_and_run --no-index dist/*.whl
  grep -q 'Mozilla Public License Version 2.0' user/lib/*/site-packages/ndium-*/licenses/THIRD-PARTY-LICENSES.txt
  wc -c dist/*
}

check_pip_git() { install_and_run "git+$url"; }

for check; do
  printf '\n== %s\n' "$check"
  forget_ndium
  "check_${check/-/_}"
done
printf '\nPassed: %s\n' "$*"
