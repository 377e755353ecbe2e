import base64
import gzip
import io
import zipfile
from itertools import permutations
from pathlib import Path

import pytest
from commandline import run_mayo
from der_by_hand import algorithm, pem, pkcs8, spki, tlv
from hypothesis import given, settings
from hypothesis import strategies as st
from untidy import SAVED_AS, damaged

from mayo import InvalidValue, Params, PrivateKey, kat, keyfiles

RECORDS = Path(__file__).parents[2] / "kat" / "records"
P = Params.named("mayo1-r2")
RECORD = next(kat.read_records(RECORDS / "mayo1-r2.rsp"))
SEED, PUBLIC, SIGNATURE = RECORD.sk, RECORD.pk, RECORD.sm[: P.signature_bytes]
KEY = PrivateKey.from_bytes(P, SEED)

NAME = tlv(0x30, tlv(0x31, tlv(0x30, tlv(6, b"\x55\4\3"), tlv(12, b"example.test"))))
DATES = tlv(0x30, tlv(0x17, b"260101000000Z"), tlv(0x17, b"360101000000Z"))
CODE_SIGNING = tlv(6, bytes.fromhex("2b06010505070303"))
ATTRIBUTES = tlv(0xA0, tlv(0x30, tlv(6, b"\x55\x1d\x0f"), tlv(0x31, tlv(3, b"\7\x80"))))


def signed(*fields):
    return tlv(0x30, tlv(0x30, *fields), algorithm(), tlv(3, b"\0", SIGNATURE))


def certificate(key, version=b"\xa0\3\2\1\2"):
    return signed(version, tlv(2, b"\1"), algorithm(), NAME, DATES, NAME, key)


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def verify(folder, *options, key, signature=SIGNATURE, message=RECORD.msg):
    (folder / "key").write_bytes(key.encode() if isinstance(key, str) else key)
    (folder / "sig").write_bytes(signature)
    files = "--key", folder / "key", "--signature", folder / "sig"
    return run_mayo("verify", *files, *options, stdin=message)


@pytest.mark.parametrize("level", [1, 2, 3, 5])
@pytest.mark.parametrize(
    ("revision", "oid"),
    [("r1n", "2bce0f080{}01"), ("r3", "2bce0f080{}05"), ("r2", "2b0601040181b01a020a0{}")],
)
def test_each_identifier_gives_its_set(level, revision, oid):
    record, oid = next(kat.read_records(RECORDS / f"mayo{level}-{revision}.rsp")), oid.format(level)
    key = keyfiles.decode_private_key(pkcs8(record.sk + record.pk, oid=oid))
    assert (key.params.name, key.to_bytes()) == (f"mayo{level}-{revision}", record.sk)
    assert keyfiles.decode_public_key(spki(record.pk, oid=oid)) == key.public_key()
    if revision == "r3":
        assert keyfiles.encode_key(key, format="der") == pkcs8(record.sk + record.pk, oid=oid)


@pytest.mark.parametrize(
    "data",
    [
        pkcs8(SEED, tag=0x80),
        pkcs8(SEED, ATTRIBUTES),
        pkcs8(SEED, tlv(0x81, b"\0", PUBLIC), version=1),
        pkcs8(SEED + PUBLIC, ATTRIBUTES, tlv(0x81, b"\0", tlv(4, PUBLIC)), version=1),
        tlv(0x30, b"\2\1\0", algorithm(), tlv(4, SEED)),
        b"\x30\x80" + pkcs8(SEED)[2:] + b"\0\0",
        base64.b64encode(SEED),
        gzip.compress(pkcs8(SEED)),
        zipped(**{"key.hex": SEED.hex(), "__MACOSX/._key.hex": "x", "folder/": ""}),
    ],
    ids=range(9),
)
def test_each_layout_gives_the_private_key(data):
    assert keyfiles.decode_private_key(data, params=P) == KEY


