failed=0

# step FOLDER COMMANDS: a failure is reported, and stops nothing.
step() {
  printf 'Installing in %s\n' "$1"
  (cd "$1" && eval "$2") || { failed=1; printf 'The install failed in %s\n' "$1" >&2; }
}
