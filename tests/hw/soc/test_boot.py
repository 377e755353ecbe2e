"""The exported driver on a real RISC-V CPU."""

import hashlib
import random
from pathlib import Path
from unittest import mock

import pytest
from commandline import run_mayo

from mayo import InvalidValue, Params, hw, meds, reference
from mayo.hw import soc
from mayo.hw.soc.boot import compiling
from mayo.hw.soc.boot.machine import Machine, source
from mayo.hw.soc.package import driver_files

TOY = Params(n=15, m=6, o=2, k=3, revision="r3")
SIGNER = hw.Accelerator(TOY, aes="iterative", key_slots=2)
PRELUDE = r"""
#include "mayo_core.h"
#include "mayo_core_registers.h"
#include "system.h"

static const mayo_core_device core = {CORE_BASE, 0, 0};
static uint8_t bytes[24], pk[MAYO_CORE_PUBLIC_KEY_BYTES], signature[MAYO_CORE_SIGNATURE_BYTES];

static void show(int status, const uint8_t *result, size_t length)
{
    char digits[3];
    digits[0] = (char)(status < 0 ? 'a' - 1 - status : '0' + status);
    digits[1] = ' ';
    digits[2] = 0;
    print(digits);
    for (size_t i = 0; i < length; i++) {
        digits[0] = "0123456789abcdef"[result[i] >> 4];
        digits[1] = "0123456789abcdef"[result[i] & 15];
        print(digits);
    }
    print("\n");
}
"""
EVERY_FUNCTION = r"""
static const mayo_core_device hasty = {CORE_BASE, 1, 0}, absent = {0x100, 0, 0};

ENTRY void start(void)
{
    for (uint8_t i = 0; i < 24; i++)
        bytes[i] = i;
    show(mayo_core_keygen(&core, pk, bytes), pk, sizeof pk);
    for (size_t n = 0; n < 9; n++)
        show(mayo_core_sign(&core, signature, bytes, bytes, bytes, n), signature, sizeof signature);
    show(mayo_core_verify(&core, pk, signature, bytes, 8), 0, 0);
    show(mayo_core_verify(&core, pk, signature, bytes, 7), 0, 0);
    show(mayo_core_sign_with_slot(&core, 1, signature, bytes, bytes, 1), 0, 0);
    show(mayo_core_load_key(&core, 2, bytes), 0, 0);
    show(mayo_core_generate_key(&core, 1, pk, bytes), pk, sizeof pk);
    show(mayo_core_sign_with_slot(&core, 1, signature, bytes, bytes, 1),
         signature, sizeof signature);
    show(mayo_core_zeroise(&core, 1), 0, 0);
    show(mayo_core_sign_with_slot(&core, 1, signature, bytes, bytes, 1), 0, 0);
    show(mayo_core_reset(&absent), 0, 0);
    show(mayo_core_verify(&hasty, pk, signature, bytes, 1), 0, 0);
    show(mayo_core_verify(&core, pk, signature, bytes, 2), 0, 0);
    show(mayo_core_reset(&core), 0, 0);
    show(mayo_core_verify(&core, pk, signature, bytes, 1), 0, 0);
    *(volatile uint32_t *)(CORE_BASE + MAYO_CORE_ID) = 1;
    show(mayo_core_verify(&core, pk, signature, bytes, 1), 0, 0);
    halt();
}
"""
IN_PIECES = r"""
static uint8_t message[700] __attribute__((aligned(4)));

/* Sign message[first:end] in pieces that grow by `step`. Bit i of `fetched` is for piece i. */
static void sign_in_pieces(size_t first, size_t end, size_t step, uint32_t fetched)
{
    mayo_core_request request;
    mayo_core_sign_with_slot_init(&request, &core, 1, bytes, end - first);
    for (size_t length = 0; first < end; first += length, fetched >>= 1) {
        length = length + step < end - first ? length + step : end - first;
        if (fetched & 1)
            mayo_core_fetch(&request, message + first, length, (uintptr_t)(message + first));
        else
            mayo_core_update(&request, message + first, length);
    }
    show(mayo_core_sign_with_slot_final(&request, signature), signature, sizeof signature);
}

static void verify_fetched(size_t stated, size_t length, uint32_t address)
{
    mayo_core_request request;
    mayo_core_verify_init(&request, &core, pk, signature, stated);
    mayo_core_fetch(&request, message, length, address);
    show(mayo_core_verify_final(&request), 0, 0);
}

ENTRY void start(void)
{
    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (uint8_t)(i ^ i >> 3);
    mayo_core_generate_key(&core, 1, pk, bytes);
    for (size_t first = 0; first < 4; first++) {
        sign_in_pieces(first, 700 - 2 * first, 700, 0);
        sign_in_pieces(first, 700 - 2 * first, 700, 1);
        sign_in_pieces(first, 700 - 2 * first, 1 + 2 * first, 0x6B5AD6B5);
    }
    sign_in_pieces(0, 400, 400, 1);
    verify_fetched(400, 400, (17 << 20) - 200); /* half of it is past the memory's end */
    verify_fetched(400, 404, (uintptr_t)message);
    verify_fetched(400, 401, (uintptr_t)message);
    verify_fetched(400, 396, (uintptr_t)message);
    verify_fetched(400, 400, (uintptr_t)message);
    sign_in_pieces(0, 400, 400, 0);

    mayo_core_request request;
    mayo_core_sign_with_slot_init(&request, &core, 1, bytes, 0);
    show(mayo_core_verify_final(&request), 0, 0);
    show(mayo_core_verify_final(&request), 0, 0);
    halt();
}
"""
DIGESTS_AND_LOCKS = r"""
static const uint8_t digest[] = {DIGEST};

ENTRY void start(void)
{
    mayo_core_request request;
    mayo_core_generate_key(&core, 1, pk, bytes);
    show(mayo_core_sign_digest(&core, signature, bytes, bytes, digest),
         signature, sizeof signature);
    show(mayo_core_verify_digest(&core, pk, signature, digest), 0, 0);
    show(mayo_core_lock(&core, 0), 0, 0);
    show(mayo_core_lock(&core, 1), 0, 0);

    /* Resets with no request, with half of one, within a fetch, and with a response unread. */
    mayo_core_reset(&core);
    mayo_core_verify_init(&request, &core, pk, signature, 0);
    mayo_core_reset(&core);
    mayo_core_verify_init(&request, &core, pk, signature, 1 << 22);
    *(volatile uint32_t *)(CORE_BASE + MAYO_CORE_ADDRESS) = 0;
    *(volatile uint32_t *)(CORE_BASE + MAYO_CORE_FETCH) = 1 << 20;
    mayo_core_reset(&core);
    mayo_core_sign_init(&request, &core, bytes, bytes, 0);
    *(volatile uint32_t *)(CORE_BASE + MAYO_CORE_TAIL) = 0;
    show(mayo_core_reset(&core), 0, 0);

    show(mayo_core_load_key(&core, 1, pk) == MAYO_CORE_LOCKED_SLOT, 0, 0);
    show(mayo_core_sign_digest_with_slot(&core, 1, signature, bytes, digest),
         signature, sizeof signature);
    halt();
}
"""