def test_bouncy_castles_layout_is_written_on_request_and_read(tmp_path):
    options = "--set", P.name, "--format", "der", "--layout", "bouncycastle"
    (tmp_path / "seed").write_bytes(SEED)
    assert run_mayo("keygen", "--from", tmp_path / "seed", "-o", tmp_path / "k", *options)[0] == 0
    assert (tmp_path / "k").read_bytes() == pkcs8(SEED)
    assert (tmp_path / "k.pub").read_bytes() == spki(tlv(4, PUBLIC))
    assert keyfiles.read_public_key(tmp_path / "k.pub") == KEY.public_key()
    with pytest.raises(InvalidValue, match="pem or der"):
        keyfiles.encode_key(KEY, layout="bouncycastle")


@pytest.mark.parametrize(
    "key",
    [
        certificate(spki(PUBLIC)),
        certificate(spki(PUBLIC), version=b""),
        pem("CERTIFICATE", certificate(spki(PUBLIC))) + pem("CERTIFICATE", b"its issuer"),
        pem("CERTIFICATE REQUEST", signed(b"\2\1\0", NAME, spki(PUBLIC), b"\xa0\0")),
        signed(b"\2\1\0", NAME, spki(tlv(4, PUBLIC)), b"\xa0\0"),
        pem("TRUSTED CERTIFICATE", certificate(spki(PUBLIC)) + tlv(0x30, tlv(0x30, CODE_SIGNING))),
        pem("TRUSTED CERTIFICATE", certificate(spki(PUBLIC))),
        certificate(spki(PUBLIC)) + tlv(0x30, tlv(0xA0, CODE_SIGNING), tlv(12, b"an alias")),
    ],
    ids=range(8),
)
def test_a_certificate_gives_its_key_and_a_caution(key, tmp_path):
    result = verify(tmp_path, key=key)
    assert result.status == 0
    assert "no chain was checked" in result.err
    assert verify(tmp_path, key=key, message=b"another").status == 1


OTHER = PrivateKey.from_bytes(P, bytes(24))
BLOCKS = ("private key", "public key", "certificate", "request")


def blocks_of(key):
    public = spki(key.public_key().to_bytes())
    return {
        "private key": pem("PRIVATE KEY", pkcs8(key.to_bytes())),
        "public key": pem("PUBLIC KEY", public),
        "certificate": pem("CERTIFICATE", certificate(public)),
        "request": pem("CERTIFICATE REQUEST", signed(b"\2\1\0", NAME, public, b"\xa0\0")),
    }


@pytest.mark.parametrize(("first", "second"), list(permutations(BLOCKS, 2)))
def test_two_blocks_must_hold_the_same_key(first, second):
    agreeing = (blocks_of(KEY)[first] + blocks_of(KEY)[second]).encode()
    assert keyfiles.decode_public_key(agreeing) == KEY.public_key()
    differing = (blocks_of(KEY)[first] + blocks_of(OTHER)[second]).encode()
    for decode in keyfiles.decode_public_key, keyfiles.decode_private_key:
        with pytest.raises(InvalidValue, match=r"at line \d+ and .* hold different keys"):
            decode(differing)


def test_a_private_key_may_come_with_its_chain_in_either_order():
    private, own = blocks_of(KEY)["private key"], blocks_of(KEY)["certificate"]
    issuer = blocks_of(OTHER)["certificate"]
    root = pem("CERTIFICATE", certificate(spki(bytes(32), oid="2b6570")))
    for text in private + own + issuer + root, root + issuer + own + private:
        assert keyfiles.decode_private_key(text.encode()) == KEY
    for text, cause in [
        (private + issuer + root, "all 2 certificates hold different keys"),
        (private + root, "must have the same key.*OID 1.3.101.112"),
        (own + pem("EC PRIVATE KEY", bytes(32)), "different keys"),
    ]:
        with pytest.raises(InvalidValue, match=cause):
            keyfiles.decode_public_key(text.encode())


def test_one_seed_under_two_sets_is_two_keys():
    text = pem("PRIVATE KEY", pkcs8(SEED, oid="2bce0f080105")) + blocks_of(KEY)["public key"]
    with pytest.raises(InvalidValue, match="different keys"):
        keyfiles.decode_private_key(text.encode())


