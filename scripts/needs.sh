# shellcheck shell=bash
# Installs what the scripts beside it need, when it is missing.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo --preserve-env env "PATH=$PATH" "$@"; fi
}

need_packages() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "With no apt here, install your system's equivalents of: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  as_root apt-get update -qq
  DEBIAN_FRONTEND=noninteractive as_root apt-get install -qq --no-install-recommends "${missing[@]}"
}

# What builds Sablon, and what it needs to serve.
need_basics() {
  need_packages build-essential ca-certificates curl debian-archive-keyring e2fsprogs mmdebstrap \
    nftables runc
  need_rust
  need_node
}

need_rust() {
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  command -v cargo >/dev/null ||
    curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

# Compiling it takes minutes, so it comes ready made where micromamba can get it.
need_cargo_deny() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/sablon/cargo-deny
  PATH=$PATH:$home/bin
  command -v cargo-deny >/dev/null && return
  command -v micromamba >/dev/null &&
    micromamba create -qy -p "$home" --override-channels -c conda-forge cargo-deny && return
  cargo install --locked cargo-deny
}

has_node() {
  command -v npm >/dev/null && node -e 'process.exit(process.features.require_module ? 0 : 1)'
}

# The Studio is built with Node 20.19, 22.12 or later. Where the system's is older, as on Debian 12
# and Ubuntu 24.04, a private copy is kept in the user's cache.
need_node() {
  local release=https://nodejs.org/dist/v24.16.0 tarball home=${XDG_CACHE_HOME:-$HOME/.cache}/sablon/node
  PATH=$home/bin:$PATH
  has_node && return
  tarball=node-${release##*/}-linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz
  mkdir -p "$home"
  (
    cd "$home" || exit
    curl --proto '=https' -sSf --remote-name-all "$release/$tarball" "$release/SHASUMS256.txt"
    sha256sum --quiet --check --ignore-missing SHASUMS256.txt
    tar -xzf "$tarball" --strip-components=1 --no-same-owner
    rm "$tarball"
  )
  hash -r
}
