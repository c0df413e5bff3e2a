#include "injector.hh"

#include "base/output.hh"
#include "cpu/base.hh"
#include "fault/syntax.hpp"

#include <random>

namespace gem5::chaos {
namespace {

model::ChaosSettings settingsOf(const CHAOSModuleParams& parameters, uint64_t mask) {
    return {parameters.probability,
            parameters.firstClock,
            parameters.lastClock,
            parameters.faultType,
            {parameters.bitFlipProb, parameters.stuckAtZeroProb, parameters.stuckAtOneProb},
            mask,
            parameters.bitsToChange,
            parameters.faultDuration,
            parameters.faultPeriod};
}

/// Scripts for the published modules count on a different fault in each run.
uint64_t seedOf(const CHAOSModuleParams& parameters) {
    if (parameters.seed != 0 || parameters.probability == 0) {
        return parameters.seed;
    }
    std::random_device device;
    const uint64_t seed = (uint64_t{device()} << 32 | device()) | 1;
    inform("%s: seed=%d repeats this run's faults", parameters.name, seed);
    return seed;
}

} // namespace

Injector::Statistics::Statistics(statistics::Group* parent)
    : statistics::Group(parent),
      ADD_STAT(numFaultsInjected, statistics::units::Count::get(), "Faults injected"),
      ADD_STAT(numBitFlips, statistics::units::Count::get(), "Faults that flipped bits"),
      ADD_STAT(numStuckAtZero, statistics::units::Count::get(), "Faults that stuck bits at 0"),
      ADD_STAT(numStuckAtOne, statistics::units::Count::get(), "Faults that stuck bits at 1"),
      ADD_STAT(numPermanentFaults, statistics::units::Count::get(), "Faults that never end") {}

Injector::Injector(SimObject& owner, const CHAOSModuleParams& parameters, const Target& target)
    : owner(owner), parameters(parameters), listedThread(std::max(parameters.thread, 0)),
      source(settingsOf(parameters, target.mask), target.width,
             {seedOf(parameters), parameters.name, 0}),
      randomEvent(
          [this] {
              injectRandom();
              planRandom(clocks.front().now(model::Clock::cycle) + 1);
          },
          owner.name(), false, faultPriority) {
    const ThreadID threads = parameters.cpu ? parameters.cpu->numThreads : 1;
    if (parameters.thread < -1 || parameters.thread >= threads) {
        throw InputError(csprintf("thread must be from 0 to %d, or -1", threads - 1));
    }
    for (ThreadID thread = 0; thread < threads; ++thread) {
        clocks.emplace_back(owner, target.period, parameters.cpu, thread);
    }
    if (parameters.probability == 0 && parameters.faults.empty()) {
        return;
    }
    warn_if(source.replaced_weights() && parameters.faultType == "random",
            "%s: bitFlipProb, stuckAtZeroProb and stuckAtOneProb do not sum to 1, so their "
            "defaults apply",
            owner.name());
    counts.emplace(&owner);
    // Modules of one kind share their file.
    logStream = simout.findOrCreate(target.logFile)->stream();
}

void Injector::start() {
    for (const std::string& text : parameters.faults) {
        for (const model::Fault& fault : model::parse_faults(text)) {
            if (fault.cpu != 0) {
                throw InputError(
                    "a module's faults take no cpu=; set its parameters cpu and thread");
            }
            Structure& structure = structureOf(fault.site);
            clockOf(listedThread)
                .add(
                    injecting(fault, structure, recorder(structure, fault.effect, fault.duration)));
        }
    }
    for (ThreadClock& clock : clocks) {
        clock.start();
    }
    if (parameters.probability > 0) {
        startRandom();
    }
}

void Injector::planRandom(uint64_t firstCycle) {
    const Tick tick = clocks.front().tickOf(source.draw_cycle(firstCycle));
    if (tick != MaxTick) {
        owner.schedule(randomEvent, tick);
    }
}

void Injector::inject(Structure& structure, model::Position position, model::Kind kind) {
    const model::Effect effect{kind, source.draw_mask(position.bits)};
    model::Agenda::Entry entry;
    entry.count = clocks.front().now(model::Clock::cycle);
    entry.duration = source.duration_of(kind);
    const OnInjection record = recorder(structure, effect, entry.duration);
    clocks.front().addDue(injecting(std::move(entry), structure, position, effect, record));
}

OnInjection Injector::recorder(Structure& structure, model::Effect effect,
                               model::Duration duration) {
    return [=, &structure](uint64_t cell) {
        ++counts->numFaultsInjected;
        counts->numBitFlips += effect.kind == model::Kind::flip;
        counts->numStuckAtZero += effect.kind == model::Kind::stuck0;
        counts->numStuckAtOne += effect.kind == model::Kind::stuck1;
        counts->numPermanentFaults += duration.span == model::Duration::permanent;
        if (parameters.writeLog) {
            structure.log(*logStream, cell, effect);
        }
    };
}

} // namespace gem5::chaos
