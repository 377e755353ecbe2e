"""``mayo system``: a public key's equations, for a computer algebra system."""

import argparse
from contextlib import nullcontext
from typing import cast

from mayo.analysis.security.systems import LANGUAGES, MOST_TERMS
from mayo.cli.common import arguments, streams
from mayo.errors import InvalidValue
from mayo.registry import require_feature


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "system",
        help="export a key's equations for Sage and others",
        description=f"A system of over {MOST_TERMS:,} terms is refused: that of a real set needs "
        "--unwhipped.",
    )
    add = parser.add_argument
    add("language", type=str.lower, choices=list(LANGUAGES))
    add("--key", metavar="FILE", required=True, help="the public key, or the private key")
    arguments.add_set_option(parser)
    add("--unwhipped", action="store_true", help="P(x) = 0, in place of a forger's P*(s) = t")
    add("--message", metavar="FILE", help="what t is the hash of (default: an empty message)")
    add("--salt", metavar="HEX", type=bytes.fromhex, help="default: all zero")
    add("-o", "--output", metavar="FILE", help="default: standard output")
    arguments.add_force_option(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from mayo import PublicKey, analysis, keyfiles

    if args.unwhipped and (args.message is not None or args.salt is not None):
        raise InvalidValue("the unwhipped system depends on no --message or --salt")
    streams.prepare_output(args.output, args.key, args.message, force=args.force)
    key = keyfiles.read_public_key(args.key, params=args.params, backend="reference")
    require_feature(key.params, "estimate", "mayo system")
    no_message = nullcontext(b"")
    opened = no_message if args.message is None else streams.open_message(args.message, args.key)
    with opened as message:
        system = analysis.public_system(
            cast(PublicKey, key), whipped=not args.unwhipped, message=message, salt=args.salt
        )
    pieces = map(str.encode, system.script(args.language))
    streams.write_output(args.output, pieces, force=args.force)
    return 0
