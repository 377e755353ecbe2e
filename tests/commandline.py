"""Runs the ``mayo`` command in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from mayo.cli import main


class Outcome(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.data)


def run_mayo(*arguments, stdin=b""):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    source = io.TextIOWrapper(io.BytesIO(stdin))
    with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", source):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as usage_error:
            status = usage_error.code
    out.flush()
    return Outcome(status, out.buffer.getvalue(), err.getvalue())
