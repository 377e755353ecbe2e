"""One flip gets a forgery past a plain core, and none gets one past a hardened verifier."""

import pytest
from small_targets import FIRMWARE, PLAIN, together

import mayo
from mayo import hw, physical

pytestmark = together
TOY = mayo.Params(n=8, m=6, o=2, k=3, revision="r3")
HARDENED = hw.Accelerator(
    TOY, aes="iterative", operations="verify", pinned_key=True, protection="hardened"
)


def test_one_flip_of_a_plain_core_s_verdict_accepts_a_forgery():
    faults = physical.every_flip(PLAIN, operation="verify", places="engine.verdict.outcome")
    assert len(set(faults)) == 8 * PLAIN.predict("verify")
    result = physical.campaign(PLAIN, faults, operation="verify", jobs=1)
    accepted = [each for each in result.injections if each.outcome == "accepts a forgery"]
    assert {(each.fault.bit, each.output[0]) for each in accepted} == {(0, hw.Status.OK)}
    assert (result.verdict, "had the forgery accepted" in result.reason) == ("fail", True)


@pytest.mark.full
@pytest.mark.parametrize("forgery", ["unrelated", "zeros", "wrong key"])
def test_no_flip_of_a_hardened_verifier_s_control_accepts_a_forgery(forgery):
    faults = physical.every_flip(HARDENED, operation="verify")
    places = {fault.place for fault in faults}
    assert {"engine.verdict.equal", "engine.intake.key_matches", "output.o__tdata"} < places
    result = physical.campaign(HARDENED, faults, operation="verify", forgery=forgery)
    assert result.counts["accepts a forgery"] == 0
    assert result.passed


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (PLAIN, {"operation": "verify", "forgery": "wrong key"}, "without pinned_key"),
        (PLAIN, {"operation": "verify", "forgery": "clever"}, "unrelated, zeros"),
        (PLAIN, {"forgery": "zeros"}, "is for operation='verify'"),
        (PLAIN, {"operation": "verify", "slot": True}, "tested in signing"),
        (PLAIN, {"slot": True}, "no key slots"),
        (HARDENED, {}, "no operation"),
        (FIRMWARE, {"operation": "verify"}, "only the signing"),
    ],
)
def test_an_impossible_campaign_is_refused(target, options, message):
    with pytest.raises(mayo.InvalidValue, match=message):
        physical.campaign(target, [physical.Fault("skip", 0)], **options)


def test_an_exhaustive_campaign_needs_a_core_of_one_set():
    several = hw.Accelerator([TOY, PLAIN.params])
    for target, message in [
        (FIRMWARE, "needs a core"),
        (several, "one set"),
        (several.for_set(TOY), "one set"),
    ]:
        with pytest.raises(mayo.InvalidValue, match=message):
            physical.exhaustive_campaign(target)


def test_more_flips_than_a_campaign_takes_are_refused():
    with pytest.raises(mayo.InvalidValue, match="choose fewer places"):
        physical.every_flip(PLAIN, places="*")
