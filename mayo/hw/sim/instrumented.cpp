// Runs a core whose registers and memories are visible, to trace them or to disturb them.
//
//   list                        ->  "NAME WIDTH DEPTH" for each place, on one line; a PLACE is a
//                                   number in this list, and a register's depth is 0
//   watch PLACE BLOCK               count its changing bits towards that block
//   pin PLACE                       it repeats the values that it has in the first request that
//                                   has the same command
//   log PLACE STROBE                note its value while the place STROBE is set, or always if that is -1
//   drive NAME BYTES, a value       set a side port
//   tick                            run a cycle with no request
//   fault CYCLE PLACE WORD BIT      in the next request; a BIT of -1 zeroes the word
//   send LIMIT BYTES, a packet  ->  "CYCLES xHEX" of the response; 0 cycles if it hung
//   trace CYCLES                ->  "BYTES" and the last request's first cycles: for each, its
//                                   phase and every block's count, as 16-bit numbers
//   logged                      ->  "CYCLE PLACE HEX" for each note of the last request, on one line
//   rehearse LIMIT COUNT, and so many times BYTES and a packet
//                                   send them in turn, and save the core's states in the first
//   replay TIMES                    those requests again, with the faults that were given since,
//                                   and then with the same faults 1, 2, ... cycles later
//   replayed                    ->  "BYTES", each different transcript of a replay, and then for
//                                   each replay the number of its transcript, in 32 bits
//
// A transcript has each response in hex, and then a full stop, or a ! if the core hung. In both
// it and the answer to `send`, a - stands for a beat with no bytes.
#include <unistd.h>

#include <iostream>
#include <string_view>

#include "Vcore.h"
#include "Vcore__Syms.h"
#include "instrumented.h"
#include "verilated.h"
#include "verilated_syms.h"

static int64_t number() {
    int64_t value = 0;
    std::cin >> value;
    return value;
}

static std::string data() {
    std::string bytes(number(), 0);
    std::cin.ignore().read(bytes.data(), bytes.size());
    return bytes;
}

static void append_hex(std::string& text, uint8_t byte) {
    for (const int shift : {4, 0}) text += "0123456789abcdef"[byte >> shift & 15];
}

// How far some requests have come. Cycles count from the first beat of the present one.
struct Progress {
    int64_t patience;  // the cycles that are left before the core counts as hung
    std::string transcript;
    size_t request = 0;
    int64_t cycle = -1;
    int64_t cycles = 0;  // to the response's last beat, or 0 until that has come
    size_t sent = 0;  // the request's bytes
};

// Verilator keeps every variable of a model in one object, so its bytes are the core's state.
struct Saved {
    Progress progress;
    std::string state;
};

constexpr int64_t STATE_BYTES = sizeof(Vcore__Syms);
constexpr int64_t MOST_SAVED_BYTES = 1 << 28;
// A replay looks its state up when the phase changes, and every so many strides. Most faults are
// gone or caught within a few cycles, so it looks more often at first.
constexpr int64_t EARLY_CYCLES = 16, EARLY_STRIDES = 2, LATER_STRIDES = 32;

struct Fault {
    int64_t cycle;
    Place word;
    int bit;
};

struct Log {
    size_t place;
    const uint8_t* strobe;
};

class Bench {
    struct Context : VerilatedContext {
        Context() { threads(1); }
    } context;
    Vcore core{&context};
    FILE* const answers = fdopen(dup(STDOUT_FILENO), "w");
    std::vector<Place> places;
    std::string listing;
    uint8_t* hold = nullptr;
    std::vector<Fault> faults;
    std::vector<Pin> pins;
    std::vector<Log> logs;
    std::string notes;
    Toggles toggles;
    size_t columns = 1;
    std::vector<uint16_t> samples;
    std::vector<std::string> packets;
    int64_t limit = 0;  // of each request's cycles
    int64_t stride = 1;
    std::vector<Saved> rehearsal;  // before every cycle that is a multiple of the stride
    Futures futures;
    std::vector<uint32_t> replays;

    void answer(const std::string& line, const void* data = "", size_t length = 0) {
        fprintf(answers, "%s\n", line.c_str());
        fwrite(data, 1, length, answers);
        fflush(answers);
    }

