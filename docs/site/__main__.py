"""Build the site, and on request serve it. A warning, such as a broken link, is an error."""

import argparse
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sphinx.cmd.build import build_main

from . import pages

DEFAULT_FOLDER = pages.ROOT / "site"
DEFAULT_PORT = 8000
_LAST_PORT = 65535


def build(folder: Path) -> bool:
    """Build the site into a folder, and return whether that gave no warning."""
    with tempfile.TemporaryDirectory() as scratch:
        sources, built = Path(scratch, "sources"), Path(scratch, "built")
        pages.write_sources(sources)
        arguments = [sources, built, "--conf-dir", Path(__file__).parent, "--quiet"]
        arguments += ["--doctree-dir", Path(scratch, "doctrees"), "--fail-on-warning"]
        if build_main(list(map(str, arguments))):
            return False
        if folder == DEFAULT_FOLDER:  # ours alone, so the pages of an earlier build can go
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(built, folder, dirs_exist_ok=True)
    return True


def serve(folder: Path, port: int) -> None:
    """Serve a folder to this computer alone, until the user interrupts."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", port), handler) as server, suppress(KeyboardInterrupt):
        print(f"Serving it at http://127.0.0.1:{server.server_port}/ until Ctrl-C", flush=True)
        server.serve_forever()


def main() -> int:
    parser = argparse.ArgumentParser("scripts/docs", description=__doc__)
    add = parser.add_argument
    add("--site-dir", type=Path, default=DEFAULT_FOLDER, metavar="FOLDER", help="default: site")
    add("--serve", action="store_true", help="then serve it to this computer")
    add("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s; 0 is any free one")
    args = parser.parse_args()
    if not 0 <= args.port <= _LAST_PORT:
        parser.error(f"the port must be from 0 to {_LAST_PORT}")
    folder = args.site_dir.resolve()
    try:
        if not build(folder):
            return 1
        print(f"Built {(folder / 'index.html').as_uri()}", flush=True)
        if args.serve:
            serve(folder, args.port)
    except OSError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
