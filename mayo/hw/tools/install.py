"""Install conda packages into a folder: ``python -m mayo.hw.tools.install PREFIX CHANNEL SPEC...``

It is a process of its own because a notebook's event loop is already running.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, channel: str, specs: list[str]) -> None:
    """Solve ``specs`` and install the packages. All tools share one folder of downloads."""
    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        [channel],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
    except Exception as error:
        print(error or type(error).__name__, flush=True)
        status = 1
    # rattler's threads can outlive the interpreter and crash it on the way out.
    os._exit(status)