def printed_by(program, bus="wishbone"):
    machine = Machine(SIGNER, bus)
    halt = machine.run({0: machine.compile({"main.c": PRELUDE + program}, 0)})
    return [line.strip() for line in halt.console.splitlines()]


@pytest.mark.xdist_group("system")
def test_every_function_of_the_driver_gives_the_reference_s_bytes_or_the_right_code():
    seed = bytes(range(24))
    pk, esk = reference.compact_key_gen(TOY, seed)[0].hex(), reference.expand_sk(TOY, seed)
    signed = [reference.trace_sign(TOY, esk, seed[:n], seed).signature.hex() for n in range(9)]
    assert printed_by(EVERY_FUNCTION) == [
        *(f"0 {x}" for x in (pk, *signed)),
        *("0", "1", "7", "3", f"0 {pk}", f"0 {signed[1]}", "0", "7"),
        # The wrong device, a time-out, whose late answer passes for no other, and a bad access.
        *("a", "b", "c", "0", "0", "c"),
    ]


@pytest.mark.xdist_group("system")
@pytest.mark.parametrize("bus", ["wishbone", pytest.param("axil", marks=pytest.mark.full)])
def test_a_message_in_any_pieces_is_signed_alike_and_a_failed_fetch_harms_no_key(bus):
    seed, message = bytes(24), bytes((i ^ i >> 3) % 256 for i in range(700))
    esk = reference.expand_sk(TOY, seed)

    def signed(first, end):
        return f"0 {reference.trace_sign(TOY, esk, message[first:end], seed).signature.hex()}"

    assert printed_by(IN_PIECES, bus) == [
        *(line for first in range(4) for line in [signed(first, 700 - 2 * first)] * 3),
        signed(0, 400),
        *("d", "e", "5", "4", "0"),  # a bus error, an overrun, a long and a short packet, success
        signed(0, 400),
        *("c", "c"),  # another command's final, and a final with no init
    ]


