"""Digests in the place of messages, a pinned public key, the side port and locked slots."""

import hashlib

import pytest

from mayo import InvalidValue, Params, hw, reference
from mayo.hw import Status

TOY = Params(n=9, m=6, o=2, k=3, revision="r3")  # its public key ends within a beat
WHOLE_BEATS = Params(n=20, m=16, o=4, k=4, revision="r2", level=3)
MESSAGE = b"an image"


def key_pair(p, byte):
    secret_key = bytes([byte]) * p.secret_key_bytes
    return secret_key, reference.compact_key_gen(p, secret_key)[0]


def signed(p, secret_key):
    expanded = reference.expand_sk(p, secret_key)
    return reference.trace_sign(p, expanded, MESSAGE, bytes(p.salt_bytes)).signature


def full(*values):
    return pytest.param(values, marks=pytest.mark.full)


@pytest.fixture(
    scope="module",
    params=[
        (TOY, {"aes": "iterative"}),
        full(WHOLE_BEATS, {"preset": "compact", "width": 5}),
        full(TOY, {"preset": "compact", "protection": "masked"}),
        full(TOY, {"aes": "iterative", "protection": "hardened"}),
    ],
    ids=str,
)
def core(request):
    p, options = request.param
    return hw.Accelerator(p, key_slots=3, side_port=True, pinned_key=True, **options)


def test_a_digest_gives_the_message_s_signature_and_verdict_in_the_predicted_cycles(core):
    p = core.params
    (secret_key, public_key), randomizer = key_pair(p, 1), bytes(p.salt_bytes)
    digest, signature = hashlib.shake_256(MESSAGE).digest(p.digest_bytes), signed(p, secret_key)
    with core.session() as device:
        device.pin(hw.key_hash(public_key))
        device.load_key(1, secret_key)
        for key in (secret_key, 1):
            run = device.sign_digest(key, digest, randomizer)
            due = core.predict("sign_digest", restarts=run.restarts, from_slot=key == 1)
            assert (run.output, run.phases) == (signature, due.phases)
        run = device.verify_digest(public_key, signature, digest)
        assert (run.output, run.phases) == (True, core.predict("verify_digest").phases)
        assert not device.verify_digest(public_key, signature, bytes(len(digest))).output
        with pytest.raises(InvalidValue, match="digest"):
            device.sign_digest(1, digest[:-1], randomizer)
    assert core.sign_digest(secret_key, digest, randomizer).output == signature
    assert core.verify_digest(public_key, signature, digest).output


def test_only_the_pinned_key_verifies(core):
    p = core.params
    (ours, pinned), (theirs, other) = key_pair(p, 1), key_pair(p, 2)
    due = hashlib.shake_256(pinned).digest(32)
    assert hw.key_hash(pinned) == due
    with core.session() as device:

        def status(public_key, signature):
            return device.exchange(core.packets.verify(public_key, signature, MESSAGE)).status

        good = signed(p, ours)
        assert status(pinned, good) is Status.WRONG_KEY  # the port is still zero
        for bit in (0, 63, 64, 191, 255):
            device.pin((int.from_bytes(due, "little") ^ 1 << bit).to_bytes(32, "little"))
            assert status(pinned, good) is Status.WRONG_KEY
        device.pin(due)
        assert status(other, signed(p, theirs)) is Status.WRONG_KEY
        assert status(pinned[:-1] + bytes([pinned[-1] ^ 1]), good) is Status.WRONG_KEY
        assert status(pinned, signed(p, theirs)) is Status.INVALID_SIGNATURE
        assert not device.verify(other, signed(p, theirs), MESSAGE).output
        run = device.verify(pinned, good, MESSAGE)
        assert run.output
        assert run.phases == core.predict("verify", message_bytes=len(MESSAGE)).phases