    void set_clock(bool level) {
        core.clk = level;
        core.eval();
    }

    // Verilator only works out the logic behind registers at a clock edge, so give it an idle one.
    void settle() {
        *hold = 1;
        set_clock(1);
        *hold = 0;
        set_clock(0);
    }

    void disturb(const Progress& now) {
        bool changed = false;
        for (const Fault& fault : faults)
            if (fault.cycle == now.cycle && !now.request) {
                if (fault.bit < 0) memset(fault.word.data, 0, fault.word.bytes);
                else fault.word.data[fault.bit / 8] ^= 1 << fault.bit % 8;
                changed = true;
            }
        if (now.cycle >= 0)
            for (Pin& pin : pins) changed |= pin.follow(now.cycle);
        if (changed) settle();
    }

    void observe(int64_t cycle) {
        for (const Log& log : logs)
            if (!log.strobe || *log.strobe) {
                const Place& place = places[log.place];
                notes += std::to_string(cycle) + " " + std::to_string(log.place) + " ";
                for (size_t i = place.bytes; i--;) append_hex(notes, place.data[i]);
                notes += " ";
            }
        if (cycle <= 0) samples.clear();
        samples.resize(samples.size() + columns);
        uint16_t* const row = &samples[samples.size() - columns];
        row[0] = core.phase;
        toggles.count(row);
    }

    void offer(const std::string& packet, size_t sent) {
        const size_t left = packet.size() - std::min(sent, packet.size());
        const size_t count = std::min<size_t>(8, left);
        core.s_axis_tdata = 0;
        if (count) memcpy(&core.s_axis_tdata, &packet[sent], count);
        core.s_axis_tkeep = (1u << count) - 1;
        core.s_axis_tlast = left <= 8;
        core.s_axis_tvalid = count > 0;
    }

    // Runs a cycle. Returns false if the core has hung, or has answered and is ready again.
    bool step(Progress& now, bool observed) {
        if (now.patience-- <= 0) return false;
        offer(packets[now.request], now.sent);
        set_clock(0);
        if (now.cycles && core.s_axis_tready) return false;
        if (now.sent || core.s_axis_tready) now.cycle++;
        disturb(now);
        if (observed) observe(now.cycle);
        if (core.s_axis_tvalid && core.s_axis_tready) now.sent += 8;
        if (core.m_axis_tvalid) {
            const uint64_t beat = core.m_axis_tdata;
            for (int i = 0; i < 8; i++)
                if (core.m_axis_tkeep >> i & 1) append_hex(now.transcript, beat >> 8 * i);
            if (!core.m_axis_tkeep) now.transcript += '-';
            if (core.m_axis_tlast) now.cycles = now.cycle + 1;
        }
        set_clock(1);
        return true;
    }

    void send() {
        Progress now{number()};
        packets = {data()};
        notes.clear();
        for (Pin& pin : pins) pin.begin(packets[0][0]);
        while (step(now, true)) continue;
        answer(std::to_string(now.cycles) + " x" + now.transcript);
    }

    char* state() { return reinterpret_cast<char*>(core.rootp->vlSymsp); }

    // Returns a hash of all that decides how a run goes on.
    uint64_t situation(const Progress& now) {
        const uint64_t host = (now.sent * packets.size() + now.request) * 2 + (now.cycles > 0);
        return std::hash<std::string_view>{}({state(), STATE_BYTES}) + host;
    }

