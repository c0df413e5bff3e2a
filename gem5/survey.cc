#include "survey.hh"

#include "cpu/base.hh"
#include "cpu/thread_context.hh"
#include "injection.hh"
#include "isa.hh"

namespace gem5::chaos {

void Survey::tapRequesters(const PortTap::Hooks& hooks) {
    const UpsetRunParams& parameters = machine.parameters;
    for (size_t index = 0; index < parameters.requesters.size(); ++index) {
        taps.emplace_back(parameters.requesters[index]->getPort(parameters.requesterPorts[index],
                                                                parameters.requesterIndices[index]),
                          hooks);
    }
}

void Survey::watch(const std::vector<std::vector<model::Fault>>& runs) {
    for (const std::vector<model::Fault>& faults : runs) {
        Verdict& verdict = runVerdicts.emplace_back();
        for (const model::Fault& fault : faults) {
            watch(fault, verdict);
        }
    }
    if (!machine.parameters.isCoherent) {
        return;
    }
    PortTap::Hooks hooks;
    hooks.before = [this](const Access& access) {
        if (!access.isSnoop) {
            machine.copies.begin(access.request, access.span, access.reads, access.isPlainStore);
        }
    };
    hooks.after = [this](const Access& access, Delivery delivery) {
        if (!access.isSnoop && delivery != Delivery::pending) {
            machine.copies.complete(access.request, access.span.address,
                                    delivery == Delivery::done);
        }
    };
    hooks.answered = [this](const void* request, Addr address, bool succeeded) {
        machine.copies.complete(request, address, succeeded);
    };
    tapRequesters(hooks);
}

void Survey::watch(const model::Fault& fault, Verdict& verdict) {
    Structure* structure = nullptr;
    model::Position position;
    if (fault.site.structure != "mark") {
        structure = &machine.structure(fault.site.structure);
        position = model::find_position(structure->layout(), fault);
        if (watched.insert(structure).second) {
            structure->beginWatching();
        }
    }
    // A fault that comes again is watched from its first moment as if it held throughout.
    model::Agenda::Entry entry = entryFor(fault.trigger);
    const bool comesAtEachVisit =
        entry.clock == model::Clock::visit && entry.count == model::Trigger::each_visit;
    const bool recurs = comesAtEachVisit || fault.duration.period != 0;
    const bool lasts = recurs || fault.duration.span != 0;
    entry.count = comesAtEachVisit ? 1 : entry.count;
    entry.start = [=, mask = fault.effect.mask, &verdict] {
        verdict.fired = std::min(verdict.fired, curTick());
        if (const auto cell = structure ? structure->choose(position) : std::nullopt) {
            follow(*structure, *cell, mask, lasts, verdict);
        } else {
            verdict.isLive |= recurs; // its site may exist the next time
        }
    };
    machine.clocks.at(fault.cpu).add(std::move(entry));
}

void Survey::follow(Structure& structure, uint64_t cell, uint64_t mask, bool lasts,
                    Verdict& verdict) {
    if (verdict.injection.tick == MaxTick) {
        verdict.injection = {machine.instructions(), curTick()};
        verdict.part = structure.partOf(cell);
    }
    structure.watch(cell, mask, {&verdict.isLive, lasts});
    if (verdict.access.tick != MaxTick) {
        return;
    }
    verdict.seesAccess &= structure.awaitAccess(cell, lasts, [this, &structure, &verdict] {
        if (verdict.access.tick == MaxTick && verdict.seesAccess) {
            const uint64_t retired = machine.instructions() - structure.alarmDelay();
            verdict.access = {std::max(retired, verdict.injection.instructions), curTick()};
        }
    });
}

void Survey::watchSystemCall(ThreadContext* thread, bool readsAll) {
    for (Structure* structure : watched) {
        structure->watchSystemCall(thread, readsAll);
    }
}

std::vector<std::vector<uint64_t>> Survey::verdicts() {
    for (Structure* structure : watched) {
        structure->endWatching();
    }
    std::vector<std::vector<uint64_t>> rows;
    for (const Verdict& verdict : runVerdicts) {
        rows.push_back({verdict.fired, verdict.isLive, uint64_t(verdict.part),
                        verdict.injection.instructions, verdict.injection.tick,
                        verdict.access.instructions, verdict.access.tick});
    }
    return rows;
}

void Survey::recordReads() {
    constexpr Addr lineSize = 64;
    PortTap::Hooks hooks;
    hooks.before = [this](const Access& access) {
        const Addr end = access.span.address + access.span.size;
        for (Addr line = access.span.address / lineSize; access.reads && line * lineSize < end;
             ++line) {
            lines.insert(line);
        }
    };
    tapRequesters(hooks);
}

void Survey::followFunction(Addr entry) {
    ThreadContext* const thread = machine.threads.front();
    ThreadClock& clock = machine.clocks.front();
    const LinuxAbi* const abi = abiOf(thread);
    if (!abi) {
        throw InputError("a function cannot be a window on this ISA; give two triggers");
    }
    const auto isInside = [this] { return spans.size() % 2 == 1; };
    const auto enter = [=, &clock] {
        if (!isInside()) {
            spans.push_back(clock.now(model::Clock::cycle));
            stackAtEntry = thread->getReg(abi->stackPointer);
            returnAddress = abi->returnAddress ? thread->getReg(*abi->returnAddress) : 0;
        }
    };
    clock.add({model::Clock::visit, model::Trigger::each_visit, entry, {}, enter, {}});
    listeners.add<uint64_t>(*thread->getCpuPtr(), "RetiredInstsPC", [=, &clock](uint64_t pc) {
        if (!isInside()) {
            return;
        }
        const Addr stack = thread->getReg(abi->stackPointer);
        if (abi->returnAddress ? pc == returnAddress && stack >= stackAtEntry
                               : stack > stackAtEntry) {
            spans.push_back(clock.now(model::Clock::cycle));
        }
    });
}

} // namespace gem5::chaos
