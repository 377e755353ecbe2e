"""``mayo verify``: check the signature of a file or of standard input."""

import argparse

from mayo.cli.common import arguments, printing, streams
from mayo.errors import InvalidSignature
from mayo.registry import AnyPublicKey


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser("verify", help="verify a file's signature")
    add = parser.add_argument
    add("message", metavar="MESSAGE_FILE", nargs="?", help="default: standard input")
    add("--key", metavar="FILE", required=True, help="the public key, or the private key")
    add("--signature", metavar="SIGNATURE", required=True, help="a file: raw, hex or base64")
    add(
        "--signed-message",
        action="store_true",
        help="the message follows the signature, as in NIST's sm; a MESSAGE_FILE must equal it",
    )
    arguments.add_set_option(parser, any_scheme=True)
    arguments.add_backend_option(parser)
    arguments.add_json_option(parser)
    parser.set_defaults(run=_run)


def _verify_signed_message(key: AnyPublicKey, signed: bytes, args: argparse.Namespace) -> None:
    length = key.params.signature_bytes
    key.verify(signed[:length], signed[length:])
    if args.message is not None:
        with streams.open_message(args.message, args.key, args.signature) as message:
            if message.read(len(signed) - length + 1) != signed[length:]:
                raise InvalidSignature("the signed message is not the one in the message file")


def _verify_detached(key: AnyPublicKey, signature: bytes, args: argparse.Namespace) -> None:
    length = key.params.signature_bytes
    head, tail = signature[:length], signature[length:]
    if tail and key.verify_batch([head], [tail], threads=1)[0]:
        raise InvalidSignature(
            f"a {key.params.name} signature must be {length} bytes long, not {len(signature)}. "
            "This is a signed message, a signature and then its message: verify it with "
            "--signed-message"
        )
    path = "-" if args.message is None else args.message
    with streams.open_message(path, args.key, args.signature) as message:
        key.verify(signature, message)


def _run(args: argparse.Namespace) -> int:
    from mayo import keyfiles

    key = keyfiles.read_public_key(args.key, params=args.params, backend=args.on)
    signature = keyfiles.read_signature(args.signature, key.params)
    reason = None
    try:
        (_verify_signed_message if args.signed_message else _verify_detached)(key, signature, args)
    except InvalidSignature as error:
        if not args.json:
            raise
        reason = str(error)
    if args.json:
        printing.print_json(
            "verify", {"set": key.params.name, "valid": not reason, "reason": reason}
        )
    else:
        printing.remark(f"The {key.params.name} signature is valid.")
    return 1 if reason else 0
