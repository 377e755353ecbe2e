"""The exported driver on a real RISC-V CPU."""

import pytest
from commandline import run_mayo

from mayo import InvalidValue, Params, hw, meds, reference
from mayo.hw import soc
from mayo.hw.soc.boot.machine import Machine

TOY = Params(n=15, m=6, o=2, k=3, revision="r3")
SIGNER = hw.Accelerator(TOY, aes="iterative", key_slots=2)
EVERY_FUNCTION = r"""
#include "mayo_core.h"
#include "mayo_core_registers.h"
#include "system.h"

static const mayo_core_device core = {CORE_BASE, 0, 0}, hasty = {CORE_BASE, 2, 0};
static const mayo_core_device absent = {0x100, 0, 0};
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


@pytest.mark.xdist_group("system")
def test_every_function_of_the_driver_gives_the_reference_s_bytes_or_the_right_code():
    machine, seed = Machine(SIGNER, "wishbone"), bytes(range(24))
    console, _ = machine.run({0: machine.compile({"main.c": EVERY_FUNCTION}, 0)})
    pk, esk = reference.compact_key_gen(TOY, seed)[0].hex(), reference.expand_sk(TOY, seed)
    signed = [reference.trace_sign(TOY, esk, seed[:n], seed).signature.hex() for n in range(9)]
    assert [line.strip() for line in console.splitlines()] == [
        *(f"0 {x}" for x in (pk, *signed)),
        *("0", "1", "7", "3", f"0 {pk}", f"0 {signed[1]}", "0", "7"),
        # The wrong device, a time-out, whose late answer passes for no other, and a bad access.
        *("a", "b", "c", "0", "0", "c"),
    ]


@pytest.mark.xdist_group("system")
def test_the_cpu_boots_the_signed_image_and_refuses_the_changed_one():
    good, bad = soc.secure_boot(SIGNER, bus="wishbone")
    assert good.console == "rom: the signature is valid\nimage: running version 1\n"
    assert bad.console == "rom: the signature is invalid\nrom: refusing to boot\n"
    assert (good.booted, bad.booted) == (True, False)


def test_one_command_does_it_with_the_compact_verifier_over_axi():
    report = run_mayo("hw", "boot", "--json").json
    assert (report["set"], report["options"]["operations"]) == ("mayo1-r3", ["verify"])
    assert [x["booted"] for x in report["boots"]] == [True, False]
    assert 152_185 < report["boots"][0]["cycles"] < 400_000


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
