"""``mayo kat``: write, check and trace known answers, and test an implementation."""

import argparse
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import IO

from mayo._support.formats import Document
from mayo._support.text import parse_hex
from mayo.cli.common import arguments, printing, streams
from mayo.errors import InvalidValue
from mayo.registry import named

_BACKENDS = ("reference", "numba", "cuda", "rtl", "armv7m")


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a positive whole number, not {text!r}")
    return int(text)


def _add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    arguments.add_force_option(parser)
    arguments.add_json_option(parser)


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser("kat", help="known answers, and tests of your own MAYO")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, summary, add_options, run in [
        ("generate", "write a NIST response file, or edge vectors", _generate_options, _generate),
        ("check", "check a response file, or vectors", _check_options, _check),
        ("trace", "dump the intermediate values of one record", _trace_options, _trace),
        ("test", "test your own implementation", _test_options, _test),
    ]:
        action = actions.add_parser(name, help=summary)
        add_options(action)
        action.set_defaults(run=run)


def _generate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("requests", metavar="FILE", nargs="?", help="a request file to answer (default: NIST's)")
    arguments.add_set_option(parser, default=arguments.DEFAULT_SET, any_scheme=True)
    arguments.add_backend_option(parser, _BACKENDS)
    add("--records", type=_positive, metavar="N", help="only the first N")
    add("--edge", action="store_true", help="write what the standard vectors miss, as JSON")
    add(
        "--wycheproof",
        nargs="?",
        const="verify",
        choices=["verify", "sign"],
        help="write the edge vectors as Wycheproof's tests of verifying (the default) or signing",
    )
    _add_output_options(parser)


def _check_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file, or - for standard input")
    arguments.add_set_option(parser, any_scheme=True)
    arguments.add_backend_option(parser, _BACKENDS)
    parser.add_argument("--records", type=_positive, metavar="N", help="only the first N")
    arguments.add_json_option(parser)


def _trace_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", help="a request or response file (default: NIST's)")
    arguments.add_set_option(parser, any_scheme=True)
    add("--count", type=int, default=0, help="the record's count (default: 0)")
    for name in ("secret-key", "message", "randomizer"):
        add(f"--{name}", metavar="HEX", help="in place of the record's")
    for name in ("signature", "public-key"):
        add(f"--{name}", metavar="HEX", help="trace only a verification, with this")
    add("--compare", metavar="DUMP", help="find the first of your printed values that differs")
    _add_output_options(parser)


def _test_options(parser: argparse.ArgumentParser) -> None:
    arguments.add_set_option(parser, default=arguments.DEFAULT_SET)
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument(
        "--library",
        metavar="FILE",
        nargs="+",
        action="extend",
        help="a shared library, or static archives to link: with NIST's API, or liboqs",
    )
    subject.add_argument(
        "--command", metavar='"PROGRAM ARGS"', dest="program", help="speaks the line protocol"
    )
    add = parser.add_argument
    add("--prefix", help="before crypto_sign in its names (default: worked out)")
    add("--records", type=_positive, default=100, metavar="N", help="of NIST's (default: 100)")
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="for one answer (default: 10 for a library, 60 for a command)",
    )
    arguments.add_json_option(parser)


def _opened(path: str | None) -> AbstractContextManager[IO[bytes] | None]:
    return nullcontext() if path is None else streams.open_input(path)


def _write(args: argparse.Namespace, pieces: Iterable[str], *, secret: bool) -> None:
    streams.write_output(args.output, map(str.encode, pieces), force=args.force, secret=secret)


def _generate(args: argparse.Namespace) -> int:
    from mayo import kat
    from mayo.kat.generating import first_requests, response_json

    streams.prepare_output(args.output, args.requests, force=args.force)
    if args.edge or args.wycheproof:
        if args.requests or args.records or args.on not in ("numba", "reference"):
            raise InvalidValue("--edge makes its own cases in software: give it only --set")
        vectors = kat.edge_vectors(args.params, wycheproof=args.wycheproof or False)
        _write(args, [printing.json_text(vectors), "\n"], secret=False)
        return 0
    with _opened(args.requests) as file:
        requests = first_requests(file, args.records, progress=printing.show_progress())
        records = kat.generate(args.params, requests=requests, on=args.on)
        as_text = response_json if args.json else kat.response_text
        # NIST's seeds are public, but those of a user's own file need not be.
        _write(args, as_text(args.params, records), secret=file is not None)
    return 0


def _check(args: argparse.Namespace) -> int:
    from mayo import kat

    with streams.open_input(args.file) as file:
        report = kat.check(
            file,
            params=args.params,
            on=args.on,
            records=args.records,
            progress=printing.show_progress(),
        )
    if args.json:
        print(printing.json_text(report.to_dict()))
    else:
        printing.remark(report.to_text(limit=args.records))
    return 0 if report.passed else 1


def _test(args: argparse.Namespace) -> int:
    from mayo import kat

    found = kat.examine(
        args.params,
        library=args.library,
        command=args.program,
        prefix=args.prefix,
        records=args.records,
        timeout=args.timeout,
        progress=printing.show_progress(),
    )
    if args.json:
        print(printing.json_text(found.to_dict()))
    else:
        printing.remark(found.to_text())
    return 0 if found else 1


def _traced(args: argparse.Namespace, dumped: dict[str, bytes]) -> Document:
    """Return the trace of a record's inputs, with a dump's over those, and the options' on top."""
    from mayo import kat
    from mayo.kat.detection import find_record
    from mayo.kat.implementations import implementation

    given = dumped | {
        name: parse_hex(text, f"--{name.replace('_', '-')}")
        for name in (*kat.Inputs._fields, "signature", "public_key")
        if (text := getattr(args, name)) is not None
    }
    public_key, signature = given.pop("public_key", None), given.pop("signature", None)
    if args.file is None:
        p = args.params or named(arguments.DEFAULT_SET)
        inputs = kat.standard_inputs(p, args.count)
    else:
        with streams.open_input(args.file) as file:
            p, record = find_record(file, args.count, args.params)
        inputs = record.inputs(p)
    inputs = inputs._replace(**given)
    if signature is None:
        if public_key is not None:
            raise InvalidValue("--public-key goes with --signature")
        return kat.trace(p, *inputs)
    if public_key is None:
        public_key = implementation(p, "reference").keygen(inputs.secret_key).output
    return kat.trace_verification(p, public_key, signature, inputs.message)


def _trace(args: argparse.Namespace) -> int:
    from mayo.kat.traces import trace_text

    streams.prepare_output(args.output, args.file, args.compare, force=args.force)
    if args.compare is not None:
        return _compare(args)
    traced = _traced(args, {})
    text = f"{printing.json_text(traced)}\n" if args.json else trace_text(traced)
    _write(args, [text], secret=True)
    return 0


def _compare(args: argparse.Namespace) -> int:
    from mayo.kat import Inputs
    from mayo.kat.comparing import compare
    from mayo.kat.dumps import read_dump

    with streams.open_input(args.compare) as file:
        dump = read_dump(file)
    if args.params is None and dump.set_name is not None:
        args.params = named(dump.set_name)
    found = compare(_traced(args, dump.inputs(Inputs._fields)), dump)
    text = printing.json_text(found.to_dict()) if args.json else found.to_text()
    _write(args, [text, "\n"], secret=True)  # a difference quotes an element, perhaps of O
    if found.differences:
        return 1
    return 2 if found.unread else 0
