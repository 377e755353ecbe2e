// Sends standard input to a core as one packet, with no stalls, and prints what comes back.
// Usage: simulate CYCLE_LIMIT [VCD_FILE]. Status 3 means that the limit was reached.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "Vcore.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

static void offer_next_beat(Vcore& core) {
    uint8_t bytes[8] = {};
    const size_t count = fread(bytes, 1, 8, stdin);
    core.s_axis_tdata = 0;
    for (size_t i = 0; i < count; i++) core.s_axis_tdata |= uint64_t{bytes[i]} << 8 * i;
    core.s_axis_tkeep = (1u << count) - 1;
    core.s_axis_tlast = ungetc(getc(stdin), stdin) == EOF;
    core.s_axis_tvalid = 1;
}

int main(int argc, char** argv) {
    const uint64_t limit = strtoull(argv[1], nullptr, 10);
    VerilatedContext context;
    context.threads(1);
    context.traceEverOn(argc > 2);
    const auto model = std::make_unique<Vcore>(&context);
    Vcore& core = *model;
#if VM_TRACE
    VerilatedVcdC trace;
    core.trace(&trace, 99);
    trace.open(argv[2]);
    if (!trace.isOpen()) return 4;
#endif
    const auto clock = [&](bool level) {
        core.clk = level;
        core.eval();
#if VM_TRACE
        trace.dump(context.time());
#endif
        context.timeInc(5);
    };

    core.rst = 1;
    clock(0);
    clock(1);
    core.rst = 0;
    core.m_axis_tready = 1;
    offer_next_beat(core);

    uint64_t phases[256] = {}, recovery = 0;
    bool started = false, answered = false;
    for (uint64_t cycle = 0;; cycle++) {
        if (cycle == limit) return 3;
        clock(0);
        if (answered && core.s_axis_tready) break;
        const bool taken = core.s_axis_tvalid && core.s_axis_tready;
        started |= taken;
        if (answered) recovery++;
        else if (started) phases[core.phase]++;
        if (core.m_axis_tvalid) {
            for (int i = 0; i < 8; i++)
                if (core.m_axis_tkeep >> i & 1) printf("%02x", uint8_t(core.m_axis_tdata >> 8 * i));
            answered = core.m_axis_tlast;
        }
        clock(1);
        if (taken && core.s_axis_tlast) core.s_axis_tvalid = 0;
        else if (taken) offer_next_beat(core);
    }
    printf("\n%llu\n", (unsigned long long)recovery);
    for (const uint64_t cycles : phases) printf("%llu ", (unsigned long long)cycles);
    core.final();
    return 0;
}
