#include "thread_clock.hh"

#include "cpu/simple/atomic.hh"
#include "cpu/simple_thread.hh"
#include "cpu/thread_context.hh"
#include "o3_parts.hh"
#include "sim/core.hh"
#include "sim/full_system.hh"
#include "sim/system.hh"

namespace gem5::chaos {

using model::Clock;

ThreadClock::Visit::Visit(ThreadClock& clock, Addr pc)
    : PCEvent(clock.context(), "fault trigger", pc), clock(clock) {}

ThreadClock::ThreadClock(SimObject& owner, Tick period, BaseCPU* cpu, ThreadID thread)
    : owner(owner), period(period), cpu(cpu), thread(thread),
      isOutOfOrder(dynamic_cast<o3::CPU*>(cpu) != nullptr),
      agenda([this](Clock clock) { return now(clock); }),
      tickEvent([this] { catchUp(); }, owner.name(), false, faultPriority),
      instructionEvent(
          [this] {
              // Minor counts an instruction before it moves the pc on.
              atBoundary = dynamic_cast<BaseSimpleCPU*>(this->cpu) != nullptr;
              catchUp();
              atBoundary = false;
          },
          owner.name()),
      usesPcEvents(FullSystem || isOutOfOrder) {}

ThreadContext* ThreadClock::context() const {
    return cpu->getContext(thread);
}

void ThreadClock::start() {
    hasStarted = true;
    firstTick = curTick();
    firstInstruction = cpu ? context()->getCurrentInstCount() : 0;
    catchUp();
}

void ThreadClock::add(model::Agenda::Entry entry) {
    if (!cpu && (entry.clock == Clock::instruction || entry.clock == Clock::visit)) {
        throw InputError("the triggers insn: and pc: need a CPU; set the parameter cpu");
    }
    if (entry.clock == Clock::visit) {
        countVisits(entry.pc);
    }
    agenda.add(std::move(entry));
    if (hasStarted) {
        plan();
    }
}

void ThreadClock::countVisits(Addr pc) {
    if (places.empty()) {
        listenForVisits();
    }
    places.insert(pc);
    placeFilter |= bitOf(pc);
    if (usesPcEvents || !dynamic_cast<AtomicSimpleCPU*>(cpu)) {
        visits.try_emplace(pc, *this, pc);
    }
}

void ThreadClock::usePcEvents() {
    usesPcEvents = true;
    keepEventsIf(true);
}

void ThreadClock::listenForVisits() {
    if (isOutOfOrder) {
        // O3 serves PC events after a commit, so it misses the first instruction after a trap.
        o3::Commit& commit = commitStageOf(outOfOrder(*cpu));
        visitListener.addTrigger<o3::DynInstPtr>(*cpu, "Execute", [this, &commit](const auto&) {
            if ((placeFilter & bitOf(commit.pcState(thread).instAddr())) != 0) {
                lookAtPc();
            }
        });
        return;
    }
    // A search among PC events for each instruction would cost the other models up to 2%.
    const auto* state = dynamic_cast<const SimpleThread*>(context());
    if (!usesPcEvents && dynamic_cast<AtomicSimpleCPU*>(cpu)) {
        // This probe comes just before that search, with only interrupts in between.
        visitListener.addTrigger<uint64_t>(*cpu, "Cycles", [this, state](uint64_t) {
            if ((placeFilter & bitOf(state->SimpleThread::pcState().instAddr())) != 0) {
                lookAtPc();
            }
        });
    } else if (!usesPcEvents && state && cpu->system->threads.size() == 1) {
        // Nothing else sets a lone thread's pc, so the events are needed only next to a place.
        visitListener.add<uint64_t>(*cpu, "RetiredInsts", [this, state](uint64_t) {
            const auto& pc = state->SimpleThread::pcState().as<GenericISA::PCStateWithNext>();
            if ((placeFilter & (bitOf(pc.pc()) | bitOf(pc.npc()))) != 0 || !visits.empty()) {
                keepEventsIf(places.count(pc.pc()) != 0 || places.count(pc.npc()) != 0);
            }
        });
    } else {
        usePcEvents();
    }
}

void ThreadClock::keepEventsIf(bool isNear) {
    if (isNear || usesPcEvents) {
        for (const Addr pc : places) {
            visits.try_emplace(pc, *this, pc);
        }
        return;
    }
    for (auto& [pc, visit] : visits) {
        visit.remove();
    }
    visits.clear();
}

uint64_t ThreadClock::now(Clock clock) const {
    switch (clock) {
    case Clock::cycle: return (curTick() - firstTick) / period;
    case Clock::time: return (curTick() - firstTick) / sim_clock::as_int::ns;
    default: return context()->getCurrentInstCount() - firstInstruction;
    }
}

Tick ThreadClock::later(uint64_t count, Tick unit) const {
    return count > (MaxTick - firstTick) / unit ? MaxTick : firstTick + count * unit;
}

void ThreadClock::lookAtPc() {
    const PCStateBase& pc = context()->pcState();
    if (pc.microPC() != 0 || places.count(pc.instAddr()) == 0) {
        return;
    }
    // A CPU may stay at one instruction over several fetches and cycles.
    const std::pair visit(now(Clock::instruction), pc.instAddr());
    if (std::exchange(lastVisit, visit) != visit) {
        atBoundary = true;
        agenda.visit(visit.second);
        atBoundary = false;
        plan();
    }
}

void ThreadClock::catchUp() {
    agenda.catch_up();
    plan();
}

void ThreadClock::plan() {
    const Tick tick = std::min(tickOf(agenda.next(Clock::cycle)),
                               later(agenda.next(Clock::time), sim_clock::as_int::ns));
    if (tick != MaxTick) {
        owner.reschedule(tickEvent, std::max(tick, curTick()), true);
    }
    awaitedInstruction = agenda.next(Clock::instruction);
    if (awaitedInstruction != model::never) {
        planInstruction();
    }
}

void ThreadClock::planInstruction() {
    if (!isOutOfOrder) {
        if (instructionEvent.scheduled()) {
            context()->descheduleInstCountEvent(&instructionEvent);
        }
        context()->scheduleInstCountEvent(
            &instructionEvent, std::max(model::later_by(firstInstruction, awaitedInstruction),
                                        context()->getCurrentInstCount()));
    } else if (commitListener.empty()) {
        // O3 serves its instruction events before the commit map has the instruction's results.
        commitListener.addTrigger<o3::DynInstPtr>(*cpu, "Commit", [this](const auto&) {
            if (now(Clock::instruction) >= awaitedInstruction) {
                catchUp();
            }
        });
    }
}

} // namespace gem5::chaos
