# with_tool PACKAGE COMMAND...: npm fetches the package manager if the image lacks it.
with_tool() {
  package=$1
  shift
  if command -v "$1" >/dev/null; then "$@"; else npx --yes --package "$package" -- "$@"; fi
}
