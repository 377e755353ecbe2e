"""``mayo kat``: write, check and trace known answers, and test an implementation."""

import argparse
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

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

    generate = actions.add_parser("generate", help="write a NIST response file, or edge vectors")
    generate.add_argument(
        "requests", metavar="FILE", nargs="?", help="a request file to answer (default: NIST's)"
    )
    arguments.add_set_option(generate, default=arguments.DEFAULT_SET, any_scheme=True)
    arguments.add_backend_option(generate, _BACKENDS)
    generate.add_argument("--records", type=_positive, metavar="N", help="only the first N")
    generate.add_argument(
        "--edge", action="store_true", help="write what the standard vectors miss, as JSON"
    )
    generate.add_argument(
        "--wycheproof", action="store_true", help="write the edge vectors in Wycheproof's layout"
    )
    _add_output_options(generate)
    generate.set_defaults(run=_generate)

    check = actions.add_parser("check", help="check a response file, or vectors")
    check.add_argument("file", metavar="FILE", help="the file, or - for standard input")
    arguments.add_set_option(check, any_scheme=True)
    arguments.add_backend_option(check, _BACKENDS)
    check.add_argument("--records", type=_positive, metavar="N", help="only the first N")
    arguments.add_json_option(check)
    check.set_defaults(run=_check)

    trace = actions.add_parser("trace", help="dump the intermediate values of one record")
    trace.add_argument(
        "file", metavar="FILE", nargs="?", help="a request or response file (default: NIST's)"
    )
    arguments.add_set_option(trace, any_scheme=True)
    trace.add_argument("--count", type=int, default=0, help="the record's count (default: 0)")
    for name in ("secret-key", "message", "randomizer"):
        trace.add_argument(f"--{name}", metavar="HEX", help="in place of the record's")
    for name in ("signature", "public-key"):
        trace.add_argument(f"--{name}", metavar="HEX", help="trace only a verification, with this")
    trace.add_argument("--compare", metavar="DUMP", help="find where your 'name = HEX' lines part")
    _add_output_options(trace)
    trace.set_defaults(run=_trace)

    test = actions.add_parser("test", help="test your own implementation")
    arguments.add_set_option(test, default=arguments.DEFAULT_SET)
    subject = test.add_mutually_exclusive_group(required=True)
    subject.add_argument("--library", metavar="FILE", help="with NIST's API, or liboqs")
    subject.add_argument(
        "--command", metavar='"PROGRAM ARGS"', dest="program", help="speaks the line protocol"
    )
    test.add_argument("--prefix", help="before crypto_sign in its names (default: worked out)")
    test.add_argument(
        "--records", type=_positive, default=100, metavar="N", help="of NIST's (default: 100)"
    )
    test.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="for one answer (default: 10 for a library, 60 for a command)",
    )
    arguments.add_json_option(test)
    test.set_defaults(run=_test)


def _opened(path: str | None) -> AbstractContextManager[IO[bytes] | None]:
    return nullcontext() if path is None else streams.open_input(path)


def _write(args: argparse.Namespace, pieces: Iterable[str]) -> int:
    streams.write_output(args.output, map(str.encode, pieces), force=args.force)
    return 0


def _generate(args: argparse.Namespace) -> int:
    from mayo import kat
    from mayo.kat.generating import first_requests, response_json

    streams.prepare_output(args.output, args.requests, force=args.force)
    if args.edge or args.wycheproof:
        if args.requests or args.records or args.on not in ("numba", "reference"):
            raise InvalidValue("--edge makes its own cases in software: give it only --set")
        vectors = kat.edge_vectors(args.params, wycheproof=args.wycheproof)
        return _write(args, [printing.json_text(vectors), "\n"])
    with _opened(args.requests) as file:
        requests = first_requests(file, args.records, progress=printing.show_progress())
        records = kat.generate(args.params, requests=requests, on=args.on)
        as_text = response_json if args.json else kat.response_text
        return _write(args, as_text(args.params, records))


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


def _traced(args: argparse.Namespace, dumped: dict[str, bytes]) -> dict[str, Any]:
    from mayo import kat
    from mayo.kat.detection import find_record
    from mayo.kat.engines import engine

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
        public_key = engine(p, "reference").keygen(inputs.secret_key)
    return kat.trace_verification(p, public_key, signature, inputs.message)


def _trace(args: argparse.Namespace) -> int:
    from mayo import kat
    from mayo.kat import comparing
    from mayo.kat.documents import trace_text

    streams.prepare_output(args.output, args.file, args.compare, force=args.force)
    if args.compare is None:
        traced = _traced(args, {})
        return _write(
            args, [f"{printing.json_text(traced)}\n" if args.json else trace_text(traced)]
        )
    with streams.open_input(args.compare) as file:
        dump = comparing.read_dump(file)
    args.params = args.params or next((named(x.digits) for x in dump if x.name == "set"), None)
    found = comparing.compare(_traced(args, comparing.inputs_in(dump, kat.Inputs._fields)), dump)
    _write(args, [printing.json_text(found.to_dict()) if args.json else found.to_text(), "\n"])
    return 0 if found else 1
