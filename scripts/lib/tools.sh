# Finds or installs what the other scripts need. Source it from the top of the checkout.
# Tools and build products live outside the checkout, so that a fresh clone reuses them.

cache=${DAGSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dagscope}
wasm_target=wasm32-unknown-unknown
conda_rust=1.96.0
clang_major=22
bindgen_version=$(awk -F'"' '$0 == "name = \"wasm-bindgen\"" { getline; print $2 }' Cargo.lock)

export PATH=$cache/toolchain/bin:$cache/trunk/bin:$cache/wasm-bindgen-$bindgen_version/bin:$PATH:$HOME/.cargo/bin
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
export TRUNK_SKIP_VERSION_CHECK=true
# Trunk reads this variable as a boolean, and refuses the usual "1".
[ -z "${NO_COLOR:-}" ] || export NO_COLOR=true

say() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }

# Registries drop a connection now and then.
retry() { "$@" || { sleep 5; "$@"; }; }

# Where there is no route to its server, rustup waits for minutes.
briefly() { if has timeout; then timeout 45 "$@"; else "$@"; fi; }

# Installs conda-forge packages into a folder of the cache. It fails if there is no conda client.
from_conda() {
  local folder=$cache/$1 client
  shift
  client=$(command -v micromamba mamba conda | head -n 1 || true)
  [ -n "$client" ] || return 1
  rm -rf "$folder"
  retry "$client" create --yes --quiet --prefix "$folder" --channel conda-forge "$@" || { rm -rf "$folder"; return 1; }
  hash -r
}

from_apt() {
  has apt-get || return 1
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  local apt=("${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=120)
  "${apt[@]}" update || true
  retry "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}

rust_is_recent() {
  local needed
  needed=$(awk -F'"' '/^rust-version/ { print $2 }' Cargo.toml)
  has cargo && at_least "$(rustc --version | cut -d ' ' -f 2)" "$needed"
}

rust_is_complete() {
  rust_is_recent && [ -d "$(rustc --print target-libdir --target $wasm_target)" ] &&
    cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1
}

need_rust() {
  rust_is_complete && return
  say "Installing Rust's wasm target"
  if rust_is_recent && has rustup && briefly rustup target add $wasm_target; then
    briefly rustup component add clippy rustfmt || true
  fi
  rust_is_complete && return
  say "rustup could not supply it; taking the toolchain from conda-forge"
  from_conda toolchain rust=$conda_rust rust-std-$wasm_target=$conda_rust trunk && rust_is_complete && return
  fail "no recent Rust with the wasm target. Run 'rustup update && rustup target add $wasm_target', or install micromamba."
}

need_trunk() {
  has trunk && at_least "$(trunk --version | cut -d ' ' -f 2)" 0.21 && return
  say "Installing Trunk"
  from_conda trunk trunk || retry cargo install trunk --version '^0.21' --locked --root "$cache/trunk"
}

need_wasm_bindgen() {
  has wasm-bindgen && [ "$(wasm-bindgen --version | cut -d ' ' -f 2)" = "$bindgen_version" ] && return
  say "Building wasm-bindgen $bindgen_version"
  retry env -u CARGO_TARGET_DIR nice -n 19 cargo install wasm-bindgen-cli --version "$bindgen_version" --bin wasm-bindgen --force \
    --root "$cache/wasm-bindgen-$bindgen_version" --config profile.release.opt-level=1
}

need_npm_packages() {
  has npm && at_least "$(node --version | tr -d v)" 20 || fail "Node.js 20 or later is needed."
  [ node_modules/.package-lock.json -nt package-lock.json ] && return
  say "Installing npm packages"
  retry npm ci --no-audit --no-fund --loglevel=error
}

# Cargo judges by dates alone, so it would take another checkout's newer build for this one's.
claim_build_cache() {
  local owner=$CARGO_TARGET_DIR/checkout
  [ "$(cat "$owner" 2>/dev/null)" = "$PWD" ] && return
  mkdir -p "$CARGO_TARGET_DIR"
  touch src/lib.rs
  echo "$PWD" >"$owner"
}

need_build_tools() {
  need_rust
  need_trunk
  need_npm_packages
  retry cargo fetch --locked --quiet
  claim_build_cache
}

# Trunk would link the site's two wasm files one after the other. Before that, this crate keeps only one core busy for
# minutes, which leaves another for building wasm-bindgen.
build_site_wasm() {
  need_wasm_bindgen &
  local installing=$!
  cargo build --locked --profile web --target $wasm_target --features site --bins
  wait $installing
}

# An older clang-tidy cannot read the compiler's standard library, and each clang-format has a style of its own.
need_clang_tools() {
  local folder=clang-tools-$clang_major
  PATH=$cache/$folder/bin:$PATH
  clang-tidy --version 2>/dev/null | grep -q "version $clang_major" &&
    clang-format --version 2>/dev/null | grep -q "version $clang_major" && return
  say "Installing clang-format and clang-tidy $clang_major"
  from_conda $folder clang-tools=$clang_major clang-format=$clang_major && return
  python3 -m venv "$cache/$folder" &&
    retry "$cache/$folder/bin/pip" install --quiet "clang-format==$clang_major.*" "clang-tidy==$clang_major.*" ||
    fail "install clang-format and clang-tidy $clang_major, or micromamba."
  hash -r
}

has_chromium() { node scripts/lib/chromium.js >/dev/null 2>&1; }

need_test_tools() {
  local packages=()
  has dot || packages+=(graphviz)
  has python3 || packages+=(python3)
  if [ "$(uname)" = Linux ] && ! compgen -G '/usr/share/vulkan/icd.d/lvp_icd*' >/dev/null; then
    packages+=(mesa-vulkan-drivers libvulkan1)
  fi
  if [ ${#packages[@]} != 0 ]; then
    say "Installing ${packages[*]}"
    from_apt "${packages[@]}" || fail "install these with your package manager: ${packages[*]}"
  fi
  has_chromium && return
  say "Installing Chromium"
  from_apt chromium && has_chromium || npx playwright install chromium
}
