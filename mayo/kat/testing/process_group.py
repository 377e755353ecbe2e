"""Running a program so that neither it nor its children outlive us."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen

# No handler of ours runs after SIGKILL, but our end of a pipe closes however we end.
_WATCHDOG = 'read group && { read nothing; kill -s KILL -- "-$group"; }'


@contextmanager
def process_group(arguments: Sequence[str], *, stderr: int) -> Iterator[Popen[bytes]]:
    """Start a program with pipes for its input and output, which the caller closes.

    Its whole process group is killed when the block ends, or when this process does. On Windows,
    only the program is killed, and only when the block ends.
    """
    if sys.platform == "win32":
        process = Popen(arguments, stdin=PIPE, stdout=PIPE, stderr=stderr)
        try:
            yield process
        finally:
            process.kill()
            process.wait()
        return
    with Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as watchdog:
        assert watchdog.stdin is not None
        process = Popen(arguments, stdin=PIPE, stdout=PIPE, stderr=stderr, start_new_session=True)
        try:
            watchdog.stdin.write(f"{process.pid}\n".encode())
            yield process
        finally:
            with suppress(OSError):  # the group is empty already
                os.killpg(process.pid, signal.SIGKILL)
            watchdog.kill()
            process.wait()
