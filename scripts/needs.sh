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
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  command -v cargo >/dev/null ||
    curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

need_node() {
  command -v npm >/dev/null || need_packages nodejs npm
}
