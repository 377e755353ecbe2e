# Sourced by the other scripts. `prepare EXTRAS` makes .venv in the checkout and installs into it.
# Every package gets the version in scripts/lock.txt, so a new release elsewhere breaks nothing here.
cd "$(dirname "$0")/.." || exit

find_python() {
    for python in ${PYTHON:+"$PYTHON"} python3 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            return
        fi
    done
    echo "mayo-toolkit needs Python 3.11 or later; set PYTHON to one" >&2
    exit 2
}

install_locked() {
    .venv/bin/python -m pip install --quiet --disable-pip-version-check \
        --constraint scripts/lock.txt "$@" >&2
}

prepare() {
    # The stamp spares later runs the install, until the requirements change or the checkout moves.
    stamp=".venv/installed-$1"
    state="$(pwd) $(cat pyproject.toml scripts/lock.txt | cksum)"
    if [ "$(cat "$stamp" 2>/dev/null)" = "$state" ] && [ -x .venv/bin/python ]; then
        return
    fi
    if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
        find_python
        echo "Making .venv with $python" >&2
        # Debian's Python has no ensurepip until python3-venv is installed, which needs root.
        "$python" -m venv .venv >/dev/null 2>&1 || {
            "$python" -m venv --without-pip .venv &&
                "$python" -m pip --python .venv/bin/python install --quiet pip
        } || {
            echo "$python cannot make a virtual environment: install its venv or pip package" >&2
            exit 2
        }
    fi
    echo "Installing mayo-toolkit and its $1 extra into .venv" >&2
    # pip would build the toolkit with the newest hatchling, whatever the lock says.
    install_locked hatchling editables
    install_locked --no-build-isolation --editable ".[$1]"
    echo "$state" >"$stamp"
}