def test_a_key_that_cannot_be_compared_is_named(tmp_path):
    result = verify(
        tmp_path, key=blocks_of(KEY)["certificate"] + pem("ENCRYPTED PRIVATE KEY", SEED)
    )
    assert (result.status, "is encrypted, and was not compared" in result.err) == (0, True)


def test_a_borrowed_identifier_yields_to_a_set_that_fits():
    p = Params.named("custom-14-8-3-3-r2")
    key = PrivateKey.from_bytes(p, SEED)
    public = spki(key.public_key().to_bytes())
    assert keyfiles.decode_public_key(public, params=p) == key.public_key()
    assert keyfiles.decode_private_key(pkcs8(SEED, tag=0x80), params=p) == key
    with pytest.raises(InvalidValue, match="give that with --set"):
        keyfiles.decode_public_key(public)
    with pytest.raises(InvalidValue, match="is for mayo1-r2, not for mayo1-r3"):
        keyfiles.decode_private_key(pkcs8(SEED, tag=0x80), params=Params.named("mayo1-r3"))


@given(st.sampled_from([b"", b"\xff\xff", b"\x69\xbf\xff"]), st.randoms())
def test_base64_gives_the_signature_even_where_it_looks_like_a_comment(start, random):
    signature = start + kat.Drbg(random.randbytes(48))(P.signature_bytes - len(start))
    for text in base64.encodebytes(signature), base64.urlsafe_b64encode(signature).rstrip(b"="):
        assert keyfiles.decode_signature(text, P) == signature


@pytest.mark.parametrize("form", SAVED_AS)
def test_untidy_base64_gives_the_signature(form):
    text = base64.encodebytes(SIGNATURE).decode()
    assert keyfiles.decode_signature(SAVED_AS[form](text), P) == SIGNATURE


def test_a_signed_message_is_verified_only_on_request(tmp_path):
    key, option = spki(PUBLIC), "--signed-message"
    refused = verify(tmp_path, key=key, signature=RECORD.sm)
    assert refused.status == 1
    assert option in refused.err
    trailing = verify(tmp_path, key=key, signature=SIGNATURE + b"\0")
    assert (trailing.status, option in trailing.err) == (1, False)
    for sm, options, message, status in [
        (RECORD.sm, [], b"", 0),
        (f"sm = {RECORD.sm.hex()}".encode(), [], b"", 0),
        (RECORD.sm, ["-"], RECORD.msg, 0),
        (RECORD.sm, ["-"], RECORD.msg + b"!", 1),
        (RECORD.sm + b"!", [], b"", 1),
        (RECORD.sm[:100], [], b"", 1),
    ]:
        result = verify(tmp_path, option, *options, key=key, signature=sm, message=message)
        assert result.status == status


def test_a_signed_message_is_not_taken_for_hex():
    signed_message = bytes(range(128, 256)) * 4 + b"amount=1000"
    assert keyfiles.decode_signature(signed_message, P) == signed_message