@pytest.mark.xdist_group("system")
def test_the_driver_takes_digests_and_its_reset_does_not_undo_a_lock():
    seed, digest = bytes(24), hashlib.shake_256(b"m").digest(TOY.digest_bytes)
    signature = reference.trace_sign(TOY, reference.expand_sk(TOY, seed), b"m", seed).signature
    program = DIGESTS_AND_LOCKS.replace("{DIGEST}", "{" + ",".join(map(str, digest)) + "}")
    signed = f"0 {signature.hex()}"
    assert printed_by(program) == [signed, "0", "7", "0", "0", "1", signed]


@pytest.mark.full
def test_the_fuses_pin_the_key_of_a_hardened_verifier():
    core = hw.Accelerator(TOY, operations="verify", protection="hardened", pinned_key=True)
    assert [boot.booted for boot in soc.secure_boot(core)] == [True, False]


@pytest.mark.xdist_group("system")
def test_the_master_keeps_a_keccak_of_a_round_a_cycle_fed():
    short, long = (
        soc.secure_boot(SIGNER, bus="wishbone", image=bytes(length)) for length in (9, 9 + 2**15)
    )
    assert [boot.booted for boot in (*short, *long)] == [True, False, True, False]
    assert long[0].console == "rom: the signature is valid\n"
    assert 2 < (long[0].verdict_cycles - short[0].verdict_cycles) / 2**12 < 3  # for each beat


@pytest.mark.xdist_group("system")
def test_the_cpu_boots_the_signed_image_and_refuses_the_changed_one():
    good, bad = soc.secure_boot(SIGNER, bus="wishbone")
    assert good.console == "rom: the signature is valid\nimage: running version 1\n"
    assert bad.console == "rom: the signature is invalid\nrom: refusing to boot\n"
    assert (good.booted, bad.booted) == (True, False)


def test_one_command_verifies_256_kib_over_axi_in_400_000_cycles(tmp_path):
    (tmp_path / "image").write_bytes(random.Random(1).randbytes(2**18))
    report = run_mayo("hw", "boot", "--image", tmp_path / "image", "--json").json
    assert (report["set"], report["options"]["operations"]) == ("mayo1-r3", ["verify"])
    assert report["options"]["protection"] == "hardened"
    assert [x["booted"] for x in report["boots"]] == [True, False]
    assert 2**16 < report["boots"][0]["verdict_cycles"] < report["boots"][0]["cycles"] <= 400_000


@pytest.mark.full
def test_one_command_boots_the_built_in_program_with_the_compact_verifier():
    report = run_mayo("hw", "boot", "--json").json
    assert [x["booted"] for x in report["boots"]] == [True, False]
    core = hw.Accelerator(Params.named("mayo1-r3"), preset="compact", operations="verify")
    assert core.predict("verify") < report["boots"][0]["cycles"] < 400_000


@pytest.mark.full
def test_the_meds_core_boots_too():
    core = hw.MedsAccelerator(meds.Params(q=251, n=4, s=2, t=4, w=1), operations="verify")
    assert [x.booted for x in soc.secure_boot(core)] == [True, False]


def test_what_cannot_boot_is_refused_at_once():
    with pytest.raises(InvalidValue, match="no operation 'verify'"):
        soc.secure_boot(hw.Accelerator(TOY, operations="sign"))
    with pytest.raises(InvalidValue, match="the bus must be"):
        soc.secure_boot(SIGNER, bus="apb")
    with pytest.raises(TypeError, match="must be an accelerator"):
        soc.secure_boot(TOY)


