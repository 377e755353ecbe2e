// The parts of the instrumented simulator that know no core: counting, pinning and remembering.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

// A register, a wire or a memory, in the model's own storage.
struct Place {
    uint8_t* data;
    size_t bytes;  // of a word, as Verilator keeps it
};

// Counts the changing bits of some places, by block. It reads them in aligned words of 64 bits,
// so neighbours of one block cost one comparison.
class Toggles {
    typedef uint64_t Word __attribute__((may_alias));
    struct Watch {
        const Word* word;
        uint64_t mask, before;
        size_t block;
    };
    std::vector<Watch> watches;

public:
    void add(const Place& place, size_t block) {
        for (const uint8_t* byte = place.data; byte < place.data + place.bytes; byte++) {
            const size_t offset = reinterpret_cast<uintptr_t>(byte) % sizeof(Word);
            const Word* const word = reinterpret_cast<const Word*>(byte - offset);
            auto watch = std::find_if(watches.rbegin(), watches.rend(), [&](const Watch& other) {
                return other.word == word && other.block == block;
            });
            if (watch == watches.rend()) {
                watches.push_back({word, 0, *word, block});
                watch = watches.rbegin();
            }
            reinterpret_cast<uint8_t*>(&watch->mask)[offset] = 0xff;
        }
    }

#ifdef __x86_64__
    __attribute__((target("popcnt")))
#endif
    void count(uint16_t* blocks) {
        for (Watch& watch : watches)
            if (const uint64_t changed = (*watch.word ^ watch.before) & watch.mask) {
                blocks[watch.block] += __builtin_popcountll(changed);
                watch.before ^= changed;
            }
    }
};

// Makes a register repeat the values that it had in the first request with the same command.
class Pin {
    using Changes = std::vector<std::pair<int64_t, std::string>>;  // the cycle, and the new value
    Place place;
    std::map<uint8_t, Changes> by_command;
    Changes* changes = nullptr;
    bool recording = false;
    size_t now = 0;

    bool differs(const std::string& value) { return memcmp(place.data, value.data(), place.bytes); }

public:
    explicit Pin(const Place& place) : place(place) {}

    void begin(uint8_t command) {
        changes = &by_command[command];
        recording = changes->empty();
        now = 0;
    }

    // Returns whether the register has been given another value.
    bool follow(int64_t cycle) {
        if (recording) {
            if (!cycle || differs(changes->back().second))
                changes->push_back({cycle, {place.data, place.data + place.bytes}});
            return false;
        }
        if (now + 1 < changes->size() && (*changes)[now + 1].first == cycle) now++;
        const std::string& value = (*changes)[now].second;
        return differs(value) && memcpy(place.data, value.data(), value.size());
    }
};

// What runs have gone on to send from each state that they passed. A circuit is deterministic, so
// a run that reaches such a state need go no further. A state is known by a hash of 64 bits.
class Futures {
    static constexpr size_t MOST_STATES = 1 << 22;
    static constexpr uint32_t UNKNOWN = UINT32_MAX;
    struct Future {
        uint32_t transcript;  // the number of all that the run sent, or UNKNOWN until it ends
        uint32_t sent;  // the length of the part before this state
        int64_t patience;  // if the run was given up, the cycles that it had left here
    };
    std::unordered_map<uint64_t, Future> known;
    std::vector<Future*> passed;  // by the present run
    size_t given_up = 0;  // how many of those it had passed when it was given up
    std::unordered_map<std::string, uint32_t> numbers;

public:
    enum Finding { NEW, LOOP, KNOWN };
    std::vector<std::string> transcripts;  // the different ones

    // Notes a state of the present run. If its future is KNOWN, that is added to the transcript.
    Finding pass(uint64_t state, int64_t patience, std::string& transcript) {
        const auto found = known.find(state);
        if (found != known.end()) {
            const Future& future = found->second;
            if (future.transcript == UNKNOWN) return LOOP;
            if (patience <= future.patience) {
                if (future.patience != INT64_MAX) give_up();
                transcript.append(transcripts[future.transcript], future.sent);
                return KNOWN;
            }
        }
        if (known.size() < MOST_STATES)
            passed.push_back(&(known[state] = {UNKNOWN, uint32_t(transcript.size()), patience}));
        return NEW;
    }

    // Notes that the present run has used up its cycles, so a more patient one may see more.
    void give_up() { given_up = passed.size(); }

    // Ends the present run, and returns the number of its transcript.
    uint32_t end(const std::string& transcript) {
        const auto [entry, is_new] = numbers.try_emplace(transcript, transcripts.size());
        if (is_new) transcripts.push_back(transcript);
        for (size_t i = 0; i < passed.size(); i++) {
            passed[i]->transcript = entry->second;
            if (i >= given_up) passed[i]->patience = INT64_MAX;
        }
        passed.clear();
        given_up = 0;
        return entry->second;
    }
};