PBES2 = algorithm("2a864886f70d01050d", tlv(0x30))
CONTENT = tlv(0x30, tlv(6, bytes.fromhex("2a864886f70d010701")), tlv(0xA0, tlv(4, SEED)))
COSE = b"\xa3\x01\x07\x03\x39\x01\x00\x20\x59" + len(PUBLIC).to_bytes(2) + PUBLIC
UNREAD = [
    ("encrypted", tlv(0x30, PBES2, tlv(4, bytes(48)))),
    ("encrypted", pem("ENCRYPTED PRIVATE KEY", SEED) + pem("CERTIFICATE", SEED)),
    ("PKCS#12", tlv(0x30, b"\2\1\3", CONTENT)),
    ("PKCS#7", CONTENT),
    ("not a PKCS#8 private key", tlv(0x30, b"\2\1\1", tlv(4, bytes(32)))),
    ("JWK", '{"kty": "AKP", "alg": "MAYO1", "pub": "AQ"}'),
    ("JWK", '{"keys": [\n{"kty": "AKP"}]}'),
    ("COSE key", COSE),
    ("COSE key", b"\x81" + COSE),
    ("COSE key", COSE.hex()),
    ("COSE key", b"\xa2\x21\x58\x18" + SEED + b"\x01\x07"),
    ("more bytes", certificate(spki(PUBLIC)) * 2),
    ("OpenSSH", "ssh-mayo2 AAAAB3Nz"),
    ("OPENSSH PRIVATE KEY", pem("OPENSSH PRIVATE KEY", SEED)),
    ("is a mayo1 PRIVATE KEY", pem("mayo1 PRIVATE KEY", SEED)),
    ("hybrid", pkcs8(SEED, oid="2bce0f080106")),
    ("hybrid", spki(PUBLIC, oid="2bce0f080302")),
    ("OID 1.3.101.112", certificate(spki(bytes(32), oid="2b6570"))),
    ("expanded", KEY.to_expanded_bytes()),
    ("expanded", KEY.public_key().to_expanded_bytes()),
    ("expanded", pkcs8(KEY.to_expanded_bytes())),
    ("layout that is not read", pkcs8(tlv(4, SEED) + tlv(4, SEED), tag=0x30)),
    ("does not match its seed", pkcs8(SEED, tlv(0x81, b"\0", PUBLIC[::-1]), version=1)),
    ("two public keys", pkcs8(SEED + PUBLIC, tlv(0x81, b"\0", PUBLIC[::-1]), version=1)),
    ("holds 2 files", zipped(a="", b="")),
    ("4,194,304 bytes", gzip.compress(bytes(2**23))),
]


@pytest.mark.parametrize(("cause", "data"), UNREAD, ids=[cause for cause, _ in UNREAD])
def test_a_well_formed_file_is_named_and_not_called_damaged(cause, data):
    with pytest.raises(InvalidValue) as refusal:
        keyfiles.decode_private_key(data.encode() if isinstance(data, str) else data, params=P)
    assert cause in str(refusal.value)
    assert "damaged" not in str(refusal.value)


@settings(max_examples=300)
@given(damaged(gzip.compress(pkcs8(SEED), mtime=0)) | damaged(zipped(key=pkcs8(SEED + PUBLIC))))
def test_a_damaged_archive_is_refused_or_gives_the_same_key(data):
    try:
        key = keyfiles.decode_private_key(data)
    except InvalidValue:
        return
    assert key == KEY


def test_compressed_answers_pass_even_through_a_pipe():
    answers = (RECORDS / "mayo1-r2.rsp").read_bytes()
    for data in gzip.compress(answers), zipped(**{"a.req": "", "a.RSP": answers}):
        assert run_mayo("kat", "check", "-", stdin=data) == run_mayo(
            "kat", "check", "-", stdin=answers
        )
        cut = run_mayo("kat", "check", "-", stdin=data[:-5])
        assert (cut.status, "compressed file is truncated" in cut.err) == (2, True)


def test_the_samples_of_other_programs(shared):
    folders = [x for x in (shared / "kat" / "foreign").iterdir() if (x / "msg").exists()]
    assert len(folders) == 11
    for folder in folders:
        if (expected := folder / "expected.hex").exists():
            result = run_mayo(
                "sign", "--key", folder / "throwaway.der", "--deterministic", folder / "msg"
            )
            assert result.out.strip() == expected.read_text().strip().lower()
        options = {
            "pq-mayo-own-set": ["--set", "custom-96-64-16-4-r2"],
            "signed-message": ["--signed-message"],
        }.get(folder.name, [])
        for key in [*folder.glob("*.pem"), *folder.glob("pub.[dr]*")]:
            files = "--key", key, "--signature", folder / "sig", folder / "msg"
            assert run_mayo("verify", *files, *options).status == 0, key
    with pytest.raises(InvalidValue, match="encrypted"):
        keyfiles.read_private_key(shared / "kat" / "foreign" / "encrypted-der" / "throwaway.der")
