// What the three modules share: random and listed faults, the log, and statistics.
#pragma once

#include "base/statistics.hh"
#include "fault/chaos.hpp"
#include "injection.hh"
#include "params/CHAOSModule.hh"

#include <deque>

namespace gem5::chaos {

class Injector {
public:
    struct Target {
        std::string logFile;
        Tick period = 0;    ///< of a cycle
        uint64_t mask = 0;  ///< the module's faultMask
        unsigned width = 8; ///< of its narrowest cell
    };

    /// Throws InputError for a parameter out of range.
    Injector(SimObject& owner, const CHAOSModuleParams& parameters, const Target& target);
    virtual ~Injector() = default;

    void start();

protected:
    /// Makes the faults of one cycle.
    virtual void injectRandom() = 0;
    /// Where a listed fault's site lies. Throws InputError if this module has no such place.
    virtual Structure& structureOf(const model::Site& site) = 0;
    /// Lets random faults come.
    virtual void startRandom() { planRandom(0); }

    /// Injects now, with the duration that the parameters give. The mask is drawn.
    void inject(Structure& structure, model::Position position, model::Kind kind);
    ThreadClock& clockOf(ThreadID thread) { return clocks.at(thread); }

    SimObject& owner;
    const CHAOSModuleParams& parameters;
    const ThreadID listedThread;
    model::ChaosSource source;

private:
    struct Statistics : statistics::Group {
        explicit Statistics(statistics::Group* parent);

        statistics::Scalar numFaultsInjected;
        statistics::Scalar numBitFlips;
        statistics::Scalar numStuckAtZero;
        statistics::Scalar numStuckAtOne;
        statistics::Scalar numPermanentFaults;
    };

    void planRandom(uint64_t firstCycle);
    OnInjection recorder(Structure& structure, model::Effect effect, model::Duration duration);

    std::deque<ThreadClock> clocks;
    EventFunctionWrapper randomEvent;
    std::optional<Statistics> counts;
    std::ostream* logStream = nullptr;
};

} // namespace gem5::chaos
