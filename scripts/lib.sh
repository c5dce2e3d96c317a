# What the scripts beside this file share. Source it.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/rowcall
UV_VERSION=0.14.0

say() { echo "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null; }
is_root() { [ "$(id -u)" = 0 ]; }

apt_install() {
    local as_root=(env)
    is_root || as_root=(sudo env)
    have "${as_root[0]}" || die "As root, run: apt-get install $*"
    say "Installing $* with apt."
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "$@" >&2
}

# Sets PYTHON.
find_python() {
    for PYTHON in python3 python3.{14,13,12,11} python; do
        "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    die "rowcall needs Python 3.11 or later: get it from https://www.python.org/downloads/."
}

# Sets PYTHON and UV: the installed uv if it knows dependency groups, or else a private one.
find_uv() {
    find_python
    UV=uv
    [[ $(uv pip install --help 2>/dev/null) == *--group* ]] && return
    UV=$CACHE/uv-$UV_VERSION/bin/uv
    [ -x "$UV" ] && return
    # Debian and Ubuntu ship Python without its installer.
    "$PYTHON" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
    say "Installing uv in $CACHE."
    "$PYTHON" -m venv --clear "$CACHE/uv-$UV_VERSION"
    "$CACHE/uv-$UV_VERSION/bin/pip" install --quiet --disable-pip-version-check "uv==$UV_VERSION"
}

# Installs rowcall in .venv at the pinned versions, with any further arguments for uv.
# Until those or the pins change, a second run needs no network.
set_up_venv() {
    local stamp
    stamp=$ROOT/.venv/installed-$({ cat "$ROOT"/{pyproject.toml,constraints.txt}; echo "$ROOT $*"; } | cksum | cut -d' ' -f1)
    [ -e "$stamp" ] && [ -x "$ROOT/.venv/bin/python" ] && return
    find_uv
    say "Installing rowcall in $ROOT/.venv."
    [ -x "$ROOT/.venv/bin/python" ] || "$UV" venv --quiet --allow-existing --python "$(command -v "$PYTHON")" "$ROOT/.venv"
    rm -f "$ROOT"/.venv/installed-*
    (cd "$ROOT" && "$UV" pip install --quiet --compile-bytecode --python .venv -c constraints.txt -e . "$@")
    touch "$stamp"
}

free_port() {
    find_python
    "$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}