@pytest.mark.parametrize(
    ("length", "cause"), [(0, "empty"), (2**24 + 1, "16 MiB"), (None, "No such")]
)
def test_an_image_that_is_empty_too_long_or_missing_is_refused(length, cause, tmp_path):
    if length is not None:
        (tmp_path / "image").write_bytes(bytes(length))
    outcome = run_mayo("hw", "boot", "--set", TOY.name, "--image", tmp_path / "image")
    assert (outcome.status, cause in outcome.err) == (2, True)


MOCK_REGISTERS = r"""
#include <stdint.h>
static uint32_t answer[2], answer_bytes, reads, writes, first_word;
static uint32_t read_register(uintptr_t offset);
#define MAYO_CORE_READ(address) read_register(address)
#define MAYO_CORE_WRITE(address, value) ((void)(address), first_word |= writes++ ? 0 : (value))
#include "driver.inc"
#include "system.h"

static const mayo_core_device core = {0, 0, 0};
uint8_t zeros[256];

/* Registers that take any request, and answer with `answer` and then zeros. An answer of whole
 * beats that goes past its header ends with an empty word, as one that is cut short does. */
static uint32_t read_register(uintptr_t offset)
{
    if (offset == MAYO_CORE_ID)
        return MAYO_CORE_EXPECTED_ID;
    if (offset == MAYO_CORE_RESPONSE)
        return reads++ < 2 ? answer[reads - 1] : 0;
    uint32_t left = answer_bytes - 4 * reads, last = answer_bytes == 8 ? left == 4 : left < 4;
    return 64 << 16 | (left < 4 ? left : 4) << 5 | last << 4 | 3; /* room, bytes, last, and ready */
}

static void will_answer(uint32_t status, uint32_t command, uint32_t seal, uint32_t payload_bytes)
{
    answer[0] = command << 8 | status, answer[1] = seal, answer_bytes = 8 + payload_bytes;
    reads = writes = first_word = 0;
}

static void show(int number)
{
    char text[2] = {(char)(number < 0 ? 'a' - 1 - number : '0' + number), 0};
    print(text);
}
"""
SEALS = r"""
static void show_verdict(uint32_t status, uint32_t seal)
{
    will_answer(status, 3, seal, 0);
    show(mayo_core_verify(&core, zeros, zeros, 0, 0));
}

ENTRY void start(void)
{
    show_verdict(0, 0x3CA55AC3);
    show_verdict(1, 0x3CA55AC3);
    show_verdict(0, 0);
    for (int bit = 0; bit < 32; bit++)
        show_verdict(0, 0x3CA55AC3 ^ 1u << bit);
    halt();
}
"""
SHORT_ANSWERS = r"""
ENTRY void start(void)
{
    will_answer(0, 1, 0, MAYO_CORE_PUBLIC_KEY_BYTES);
    show(mayo_core_keygen(&core, zeros, zeros));
    will_answer(0, 1, 0, 16);
    show(mayo_core_keygen(&core, zeros, zeros));
    will_answer(0, 2, 0, MAYO_CORE_SIGNATURE_BYTES);
    show(mayo_core_sign(&core, zeros, zeros, zeros, 0, 0));
    will_answer(0, 2, 0, 40);
    show(mayo_core_sign(&core, zeros, zeros, zeros, 0, 0));
    halt();
}
"""
SLOTS_OF_SETS = r"""
static void show_lock(int (*lock)(const mayo_core_device *, uint8_t), uint8_t slot)
{
    will_answer(0, 11, 0, 0);
    show(lock(&core, slot));
    show((int)(first_word >> 12 & 15));
    show((int)(first_word >> 8 & 15));
    print(writes ? " " : " unsent ");
}

ENTRY void start(void)
{
    show_lock(mayo_core_custom_15_6_2_3_r3_lock, 2);
    show_lock(mayo_core_custom_15_6_2_3_r2_lock, 2);
    show_lock(mayo_core_custom_15_6_2_3_r3_lock, 18);
    halt();
}
"""


def printed_with_mock_registers(core, program):
    """Run a program with this core's driver, on the system that the other tests have built."""
    exported = driver_files(core.blueprint, "mayo_core")
    files = {Path(path).name: text for path, text in exported.items()}
    files["driver.inc"] = files.pop("mayo_core.c")
    files |= {"main.c": MOCK_REGISTERS + program, "system.h": source("system.h")}
    return Machine(SIGNER, "wishbone").run({0: compiling.program(files, 0)}).console


