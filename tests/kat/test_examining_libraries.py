import shutil
import subprocess
import sys

import mutants
import pytest
from commandline import run_mayo

from mayo import InvalidValue, Params, kat

# nk and v are odd, and one signature in 15 restarts.
TOY = Params.named("custom-25-20-4-5-r3")
ROUND_2 = Params.named("mayo1-r2")

# Each fault, a group that must find it, and words of that group's first finding.
CAUGHT = {
    # Kinds that were published for real implementations
    "trailing_bytes": ("invalid signatures", "signature with a trailing zero byte"),
    "empty_signature_accepted": ("invalid signatures", "empty signature"),
    "empty_secret_key": ("key lengths", "secret key empty"),
    "long_public_key": ("key lengths", "public key one byte long"),
    "salt_misaligned": ("its signatures, our verifier", "does not verify"),
    "stale_system": ("restarts", "does not verify, its salt matches"),
    "randomizer_ignored": ("known answers", "right for a zero randomizer"),
    "success_after_failed_sampling": ("restarts", "that of ctr = 0, and signing ends at ctr = 1"),
    "zero_vinegar": ("known answers", "gives the key away"),
    "signature_written_over_the_message": ("overlapping buffers", "m and sm are one buffer"),
    # The first call, and the ending
    "first_key_wrong": ("key pairs", "its first keygen: seed_pk matches, and P3 differs"),
    "first_signature_zero": (
        "its signatures, our verifier",
        "the signature is all zeros",
    ),
    "aborts_when_unloaded": ("start and ending", "its ending: crashed with signal 6"),
    # Buffers that overlap
    "signed_message_cleared_first": ("overlapping buffers", "does not end with the message"),
    "message_copied_forwards": ("overlapping buffers", "signing 261 bytes"),
    "message_read_after_its_move": ("overlapping buffers", "does not verify"),
    "opened_before_verifying": ("overlapping buffers", "refuses a valid signature"),
    "opened_message_copied_backwards": ("overlapping buffers", "does not give back the message"),
    # Key generation
    "seed_kept": ("key pairs", "made this secret key before"),
    "seed_of_16_bytes": ("known answers", "not the seed"),
    "upper_drops_the_lower_half": ("key pairs", "seed_pk matches, and P3 differs"),
    "public_key_overrun": ("key pairs", "wrote 1 byte past the end of the 116-byte buffer"),
    # Hashing
    "full_block_not_permuted": ("message lengths", "message of 136 bytes"),
    "padding_overwrites": ("message lengths", "message of 135 bytes"),
    "length_of_16_bits": ("message lengths", "message of 65,537 bytes"),
    "message_as_string": ("invalid signatures", "message with a trailing zero byte"),
    "empty_message_refused": ("message lengths", "empty message"),
    "lambda_without_iv": ("our signatures, its verifier", "refuses a valid signature"),
    "salt_not_hashed": ("known answers", "the randomizer itself"),
    # Signing
    "ctr_from_one": ("known answers", "that of ctr = 1, and signing ends at ctr = 0"),
    "ctr_stuck": ("restarts", "hung"),
    "no_restart": ("restarts", "sign failed: it returned 1"),
    "pivot_sought_in_two_rows": ("known answers", "verifies, its salt matches, and s differs"),
    "vinegar_rows_overlap": ("known answers", "and so does the vinegar"),
    "padding_nibble_set": ("known answers", "padding nibble"),
    "secret_key_wiped": ("restarts", "changed the secret key, which is an input"),
    "attached_signature_damaged": ("restarts", "give different signatures"),
    "signed_length_without_message": ("restarts", "does not end with the message"),
    # Verification
    "four_elements_compared": ("near misses", "near miss at t[4]"),
    "first_element_skipped": ("near misses", "near miss at t[0]"),
    "last_element_skipped": ("near misses", "near miss at t[19]"),
    "low_nibbles_compared": ("near misses", "near miss at t[1]"),
    "compared_as_strings": ("near misses", "near miss at t[1]"),
    "differences_cancel": ("near misses", "near miss at t[0] and t[1]"),
    "key_cached_by_its_seed": ("message lengths", "refuses a valid signature"),
    "length_unchecked": ("invalid signatures", "crashed with signal"),
    "opened_length_wraps": ("invalid signatures", "crashed with signal"),
    "open_ignores_verdict": ("near misses", "crypto_sign_open disagree"),
}
# These change nothing on the toy set, or only for an input that we have for official sets.
CAUGHT_ON_ROUND_2 = {
    "counter_of_one_byte": ("key pairs", "P3 differs"),
    "r_left_zero": ("known answers", "the vinegar matches and x does not"),
    "singular_but_solvable": ("restarts", "though the first system has a solution"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    done = {}

    def build(*options):
        if options not in done:
            done[options] = mutants.build(tmp_path_factory.mktemp("mutant"), *options)
        return done[options]

    return build


def statuses(found):
    return {group.name: group.status for group in found.groups}


def test_every_fault_of_the_source_is_listed():
    assert {*CAUGHT, *CAUGHT_ON_ROUND_2} == mutants.FAULTS


@pytest.mark.parametrize("fault", [*CAUGHT, *CAUGHT_ON_ROUND_2])
def test_a_mutant_is_caught_for_its_own_fault(fault, built, monkeypatch):
    monkeypatch.setenv("MAYO_FAULT", fault)
    p, records = (TOY, 5) if fault in CAUGHT else (ROUND_2, 1)
    name, words = (CAUGHT | CAUGHT_ON_ROUND_2)[fault]
    subject = {"command": [built(p, "program.c")]} if name == "key lengths" else {}
    timeout = 3 if words == "hung" else 60
    found = kat.examine(p, records=records, timeout=timeout, **subject or {"library": built(p)})
    assert not found
    assert words in str(next(x for x in found.groups if x.name == name).findings[0])
    if name in ("overlapping buffers", "start and ending"):
        assert [x.name for x in found.groups if x.findings] == [name]


@pytest.mark.parametrize("name", [TOY.name, "mayo1-r2", "mayo1-r3"])
def test_without_a_fault_it_passes(name, built):
    library = built(Params.named(name))
    run = run_mayo("kat", "test", "--set", name, "--library", library, "--records", 2, "--json")
    assert (run.status, run.json["passed"]) == (0, True)
    gaps = {x["name"]: x["status"] for x in run.json["groups"] if x["status"] != "passed"}
    partly = {"restarts": "partly tested"} if name == TOY.name else {}
    assert gaps == {"key lengths": "not tested", **partly}


def test_another_revision_is_named_as_the_cause(built):
    run = run_mayo("kat", "test", "--set", "mayo1-r3", "--library", built(ROUND_2))
    assert run.status == 1
    assert "it implements mayo1-r2 (round 2), not mayo1-r3 (round 3)" in run.out


def test_a_revision_with_the_same_keys_is_told_by_its_signatures(built):
    found = kat.examine(Params.named("custom-25-20-4-5-r2"), library=built(TOY), records=1)
    assert found.follows == TOY.name


def test_a_verifier_alone_is_tested_as_far_as_it_goes(built):
    found = kat.examine(TOY, library=built(TOY, "library.c", "-DVERIFY_ONLY"), records=2)
    assert found
    assert {name for name, status in statuses(found).items() if status == "passed"} == {
        "our signatures, its verifier",
        "invalid signatures",
        "near misses",
        "start and ending",
    }


def test_signed_messages_alone_cannot_have_their_length_tested(built):
    found = kat.examine(TOY, library=built(TOY, "library.c", "-DATTACHED_ONLY"), records=2)
    assert found
    assert statuses(found)["invalid signatures"] == "partly tested"


def test_with_its_own_randomness_no_answer_is_known_and_faults_still_show(built, monkeypatch):
    library = built(TOY, "library.c", "-DOWN_RANDOMNESS")
    found = kat.examine(TOY, library=library, records=2)
    assert found
    assert statuses(found)["known answers"] == statuses(found)["restarts"] == "not tested"
    monkeypatch.setenv("MAYO_FAULT", "zero_vinegar")
    assert "gives the key away" in kat.examine(TOY, library=library, records=2).to_text()
    monkeypatch.setenv("MAYO_FAULT", "attached_signature_damaged")
    first, *_ = kat.examine(TOY, library=library, records=1).findings
    assert (first.case, "does not verify" in first.problem) == ("its first sign", True)


def test_a_prefix_may_be_given_and_a_wrong_one_is_refused(built):
    assert kat.examine(TOY, library=built(TOY), prefix="my_mayo_", records=1)
    with pytest.raises(InvalidValue, match="exports no other_crypto_sign_keypair"):
        kat.examine(TOY, library=built(TOY), prefix="other_")


def test_a_file_that_is_no_library_is_an_error_and_not_a_finding(tmp_path):
    (tmp_path / "notes.so").write_text("not a library")
    for name in ("notes.so", "absent.so"):
        run = run_mayo("kat", "test", "--library", tmp_path / name)
        assert run.status == 2
        assert name in run.err


def archive(path, *members):
    subprocess.run(["ar", "rc", path, *members], check=True)
    return path


def compiled(path, source, *options):
    command = ["cc", "-c", "-xc", *options, "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def test_hidden_functions_are_named_as_such(built, tmp_path):
    library = built(TOY, "library.c", "-fvisibility=hidden")
    for options in [], ["--prefix", "my_mayo_"]:
        run = run_mayo("kat", "test", "--set", TOY.name, "--library", library, *options)
        assert run.status == 2
        assert "there and not exported: my_mayo_crypto_sign_keypair" in run.err
    subprocess.run(["strip", shutil.copy(library, tmp_path / "stripped.so")], check=True)
    with pytest.raises(InvalidValue, match=r"hidden and stripped.*-fvisibility=default"):
        kat.examine(TOY, library=tmp_path / "stripped.so")


@pytest.mark.skipif(sys.platform != "linux", reason="archives are linked on Linux only")
class TestStaticArchives:
    @pytest.fixture
    def code(self, built):
        return built(TOY, "library.c", "-c", "-fvisibility=hidden")

    def test_hidden_functions_are_linked_and_draw_our_randomness(self, code, tmp_path, monkeypatch):
        own = compiled(tmp_path / "random.o", "void randombytes(void *out, long length) {}")
        library = archive(tmp_path / "my lib.a", code, own)
        found = kat.examine(TOY, library=library, records=1)
        assert found
        assert (
            statuses(found)["known answers"] == statuses(found)["overlapping buffers"] == "passed"
        )
        monkeypatch.setenv("MAYO_FAULT", "last_element_skipped")
        assert statuses(kat.examine(TOY, library=code, records=1))["near misses"] == "failed"

    def test_the_archive_that_is_missing_is_named(self, code, tmp_path):
        source = "int my_mayo_crypto_sign_keypair(void *, void *);\n"
        source += "int thin_keypair(void *a, void *b) { return my_mayo_crypto_sign_keypair(a, b); }"
        api = archive(tmp_path / "api.a", compiled(tmp_path / "api.o", source))
        core = archive(tmp_path / "core.a", code)
        test = "kat", "test", "--set", TOY.name, "--records", 1, "--prefix", "thin", "--library"
        for given, words, missing in [
            (api, "need my_mayo_crypto_sign_keypair", "core.a"),
            (core, "in another static archive", "api.a"),
        ]:
            run = run_mayo(*test, given)
            assert run.status == 2
            assert words in run.err
            assert f"Look in {missing}" in run.err
        assert run_mayo(*test, core, api).status == 0

    def test_code_that_cannot_be_relocated_is_to_be_built_again(self, tmp_path):
        source = "extern char **environ; int crypto_sign_keypair(void) { return !environ; }"
        code = compiled(tmp_path / "fixed.o", source, "-fno-pic", "-fno-pie")
        with pytest.raises(InvalidValue, match="build them with -fPIC"):
            kat.examine(TOY, library=archive(tmp_path / "fixed.a", code))

    def test_without_a_linker_it_says_what_to_build(self, code, tmp_path, monkeypatch):
        library = archive(tmp_path / "lib.a", code)
        monkeypatch.setenv("PATH", str(tmp_path))
        with pytest.raises(InvalidValue, match=r"is a static archive.*-shared -fPIC"):
            kat.examine(TOY, library=library)