    // Runs the requests on to their end, or to a known state, and returns the transcript's number.
    // The last fault strikes in the cycle `struck`. A rehearsal has none, and saves states.
    uint32_t play(Progress now, int64_t struck, bool rehearsing) {
        while (now.request < packets.size()) {
            uint8_t phase = core.phase;
            do {
                if (rehearsing && !now.request && (now.cycle + 1) % stride == 0) {
                    if (now.cycle < 0) rehearsal.clear();  // the core is not ready yet
                    rehearsal.push_back({now, {state(), STATE_BYTES}});
                }
                if (!now.request && now.cycle < struck) continue;
                const int64_t age = now.cycle - (now.request ? 0 : struck);
                const bool early = rehearsing || age < EARLY_CYCLES;
                const int64_t period = stride * (early ? EARLY_STRIDES : LATER_STRIDES);
                if (now.cycle % period && phase == core.phase) continue;
                phase = core.phase;
                const auto found = futures.pass(situation(now), now.patience, now.transcript);
                if (found == Futures::KNOWN) return futures.end(now.transcript);
                if (found == Futures::LOOP) break;
            } while (step(now, false));
            if (now.patience < 0) futures.give_up();
            now = {limit, now.transcript + (now.cycles ? '.' : '!'), now.request + 1};
        }
        return futures.end(now.transcript);
    }

    void rehearse() {
        limit = number();
        packets.resize(number());
        for (std::string& packet : packets) packet = data();
        stride = 1 + limit * STATE_BYTES / MOST_SAVED_BYTES;
        futures = {};
        replays.clear();
        play({limit}, 0, true);
    }

    void replay(int64_t times) {
        while (times--) {
            const auto [first, last] = std::minmax_element(
                faults.begin(), faults.end(), [](auto& a, auto& b) { return a.cycle < b.cycle; });
            const Saved& start = rehearsal.at(first->cycle / stride);
            memcpy(state(), start.state.data(), STATE_BYTES);
            replays.push_back(play(start.progress, last->cycle, false));
            for (Fault& fault : faults) fault.cycle++;
        }
    }

    void drive(const std::string& name, const std::string& value) {
#define PORT(port) \
    if (name == #port) memcpy(&core.port, value.data(), std::min(value.size(), sizeof core.port));
        SIDE_PORTS
    }

    void tick() {
        offer("", 0);
        set_clock(0);
        set_clock(1);
    }

public:
    Bench() {
        dup2(STDERR_FILENO, STDOUT_FILENO);  // what the circuit prints is no answer
        for (const auto& [scope_name, scope] : *context.scopeNameMap())
            if (scope->varsp())
                for (const auto& [name, x] : *scope->varsp()) {
                    const Place place{static_cast<uint8_t*>(x.datap()), x.entSize()};
                    if (!strcmp(name, "instrument_hold")) hold = place.data;
                    places.push_back(place);
                    listing += std::string(scope_name) + "." + name + " ";
                    listing += std::to_string(x.pdims() ? x.elements(0) : 1) + " ";
                    listing += std::to_string(x.udims() ? x.elements(1) : 0) + " ";
                }
        core.m_axis_tready = 1;
    }

    void serve(const std::string& command) {
        if (command == "list") {
            answer(listing);
        } else if (command == "watch") {
            const Place& place = places.at(number());
            const size_t column = 1 + number();
            columns = std::max(columns, column + 1);
            toggles.add(place, column);
        } else if (command == "pin") {
            pins.emplace_back(places.at(number()));
        } else if (command == "log") {
            const size_t place = number();
            const int64_t strobe = number();
            logs.push_back({place, strobe < 0 ? nullptr : places.at(strobe).data});
        } else if (command == "drive") {
            std::string name;
            std::cin >> name;
            drive(name, data());
        } else if (command == "tick") {
            tick();
        } else if (command == "fault") {
            const int64_t cycle = number();
            const Place& place = places.at(number());
            const Place word{place.data + place.bytes * number(), place.bytes};
            faults.push_back({cycle, word, int(number())});
        } else if (command == "send") {
            send();
            faults.clear();
        } else if (command == "trace") {
            samples.resize(columns * number());
            answer(std::to_string(2 * samples.size()), samples.data(), 2 * samples.size());
        } else if (command == "logged") {
            answer(notes);
        } else if (command == "rehearse") {
            rehearse();
        } else if (command == "replay") {
            replay(number());
            faults.clear();
        } else if (command == "replayed") {
            std::string line = std::to_string(4 * replays.size());
            for (const std::string& transcript : futures.transcripts) line += " " + transcript;
            answer(line, replays.data(), 4 * replays.size());
        }
    }
};

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    static Bench bench;
    for (std::string command; std::cin >> command;) bench.serve(command);
    return 0;
}
