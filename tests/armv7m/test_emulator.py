"""Counts, traces and faults, on programs short enough to follow by hand."""

import signal
import threading

import pytest

import mayo
from mayo.armv7m import EmulationError, Firmware, emulator, images, sources
from mayo.armv7m.emulator import Buffer

PROGRAMS = {
    "long_it_blocks": """
        .rept 1000
        cmp r0, #0
        itte eq
        addeq r1, #1
        eoreq.w r2, r2, r8
        addne r3, #1
        .endr
        bx lr""",
    "loop": "1: subs r0, #1; bne 1b; bx lr",
    "accesses": """
        push {r4, r5}
        ldrb r2, [r0, #3]
        ldr r2, [r0]
        ldr r2, [r0]
        cmp r1, #0
        it ne
        strne r2, [r0, #4]
        pop {r4, r5}
        bx lr""",
    "deep": "sub sp, #100; push {r0}; add sp, #104; bx lr",
    "overrun": "ldrb r1, [r0, #5]; bx lr",
    "scribble": "strb r1, [r0]; bx lr",
    "null": "movs r0, #0; ldr r0, [r0]; bx lr",
    "leap": "bx r0",
    "undefined": "udf #0",
    "asleep": "wfi; bx lr",
    "bottomless": "1: push {r0-r7}; b 1b",
    "forever": "1: b 1b",
    # The kernel's third argument is its copy of the table. The caller then indexes that itself.
    "mayo_aes_blocks": "ldr r3, [r2, r0]; ldr r3, [r2, #1024]; bx lr",
    "aes_user": "push {lr}; bl mayo_aes_blocks; ldr r3, [r2, r0]; pop {pc}",
}


@pytest.fixture(scope="module")
def run():
    text = "".join(f"FUNCTION {name}\n{body}\n" for name, body in PROGRAMS.items())
    files = sources.shipped("mayo_macros.inc")
    files["programs.S"] = f'#include "mayo_macros.inc"\n{text}'
    files["table.c"] = "const int mayo_aes_table[256] = {1};"
    image = images.build(files, (*PROGRAMS, "mayo_aes_table"))
    return lambda name, *arguments, limit=100_000, trace=False: emulator.call(
        image, name, arguments, limit=limit, trace=trace
    )


@pytest.mark.parametrize("trace", [False, True])
@pytest.mark.parametrize("condition", [0, 1])
def test_failed_conditions_count_even_where_a_block_is_cut_short(run, condition, trace):
    call = run("long_it_blocks", condition, 0, 0, 0, trace=trace)
    assert call.instructions == 5001
    assert call.registers[1] + call.registers[3] == 1000


def test_a_loop_counts_each_time_round(run):
    call = run("loop", 50, trace=True)
    assert call.profile == {"loop": 101}
    assert len(call.trace.blocks) == 51


@pytest.mark.parametrize("store", [0, 1])
def test_the_trace_has_every_access_in_order(run, store):
    call = run("accesses", Buffer(b"abcdefgh", writable=True), store, trace=True)
    buffer, top = call.registers[0], 0x2010_0000
    pushed = [top - 8, top - 4]
    expected = [*pushed, buffer + 3, buffer, buffer, *[buffer + 4] * store, *pushed]
    assert list(call.trace.addresses) == expected
    assert call.outputs == [b"abcdabcd" if store else b"abcdefgh"]


def test_the_trace_hides_the_aes_tables_copy_only_within_the_kernel(run):
    call = run("aes_user", 40, 0, Buffer(bytes(1028)), trace=True)
    table = call.registers[2]
    assert list(call.trace.addresses)[1:-1] == [table, table + 1024, table + 40]


def test_ram_is_the_deepest_stack_and_the_buffers(run):
    call = run("deep", Buffer(bytes(10)), Buffer(bytes(1000), in_ram=False))
    assert (len(call.stack), call.ram_bytes) == (104, 114)


@pytest.mark.parametrize(
    ("name", "argument", "cause"),
    [
        ("overrun", Buffer(bytes(5)), "faulted in overrun: it read unmapped memory, at 0x3000"),
        ("scribble", Buffer(bytes(5)), "faulted in scribble: it wrote to read-only memory"),
        ("null", 0, "faulted in null: it read unmapped memory, at 0x00000000"),
        ("leap", 0x1234_5679, "jumped out of its code, at 0x12345678"),
        ("undefined", 0, "faulted in undefined: Invalid instruction"),
        ("asleep", 0, "halted"),
        ("bottomless", 0, "more than 1,048,576 bytes of RAM: its stack overflowed"),
        ("loop", Buffer(bytes(1 << 20)), "keys and outputs alone take 1,048,576"),
        ("forever", 0, "forever ran past its limit of 100,000 instructions"),
    ],
)
def test_a_fault_is_a_clear_error(run, name, argument, cause):
    with pytest.raises(EmulationError, match=cause):
        run(name, argument)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="it needs POSIX signals")
def test_an_interrupt_stops_a_run(run, monkeypatch):
    count_block = emulator.Machine.count_block
    executed = []

    def interrupting(machine, *arguments):
        count_block(machine, *arguments)
        executed[:] = [machine.executed]
        if machine.executed == 20_000:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(emulator.Machine, "count_block", interrupting)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run("forever", limit=10**7)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert executed[0] < 10**7


def test_the_instruction_limit_is_exact():
    p, key = mayo.Params.named("custom-15-12-4-3-r2"), bytes(24)
    needed = Firmware(p).keygen(key).instructions
    assert Firmware(p, instruction_limit=needed).keygen(key).instructions == needed
    with pytest.raises(mayo.MayoError, match=r"mayo_keygen ran past .* instruction_limit"):
        Firmware(p, instruction_limit=needed - 1).keygen(key)


def test_a_set_whose_expanded_key_outgrows_the_ram_says_so():
    device = Firmware(mayo.Params(n=260, m=64, o=8, k=8, revision="r2"), evaluation="pairwise")
    with pytest.raises(EmulationError, match="bytes of RAM"):
        device.sign(bytes(24), b"", bytes(24))
