"""``python -m mayo.kat.testing.host [--prefix=PREFIX] FILE...``"""

import argparse
import os
import resource
import sys

from mayo.errors import InvalidValue
from mayo.kat.testing import protocol
from mayo.kat.testing.host.library import Library, Refused
from mayo.params import Params


def serve(paths: list[str], prefix: str | None) -> None:
    """Answer the requests on standard input, until it ends."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # What the library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1, errors="backslashreplace")
    os.dup2(2, 1)
    _, _, set_name = input().split()
    try:
        library = Library(paths, Params.named(set_name), prefix)
    except (InvalidValue, OSError) as error:
        print("error", error, file=answers)
        return
    print("ok", *library.abilities, file=answers)
    for request in sys.stdin:
        operation, *words = request.split()
        try:
            answer = getattr(library, operation.replace("-", "_"))(*protocol.values(words))
        except Refused as refusal:
            answer = str(refusal)
        for fault in dict.fromkeys(library.faults):
            print("fault", fault, file=answers)
        print(answer, file=answers)
        library.faults.clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--prefix")
    parser.add_argument("paths", nargs="+")
    serve(**vars(parser.parse_args()))
