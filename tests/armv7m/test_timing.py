"""The cycle model, against the examples and the table of the Cortex-M4's reference manual."""

import pytest

import mayo
from mayo.armv7m import EmulationError, Firmware, Program, emulator, images, sources
from mayo.armv7m.emulator import Buffer
from mayo.cli import main

RETURN = 3  # BX LR: one cycle, and a refill of two

# r1 and r3 point at aligned memory, r2 is zero, and each sequence starts on a word.
SEQUENCES = {
    "add r0, r1; umlal r4, r5, r2, r2; eor r0, r0, r1, ror #8": 3,
    "ldr r0, [r1]": 2,
    "ldr r0, [r1]; ldr r1, [r3]": 3,
    "ldr r0, [r1, r2]; str r0, [r3, #20]": 3,
    "ldr r0, [r1, r2]; str r1, [r3, r2]": 3,
    "ldr r0, [r1, r2]; ldr r1, [r3]; ldr r2, [r3, #4]": 4,
    "ldr r0, [r1]; ldr r4, [r3, r0]": 4,  # the second address needs the first load
    "ldr r0, [r1], #4; ldr r4, [r1], #4": 4,
    "ldr r0, [r1], #4; ldr r4, [r3], #4": 3,
    "ldr.n r0, [r1]; ldr.w r4, [r3]": 4,  # the second straddles two words
    "str r0, [r1, #4]": 1,
    "str r0, [r1, r2]": 2,
    "str r0, [r1, #4]; ldr r0, [r3]": 4,
    "adds r1, #4; ldr r0, [r1]": 4,
    "adds r1, #4; adds r0, #1; ldr r0, [r1]": 4,
    "adds r1, #4; ldr r0, [r3]; ldr r0, [r1]": 5,
    "cmp r1, #4; ldr r0, [r1]": 3,
    "ldrd r4, r5, [r1]; strd r4, r5, [r3]": 6,
    "ldm r1, {r4-r6}": 4,
    "stm r1, {r4-r11}": 9,
    "push {r4, r5}; pop {r4, r5}": 6,
    "ldr r0, [r1, #2]": 3,
    "ldr r0, [r1, #1]": 4,
    "ldrh r0, [r1, #1]": 3,
    "ldrb r0, [r1, #1]": 2,
    "str r0, [r1, #3]": 3,
    "cmp.n r2, #0; it ne; addne r0, #1": 2,
    "cmp.w r2, #0; it eq; addeq r0, #1": 3,
    "cbnz r2, 1f; nop; nop; 1:": 3,
    "cbz r2, 1f; nop; nop; 1:": 2,
    "b 1f; nop; 1: nop.w": 3,
    "b 1f; 1: nop.w": 4,  # the target straddles two words
    "movs r0, #10; 1: subs r0, #1; bne 1b": 1 + 10 * 3 - 1,
    "tbb [pc, r2]; .byte 1, 0": 6,
    "udiv r0, r1, r3": 7,
    ".fpu fpv4-sp-d16; vmov s0, r1; vmov r0, s0; vmov s0, s1, r1, r3; vldm r1, {s0-s3}": 9,
    ".fpu fpv4-sp-d16; vadd.f32 s0, s0, s0; vmla.f32 s0, s1, s2; vdiv.f32 s0, s1, s2": 18,
    ".rept 2000; ldr r0, [r1]; .endr": 2001,  # longer than Unicorn's blocks
}

OWN_PROGRAM = """
static int calls = 40;
static char scratch[64];
__attribute__((noinline)) static int twice(int x) { return 2 * x; }
int total(char *out, const int *in, int count, int a, int b)
{
    int sum = ++calls + a + b + scratch[count]++;
    for (int i = 0; i < count; i++)
        sum += out[i] = (char)twice(in[i]);
    return sum;
}
int peripheral(void) { return *(volatile int *)0x40000000; }
"""
OWN_LAYOUT = """
ENTRY(total) EXTERN(total peripheral)
SECTIONS { .text 0 : { *(.text*) } .data 0x20000000 : { *(.data*) *(.bss*) } }
"""


