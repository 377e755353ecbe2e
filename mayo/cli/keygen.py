"""``mayo keygen``: make a key pair, or convert one."""

import argparse

from mayo._support.files import check_writable
from mayo._support.notices import notice, warn
from mayo.cli.common import arguments, printing, streams
from mayo.errors import InvalidValue
from mayo.registry import named, scheme_of


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "keygen", help="make a key pair", description=f"The default set is {arguments.DEFAULT_SET}."
    )
    arguments.add_set_option(parser, any_scheme=True)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", default="mayo.key", help="the private key (mayo.key)")
    add("--public", metavar="FILE", help="the public key (the private key's name, and .pub)")
    add("--format", choices=["mayo", "pem", "der", "raw", "hex"], default="mayo")
    add("--seed-only", action="store_true", help="keep the public key out of a PEM or DER secret")
    add(
        "--layout",
        choices=["openssl", "bouncycastle"],
        default="openssl",
        help="the program that is to read a PEM or DER key (openssl)",
    )
    add("--from", dest="source", metavar="FILE", help="convert this private key: make no new one")
    arguments.add_backend_option(parser)
    arguments.add_force_option(parser)
    arguments.add_json_option(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from mayo import keyfiles
    from mayo.analysis.security.catalogue import standing

    public = f"{args.output}.pub" if args.public is None else args.public
    for path in (args.output, public):
        if path == "-":
            raise InvalidValue("keys are written to files: give a name in place of -")
        check_writable(path, force=args.force)
    streams.refuse_to_replace_input(public, args.source)
    if args.source is None:
        p = args.params or named(arguments.DEFAULT_SET)
        key = scheme_of(p).keys.PrivateKey.generate(p, backend=args.on)
    else:
        key = keyfiles.read_private_key(args.source, params=args.params, backend=args.on)
    p, security = key.params, standing(key.params)
    for warning in security.warnings:
        warn(warning)
    if security.remark:
        notice(security.remark)
    keyfiles.write_key(
        key,
        args.output,
        public_path=public,
        format=args.format,
        seed_only=args.seed_only,
        layout=args.layout,
        force=args.force,
    )
    if args.json:
        files = {"private_key_file": args.output, "public_key_file": public}
        printing.print_json("keygen", {"set": p.name, **files, "below_level": security.below_level})
    else:
        printing.remark(
            f"Wrote a {p.name} private key to {args.output}, and its public key to {public}."
        )
    return 0
