# The version that made an environment, or the image's own.
python_for() {
  command -v "python$1" || command -v python3
}

with_uv() {
  if command -v uv >/dev/null; then uv "$@"; return; fi
  uv_home=${XDG_CACHE_HOME:-$HOME/.cache}/sablon/uv
  [ -x "$uv_home/bin/uv" ] || python3 -m pip install --quiet --target "$uv_home" uv || return
  "$uv_home/bin/uv" "$@"
}

pip_install() { "./$venv/bin/python" -m pip install "$@"; }
uv_install() { with_uv pip install --python "./$venv/bin/python" "$@"; }

# fill INSTALLER PACKAGE...: puts exactly these packages in $venv.
fill() {
  installer=$1
  shift
  if [ $# -eq 0 ] || "$installer" --no-deps "$@"; then return; fi
  # The project's own files may name another index, and one package must not cost all the others.
  if [ -f uv.lock ]; then
    (export UV_PROJECT_ENVIRONMENT="$PWD/$venv" && with_uv sync --frozen --inexact)
  elif [ -f requirements.txt ]; then
    "$installer" -r requirements.txt
  fi
  missing=0
  for package; do "$installer" --no-deps "$package" || missing=1; done
  return "$missing"
}

with_conda() {
  for conda in micromamba mamba conda; do
    if command -v "$conda" >/dev/null; then "$conda" "$@"; return; fi
  done
  echo 'This environment needs micromamba, mamba or conda: install one in the setup command.' >&2
  return 1
}