@pytest.fixture(scope="module")
def image():
    names = [f"sequence_{number}" for number in range(len(SEQUENCES))]
    bodies = [
        f"FUNCTION {name}\n{text}\nbx lr\n" for name, text in zip(names, SEQUENCES, strict=True)
    ]
    caller = "FUNCTION caller\npush {lr}\nbl sequence_1\npop {pc}\n"
    files = sources.shipped("mayo_macros.inc")
    files["sequences.S"] = '#include "mayo_macros.inc"\n' + "".join(bodies) + caller
    return images.build(files, (*names, "caller"), "m4")


def cycles(image, function):
    memory = Buffer(bytes(64), writable=True)
    return emulator.call(
        image, function, [0, memory, 0, memory], limit=10**4, cpu="m4"
    ).cycle_profile


@pytest.mark.parametrize(("number", "text"), list(enumerate(SEQUENCES)))
def test_a_sequence_takes_the_manuals_cycles(image, number, text):
    name = f"sequence_{number}"
    assert cycles(image, name) == {name: SEQUENCES[text] + RETURN}


def test_cycles_go_to_the_function_that_spends_them(image):
    assert cycles(image, "caller") == {"caller": 2 + 2 + 4, "sequence_1": 2 + RETURN}


def test_only_the_m4_has_cycles_and_they_do_not_depend_on_secrets():
    p = mayo.Params.named("custom-21-38-10-4-r3")
    device, keys = Firmware(p, cpu="m4"), [bytes([n]) * 24 for n in range(3)]
    for runs in [[device.keygen(k) for k in keys], [device.sign(k, b"", k) for k in keys]]:
        assert len({run.cycles for run in runs}) == 1
        assert runs[0].cycles == sum(runs[0].cycle_profile.values()) > runs[0].instructions / 2
        assert "modelled" in runs[0]._repr_html_()
    traced, on_m7 = device.keygen(keys[0], trace=True), Firmware(p).keygen(keys[0])
    assert traced.cycles == device.keygen(keys[0]).cycles
    assert (on_m7.output, on_m7.cycles, on_m7.cycle_profile) == (traced.output, None, None)
    with pytest.raises(mayo.InvalidValue, match="m4, m7"):
        Firmware(p, cpu="m0")


@pytest.fixture(scope="module")
def own_elf(tmp_path_factory):
    path = tmp_path_factory.mktemp("elf") / "own.elf"
    files = {"own.c": OWN_PROGRAM, "flash.ld": OWN_LAYOUT}
    path.write_bytes(images._compile(files, ("-mcpu=cortex_m4", *images._FLAGS)))
    return path


def test_a_users_elf_file_runs_with_its_variables_fresh_each_time(own_elf):
    program, numbers = Program(own_elf), bytes([1, 0, 0, 0, 2, 0, 0, 0])
    for _ in range(2):
        out = bytearray(3)
        run = program.call("total", out, numbers, 2, -1, 100)
        assert (run.output, out) == (41 - 1 + 100 + 6, b"\2\4\0")
        assert run.cycle_profile["twice"] == 2 * (1 + RETURN)
    with pytest.raises(EmulationError, match="in peripheral: it read unmapped memory, at 0x4000"):
        program.call("peripheral")
    with pytest.raises(mayo.InvalidValue, match="no function 'totl', but it has total"):
        program.call("totl")
    with pytest.raises(mayo.InvalidValue, match="32 bits"):
        program.call("total", 1 << 32)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not an ELF file"),
        (lambda data: data[:100], "damaged|cut short"),
        (lambda data: data[:16] + b"\1" + data[17:], "link it first"),
        (lambda data: data[:18] + b"\3" + data[19:], "32-bit Arm"),
        (lambda data: data.replace(b".symtab", b".nothin"), "no symbols"),
    ],
)
def test_a_file_that_cannot_run_is_named(own_elf, tmp_path, damage, cause):
    (tmp_path / "bad.elf").write_bytes(damage(own_elf.read_bytes()))
    with pytest.raises(mayo.InvalidValue, match=rf"bad\.elf .*({cause})"):
        Program(tmp_path / "bad.elf")


def test_the_command_runs_a_function_of_a_users_file(own_elf, capsys):
    assert main(["armv7m", "run", str(own_elf), "total", "0", "0", "0", "0x10", "-1"]) == 0
    text = capsys.readouterr().out
    assert f"total returned {41 + 16 - 1:#x}" in text
    assert "no board" in text
    assert main(["armv7m", "run", str(own_elf.with_name("absent.elf")), "main"]) == 2
    assert "absent.elf" in capsys.readouterr().err