@pytest.mark.xdist_group("system")
def test_a_hardened_verifier_s_driver_needs_both_the_status_and_every_bit_of_the_seal():
    core = hw.Accelerator(TOY, operations="verify", protection="hardened")
    assert printed_with_mock_registers(core, SEALS) == "01" + "8" * 33


@pytest.mark.xdist_group("system")
@pytest.mark.parametrize(("protection", "codes"), [("hardened", "0808"), ("none", "0c0c")])
def test_a_key_or_signature_needs_no_seal_and_is_a_fault_if_cut_short(protection, codes):
    core = hw.Accelerator(TOY, protection=protection)
    assert printed_with_mock_registers(core, SHORT_ANSWERS) == codes


@pytest.mark.xdist_group("system")
def test_the_driver_names_the_set_above_the_slot_and_lets_no_slot_spill_into_it():
    core = hw.Accelerator([TOY, Params.named("custom-15-6-2-3-r2")], key_slots=3)
    assert printed_with_mock_registers(core, SLOTS_OF_SETS) == "002 012 300 unsent "


@pytest.mark.parametrize(
    ("flags", "operations", "protection"),
    [
        ("", ["verify"], "hardened"),
        ("--set mayo1-r3,mayo5-r3", ["verify"], "hardened"),
        ("--key-slots 1", ["keygen", "sign", "verify"], "hardened"),
        ("--protection none", ["verify"], "none"),
    ],
)
def test_the_command_boots_with_a_hardened_core_unless_told_otherwise(
    flags, operations, protection
):
    with mock.patch("mayo.hw.soc.secure_boot", return_value=[]):
        options = run_mayo("hw", "boot", *flags.split(), "--json").json["options"]
    assert (options["operations"], options["protection"]) == (operations, protection)


TWO_SETS = r"""
#define FIRST(function) mayo_core_custom_15_6_2_3_r3_##function
#define SECOND(function) mayo_core_custom_7_4_2_2_r2_l3_##function
static uint8_t key[32], short_signature[MAYO_CORE_CUSTOM_7_4_2_2_R2_L3_SIGNATURE_BYTES];

ENTRY void start(void)
{
    mayo_core_request request;
    show(FIRST(generate_key)(&core, 0, pk, key), pk, sizeof pk);
    show(SECOND(load_key)(&core, 1, key), 0, 0);
    show(FIRST(sign_with_slot)(&core, 1, signature, bytes, 0, 0) == MAYO_CORE_WRONG_SET, 0, 0);
    SECOND(sign_with_slot_init)(&request, &core, 1, key, sizeof key);
    mayo_core_fetch(&request, key, sizeof key, (uintptr_t)key);
    show(SECOND(sign_with_slot_final)(&request, short_signature),
         short_signature, sizeof short_signature);
    show(FIRST(sign_with_slot)(&core, 0, signature, bytes, 0, 0), 0, 0);
    show(FIRST(verify)(&core, pk, signature, 0, 0), 0, 0);
    halt();
}
"""


@pytest.mark.full
def test_the_driver_mixes_the_requests_of_two_sets():
    second, zeros = Params(n=7, m=4, o=2, k=2, revision="r2", level=3), bytes(32)
    machine = Machine(hw.Accelerator([TOY, second], aes="iterative", key_slots=2), "wishbone")
    prelude = PRELUDE.replace("MAYO_CORE_", "MAYO_CORE_CUSTOM_15_6_2_3_R3_")
    halt = machine.run({0: machine.compile({"main.c": prelude + TWO_SETS}, 0)})
    public_key = reference.compact_key_gen(TOY, bytes(24))[0]
    signed = reference.trace_sign(second, reference.expand_sk(second, zeros), zeros, zeros)
    due = [f"0 {public_key.hex()}", "0", "1", f"0 {signed.signature.hex()}", "0", "0"]
    assert [line.strip() for line in halt.console.splitlines()] == due


@pytest.mark.full
def test_a_masked_core_of_several_sets_boots_without_being_seeded():
    sets = [Params(n=7, m=4, o=2, k=2, revision="r2"), TOY]
    core = hw.Accelerator(sets, preset="compact", protection="masked", pinned_key=True)
    assert [boot.booted for boot in soc.secure_boot(core)] == [True, False]
