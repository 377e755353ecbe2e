"""What the host gives a protected core, and what it makes of its answers."""

from unittest import mock

import pytest
from small_targets import KEY, MASKED, PLAIN, SMALL, ZEROS, together

from mayo import InvalidValue, hw, reference
from mayo.hw.host.device import Device
from mayo.hw.host.side_ports import fresh_entropy
from mayo.hw.verilog.design import Exchange

SEAL = bytes.fromhex("c35aa53c")
PUBLIC_KEY, SIGNATURE = bytes(SMALL.public_key_bytes), bytes(SMALL.signature_bytes)


def answering(protection, packet):
    """Return a device whose core sends this packet, whatever it is asked."""
    core = hw.Accelerator(SMALL, key_slots=2, protection=protection)
    session = mock.Mock(**{"exchange.return_value": Exchange(packet, {0: 1}, 0)})
    return Device(core.blueprint, session)


@pytest.mark.parametrize("protection", ["hardened", "masked", "masks-off"])
def test_a_key_or_signature_needs_its_whole_length_and_no_seal(protection):
    for call, result in [
        (lambda device: device.keygen(KEY), PUBLIC_KEY),
        (lambda device: device.generate_key(1, KEY), PUBLIC_KEY),
        (lambda device: device.sign(KEY, b"", ZEROS), SIGNATURE),
        (lambda device: device.sign_digest(1, bytes(32), ZEROS), SIGNATURE),
    ]:
        assert call(answering(protection, bytes(8) + result)).output == result
        for length in (0, 8, len(result) - 1):
            with pytest.raises(hw.FaultDetected, match="cut its response short"):
                call(answering(protection, bytes(8) + result[:length]))


@pytest.mark.parametrize("protection", ["hardened", "masked"])
def test_a_valid_signature_needs_the_seal(protection):
    assert answering(protection, bytes(4) + SEAL).verify(PUBLIC_KEY, SIGNATURE, b"").output
    with pytest.raises(hw.FaultDetected, match="lacks its seal"):
        answering(protection, bytes(8)).verify(PUBLIC_KEY, SIGNATURE, b"")


def test_the_system_s_generator_is_asked_again_for_a_word_that_would_not_count():
    drawn = [b"\0\0\0\0", b"aaaa", b"aaaa", b"bbbb"]
    with mock.patch("os.urandom", side_effect=drawn):
        assert fresh_entropy(2) == b"aaaabbbb"


def test_entropy_is_for_a_masked_core_and_comes_in_whole_words():
    with pytest.raises(InvalidValue, match="no port for entropy"):
        Device(PLAIN.blueprint, mock.Mock()).supply_entropy()
    with pytest.raises(InvalidValue, match="words of 4 bytes"):
        Device(MASKED.blueprint, mock.Mock()).supply_entropy(bytes(33))


@together
def test_a_session_is_seeded_unless_told_otherwise():
    public_key = reference.compact_key_gen(SMALL, KEY)[0]
    assert MASKED.keygen(KEY).output == public_key
    with MASKED.for_set(SMALL).session() as device:
        assert device.keygen(KEY).output == public_key
    with MASKED.session(seeded=False) as device:
        assert not device.verify(public_key, SIGNATURE, b"").output  # which has no secret
        for entropy in (b"", bytes(64), b"same" * 16, bytes(range(24))):  # 7 words count
            device.supply_entropy(entropy)
            with pytest.raises(InvalidValue, match="supply_entropy"):
                device.keygen(KEY)
        device.supply_entropy(b"last")
        assert device.keygen(KEY).output == public_key
