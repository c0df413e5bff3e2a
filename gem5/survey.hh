// What a fault-free run can find out. Each study is set up before the first cycle.
#pragma once

#include "machine.hh"
#include "port_tap.hh"

#include <list>
#include <set>

namespace gem5::chaos {

class Survey {
public:
    explicit Survey(Machine& machine) : machine(machine) {}

    /// Follows the faults of many runs, and injects none. A site in `mark` has only a trigger.
    void watch(const std::vector<std::vector<model::Fault>>& runs);
    void watchSystemCall(ThreadContext* thread, bool readsAll);
    /// For each run, the fields of its Verdict.
    std::vector<std::vector<uint64_t>> verdicts();

    void recordReads();
    /// The 64-byte lines, by number, of which any requester has read a part.
    const std::set<Addr>& linesRead() const { return lines; }

    /// Notes the cycles at which the first thread enters a function and returns from it.
    void followFunction(Addr entry);
    const std::vector<uint64_t>& functionSpans() const { return spans; }

private:
    struct Moment {
        uint64_t instructions = ~uint64_t{0};
        Tick tick = MaxTick;
    };
    struct Verdict {
        Tick fired = MaxTick; ///< its first trigger
        bool isLive = false;  ///< a fault may be read
        Part part = Part::none;
        Moment injection;
        Moment access;
        bool seesAccess = true;
    };

    void follow(Structure& structure, uint64_t cell, uint64_t mask, bool lasts, Verdict& verdict);
    void watch(const model::Fault& fault, Verdict& verdict);
    void tapRequesters(const PortTap::Hooks& hooks);

    Machine& machine;
    std::deque<Verdict> runVerdicts;
    std::set<Structure*> watched;
    std::list<PortTap> taps;
    std::set<Addr> lines;
    std::vector<uint64_t> spans;
    Addr returnAddress = 0;
    Addr stackAtEntry = 0;
    Listeners listeners;
};

} // namespace gem5::chaos
