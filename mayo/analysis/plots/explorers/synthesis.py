"""A button that synthesises a core in the background, with its progress."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from html import escape
from threading import Thread

from mayo import hw
from mayo._support.extras import require

_INTERRUPTED = 130  # a shell's status for a program that SIGINT has ended
# A kernel ignores SIGINT between cells, and its children would too. This one must not, so that
# interrupting the kernel ends it and Yosys.
_PROGRAM = f"""
import logging, pickle, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    logging.getLogger("mayo").setLevel("ERROR")
    print(pickle.load(sys.stdin.buffer).synthesize().luts)
except KeyboardInterrupt:
    sys.exit({_INTERRUPTED})
"""
_TICK_SECONDS = 1
_START, _STOP = "Synthesise", "Stop"


class SynthesisButton:
    """Synthesises one core at a time in a child process, so that the kernel stays free.

    ``widget`` has the button and a line of status. A click takes the core that ``present()``
    returns. When its synthesis succeeds, another thread calls ``done(core, luts)``.
    """

    def __init__(
        self, present: Callable[[], hw.Accelerator], done: Callable[[hw.Accelerator, int], None]
    ) -> None:
        widgets = require("notebooks", "ipywidgets")
        self._present, self._done = present, done
        self._child: subprocess.Popen[bytes] | None = None
        self._needed = True
        self._button = widgets.Button(description=_START, tooltip="Count the LUTs, in minutes")
        self._button.on_click(lambda _: self._stop() if self._child else self._start())
        self._status = widgets.HTML()
        self.widget = widgets.HBox([self._button, self._status])

    def offer(self, needed: bool) -> None:
        """Say whether the present core's LUTs are still unknown. If not, the button is off."""
        self._needed = needed
        self._button.description = _STOP if self._child else _START
        self._button.disabled = not (needed or self._child)

    def _start(self) -> None:
        core, pipe = self._present(), subprocess.PIPE
        self._child = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM], stdin=pipe, stdout=pipe, stderr=pipe
        )
        self.offer(self._needed)
        Thread(target=self._watch, args=(core, self._child), daemon=True).start()

    def _stop(self) -> None:
        if child := self._child:
            child.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)

    def _watch(self, core: hw.Accelerator, child: subprocess.Popen[bytes]) -> None:
        output, errors = self._wait(child, pickle.dumps(core))
        self._child = None
        self.offer(self._needed)
        if child.returncode == 0:
            self._status.value = f"The last synthesis gave {int(output):,} LUTs."
            self._done(core, int(output))
        elif child.returncode in (_INTERRUPTED, -signal.SIGINT):
            self._status.value = "The synthesis was stopped."
        else:
            cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
            self._status.value = escape(f"The synthesis failed. {cause}")

    def _wait(self, child: subprocess.Popen[bytes], request: bytes | None) -> tuple[bytes, bytes]:
        """Send the request, and show the time that passes. Return the child's output and errors."""
        started = time.monotonic()
        while True:
            self._status.value = (
                "<progress></progress> Synthesising the core that was shown when you clicked: "
                f"{time.monotonic() - started:.0f} s so far. It takes a few minutes."
            )
            try:
                return child.communicate(request, timeout=_TICK_SECONDS)
            except subprocess.TimeoutExpired:
                request = None  # it can be given only once