def test_the_padding_behind_a_pinned_key_is_not_hashed(core):
    p = core.params
    secret_key, public_key = key_pair(p, 1)
    packet = core.packets.verify(public_key, signed(p, secret_key), MESSAGE)
    padding = -p.public_key_bytes % 8
    packet = packet[: -len(MESSAGE) - padding] + b"\xff" * padding + MESSAGE
    with core.session() as device:
        device.pin(hw.key_hash(public_key))
        assert device.exchange(packet).status is Status.OK


def test_a_locked_slot_keeps_its_key_and_leaves_the_core_usable(core):
    p, packets = core.params, core.packets
    first, second, third = (key_pair(p, byte)[0] for byte in (1, 2, 3))
    with core.session() as device:

        def signs_with(slot, secret_key):
            run = device.sign(slot, MESSAGE, bytes(p.salt_bytes))
            return run.output == signed(p, secret_key)

        assert device.exchange(packets.lock(0)).status is Status.EMPTY_SLOT
        device.side_load(2, first, lock=True)
        device.side_load(0, third)
        device.side_load(0, second)
        assert device.exchange(packets.lock(0) + b"!").status is Status.LONG_PACKET
        device.load_key(0, second)  # so a refused request has locked nothing
        assert device.lock(0).phases == core.predict("lock").phases
        for slot in (0, 2):
            changes = packets.load_key(slot, third), packets.generate_key(slot, third)
            for packet in (*changes, packets.zeroise(slot)):
                assert device.exchange(packet).status is Status.LOCKED_SLOT
            with pytest.raises(InvalidValue, match="locked"):
                device.side_load(slot, third)
        with pytest.raises(InvalidValue, match="locked"):
            device.zeroise(2)
        device.load_key(1, third)
        assert all(map(signs_with, (0, 1, 2), (second, third, first)))


@pytest.mark.full
def test_amaranth_s_simulator_drives_the_side_ports_too():
    options = {"key_slots": 1, "side_port": True, "pinned_key": True, "simulator": "amaranth"}
    secret_key, public_key = key_pair(TOY, 1)
    with hw.Accelerator(TOY, aes="iterative", **options).session() as device:
        device.side_load(0, secret_key, lock=True)
        device.pin(hw.key_hash(public_key))
        signature = device.sign(0, MESSAGE, bytes(TOY.salt_bytes)).output
        assert signature == signed(TOY, secret_key)
        assert device.verify(public_key, signature, MESSAGE).output


@pytest.mark.parametrize(
    ("options", "lacking"),
    [({"side_port": True}, "key_slots"), ({"pinned_key": True, "operations": "sign"}, "verifying")],
)
def test_a_port_without_a_use_is_refused(options, lacking):
    with pytest.raises(InvalidValue, match=lacking):
        hw.Accelerator(TOY, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "compact", "width": 2, "pinned_key": True},
        pytest.param({"aes": "iterative"}, marks=pytest.mark.full),
    ],
    ids=str,
)
def test_a_hardened_verifier_seals_only_what_it_accepts(options):
    core = hw.Accelerator(TOY, operations="verify", protection="hardened", **options)
    (ours, pinned), (theirs, other) = key_pair(TOY, 1), key_pair(TOY, 2)
    good, seal = signed(TOY, ours), bytes.fromhex("c35aa53c")
    run = core.verify(pinned, good, MESSAGE)
    assert (run.output, run.phases) == (True, core.predict("verify", message_bytes=8).phases)
    with core._simulation.session() as session:
        if "pinned_key" in options:
            session.set_port("key_hash", int.from_bytes(hw.key_hash(pinned), "little"))

        def header(*operands):
            return session.exchange(core.packets.verify(*operands), expected=0, limit=10**5).packet

        assert header(pinned, good, MESSAGE) == bytes([0, 3, 0, 0]) + seal
        refused = [(pinned, good, b"another"), (pinned, bytes(len(good)), MESSAGE)]
        if "pinned_key" in options:
            refused.append((other, signed(TOY, theirs), MESSAGE))
        for operands in refused:
            answer = header(*operands)
            assert answer[0] == (Status.WRONG_KEY if operands[0] == other else 1)
            assert (int.from_bytes(answer[4:]) ^ int.from_bytes(seal)).bit_count() >= 4
