"""All that a masked core unmasks follows from the public key, the message and the signature."""

from collections import Counter

import pytest
from small_targets import KEY, MASKED, SMALL, together

from mayo import hw, physical, reference
from mayo.errors import WrongResult
from mayo.hw import parts
from mayo.hw.mayo.program.sign import gather, pieces
from mayo.physical.experiment import first_request
from mayo.physical.opened import explain
from mayo.physical.targets.core import InstrumentedCore
from mayo.reference.encoding import encode_vec

pytestmark = together


def counted(name, count):
    return {name.format(number): 1 for number in range(count)}


def test_key_generation_opens_the_public_key_and_nothing_else():
    meanings = [opening.meaning for opening in physical.openings(MASKED, operation="keygen")]
    assert meanings == 2 * [
        *counted("word {} of the public seed", 2),
        *counted("entry {} of P3", 3),
    ]


def test_signing_opens_what_a_verifier_knows_and_whether_it_restarts():
    found = physical.openings(MASKED, seed=1)  # one of its keys has a restart
    twice = (  # since the engine runs twice
        counted("word {} of the salt", 3)
        | counted("word {} of the target", 5)
        | counted("word {} of the public seed", 2)
        | counted("s_{}[0:6]", 3)
        | counted("s_{}[6:10]", 3)
        | counted("s_{}[10:12]", 3)
        | {"that A has full rank": 1}
    )
    for restarts in (0, 1):
        meanings = Counter(opening.meaning for opening in found if opening.restarts == restarts)
        each_run = Counter(twice | {"that A lacks full rank": restarts})
        assert meanings == Counter(counted("word {} of the digest", 4)) + each_run + each_run


@pytest.fixture(scope="module")
def runs():
    first = first_request(SMALL, "keygen", KEY)
    requests = [first, first._replace(secret_key=bytes(24))]
    return requests, InstrumentedCore(MASKED).log(requests)


def test_a_wrong_bit_another_public_value_or_a_missing_one_is_not_explained(runs):
    requests, (first, second) = runs
    *_, earlier, last = second.opened
    width, value = second.opened[last]
    for opened in (
        second.opened | {last: (width, value ^ 1)},
        second.opened | {last: second.opened[earlier]},
        {event: value for event, value in second.opened.items() if event != last},
    ):
        found = explain(SMALL, requests, [first, second._replace(opened=opened)])
        assert [(each.cycle, each.place) for each in found if each.meaning is None] == [last]


def test_an_output_that_is_wrong_explains_nothing(runs):
    requests, logs = runs
    for operation, length in [("keygen", SMALL.public_key_bytes), ("sign", SMALL.signature_bytes)]:
        request, log = requests[0]._replace(operation=operation), logs[0]
        with pytest.raises(WrongResult, match="may hold a secret"):
            explain(SMALL, [request], [log._replace(output=bytes(length))])


def test_a_quiet_t_test_fails_if_an_opening_has_no_meaning(monkeypatch):
    monkeypatch.setattr("mayo.physical.opened._words", lambda name, data: {})
    result = physical.leakage(MASKED, traces=50, operation="keygen")
    assert result.max_t < result.threshold
    assert (result.verdict, "keccak.opener.opened unmasks" in result.reason) == ("fail", True)


class OpeningO(parts.Writer):
    @staticmethod
    def keygen(asm):
        p, columns = asm.config.params, asm.region(1, asm.config.params.o)[0]
        asm.act(parts.Action.JOIN)
        for rows in pieces(asm)[0]:
            gather(asm, parts.ScalarMap(p).O, rows, columns)
            for a in asm.loop(p.o):
                asm.act(parts.Action.OPEN, broadcast=columns.at(a))
        parts.Writer.keygen(asm)


@pytest.mark.full
def test_a_user_s_program_that_opens_O_fails_although_its_traces_are_quiet():
    core = hw.Accelerator(SMALL, preset="compact", protection="masked", operations="keygen")
    result = physical.leakage(core.with_parts(program=OpeningO), traces=100, operation="keygen")
    assert result.max_t < result.threshold
    assert result.leaks
    O = reference.expand_sk(SMALL, KEY).O
    columns = [O[rows, a] for rows in (slice(6), slice(6, 10)) for a in range(SMALL.o)]
    assert [opening.value for opening in result.unexplained] == 2 * [
        int.from_bytes(encode_vec(column), "little") for column in columns
    ]
