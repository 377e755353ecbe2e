"""Test vectors in Project Wycheproof's layout, after its two schemas for ML-DSA."""

from collections.abc import Iterator
from itertools import groupby

from mayo import __version__, keyfiles
from mayo._support.formats import Document
from mayo.errors import InvalidValue
from mayo.kat.entries import HexEntries, entry, hex_entry
from mayo.kat.vectors import Case, edge_cases
from mayo.keyfiles.identifiers import is_written_in_der
from mayo.registry import AnyParams, scheme_of

KINDS = ("verify", "sign")
"""A schema admits only one type of group, so each of these is a file of its own."""

_SOURCE = {"name": "mayo-toolkit", "version": __version__}
_VERDICTS = {"valid": True, "invalid": False, "acceptable": None}
_NOTES = {
    "ValidSignature": ("BASIC", "The signature is valid."),
    "Randomized": ("BASIC", "Signing takes rnd as its randomizer. With no rnd, it takes zeros."),
    "Restart": ("EDGE_CASE", "The first linear system is singular, so signing starts again."),
    "NearMiss": ("AUTH_BYPASS", "The signature misses its target in one or two elements only."),
    "Modified": ("MODIFIED_SIGNATURE", "The signature, the message or the key was changed."),
}


def _test(number: int, case: Case, **signing: str) -> Document:
    return {
        "tcId": number,
        "comment": case.name,
        "msg": case.message.hex(),
        **signing,
        "sig": case.signature.hex(),
        "result": "valid" if case.valid else "invalid",
        "flags": [case.flag, "Randomized"] if "rnd" in signing else [case.flag],
    }


def _der(p: AnyParams, public_key: bytes) -> bytes:
    """Return a key's SubjectPublicKeyInfo, or nothing if its set has no identifier."""
    if not is_written_in_der(p):
        return b""
    return keyfiles.encode_key(scheme_of(p).keys.PublicKey.from_bytes(p, public_key), format="der")


def _verify_groups(p: AnyParams, edge: Document) -> Iterator[Document]:
    for public_key, cases in groupby(edge_cases(edge), lambda case: case.public_key):
        yield {
            "type": "MlDsaVerify",
            "source": dict(_SOURCE),
            "publicKey": public_key.hex(),
            "publicKeyDer": _der(p, public_key).hex(),
            "tests": [_test(case.number, case) for case in cases],
        }


def _sign_groups(p: AnyParams, edge: Document) -> Iterator[Document]:
    groups: dict[bytes, Document] = {}
    signed = [case for case in edge_cases(edge) if case.secret_key]
    for number, case in enumerate(signed, 1):
        assert case.secret_key is not None
        assert case.randomizer is not None
        signing = {"mu": edge["cases"][case.number - 1].get("digest", "")}
        if any(case.randomizer):
            signing["rnd"] = case.randomizer.hex()
        group = {
            "type": "MlDsaSign",
            "source": dict(_SOURCE),
            "privateSeed": case.secret_key[: p.seed_bytes].hex(),
            "publicKey": case.public_key.hex(),
            "tests": [],
        }
        groups.setdefault(case.secret_key, group)["tests"].append(_test(number, case, **signing))
    yield from groups.values()


def from_edge_vectors(p: AnyParams, edge: Document, kind: str) -> Document:
    """Return the edge vectors as a file of one of the ``KINDS``."""
    if kind == "verify":
        schema, groups = "mldsa_verify_schema.json", list(_verify_groups(p, edge))
        field_note = "publicKeyDer is empty if the set has no object identifier."
    else:
        schema, groups = "mldsa_sign_seed_schema.json", list(_sign_groups(p, edge))
        field_note = "mu is the message's digest, and is empty if the scheme signs no digest."
    tests = [test for group in groups for test in group["tests"]]
    flags = {flag for test in tests for flag in test["flags"]}
    return {
        "algorithm": p.name,
        "schema": schema,
        "numberOfTests": len(tests),
        "header": [
            f"Tests of {scheme_of(p).title}, in the layout of those for ML-DSA, with no context.",
            field_note,
            *(f"Omitted: {omission}." for omission in edge["omitted"]),
        ],
        "notes": {
            flag: {"bugType": bug_type, "description": description}
            for flag, (bug_type, description) in _NOTES.items()
            if flag in flags
        },
        "testGroups": groups,
    }


def _case(test: Document, group: Document, shared: HexEntries) -> Case:
    where = f"case {entry(test, 'tcId', int, 'a test')}"
    if (result := entry(test, "result", str, where).lower()) not in _VERDICTS:
        raise InvalidValue(f"the result of {where} must be {' or '.join(_VERDICTS)}")
    if test.get("ctx"):
        raise InvalidValue(f"{where} has a context (ctx), and these schemes take none")
    case = Case(
        test["tcId"],
        str(test.get("comment", "")),
        _VERDICTS[result],
        shared.own_or_shared(test, "publicKey", where),
        shared.own_or_shared(test, "msg", where),
        shared.own_or_shared(test, "sig", where),
    )
    if "privateSeed" not in group and "rnd" not in test:
        return case
    if case.valid is False:
        raise InvalidValue(f"{where} expects signing to fail, and such tests are not read")
    # Our first files had the secret key under privateKey, and rnd in each test that signs.
    name = "privateKey" if "privateKey" in group and "privateSeed" not in group else "privateSeed"
    secret_key = shared.own_or_shared({}, name, f"the group of {where}")
    randomizer = hex_entry(test, "rnd", where) if "rnd" in test else bytes(len(secret_key))
    return case._replace(secret_key=secret_key, randomizer=randomizer)


def read_cases(document: Document) -> list[Case]:
    """Return the cases of a file of either kind."""
    cases = []
    for group in entry(document, "testGroups", list, "the file"):
        shared = HexEntries(group)
        cases += [
            _case(test, group, shared) for test in entry(group, "tests", list, "a test group")
        ]
    if document.get("numberOfTests", len(cases)) != len(cases):
        raise InvalidValue(f"the file has {len(cases)} tests, and numberOfTests says otherwise")
    return cases
