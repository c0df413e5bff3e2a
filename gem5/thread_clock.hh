// Drives an agenda of faults from gem5's events. All clocks count from the start of this
// simulation, which may be a checkpoint.
#pragma once

#include "cpu/pc_event.hh"
#include "fault/agenda.hpp"
#include "sim/eventq.hh"
#include "support.hh"

namespace gem5 {
class BaseCPU;
}

namespace gem5::chaos {

/// Before everything else of a tick, and shared with no event of gem5's, whose order so stays.
inline constexpr Event::Priority faultPriority = Event::Debug_Enable_Pri - 1;

class ThreadClock {
public:
    /// Without a CPU there are only cycles, of `period` ticks, and time.
    ThreadClock(SimObject& owner, Tick period, BaseCPU* cpu, ThreadID thread);

    /// Call it from `startup`.
    void start();
    void add(model::Agenda::Entry entry);
    /// Adds an entry whose moment has come, and starts it at once.
    void addDue(model::Agenda::Entry entry) {
        agenda.add(std::move(entry));
        catchUp();
    }
    /// Counts the visits of an address from now on, for entries that come later.
    void countVisits(Addr pc);

    uint64_t now(model::Clock clock) const;
    /// Whether the faults that start now do so between two instructions, where the pc may change.
    bool isAtBoundary() const { return atBoundary; }
    /// Is called before the pc is changed: only PC events look again after that.
    void usePcEvents();
    /// MaxTick if the cycle lies beyond it.
    Tick tickOf(uint64_t cycle) const { return later(cycle, period); }

private:
    class Visit : public PCEvent {
    public:
        Visit(ThreadClock& clock, Addr pc);
        // The thread may be gone by now.
        ~Visit() override { scope = nullptr; }
        void process(ThreadContext*) override { clock.lookAtPc(); }

    private:
        ThreadClock& clock;
    };

    ThreadContext* context() const;
    Tick later(uint64_t count, Tick unit) const;
    static uint64_t bitOf(Addr pc) { return uint64_t{1} << (pc / 2 % 64); }
    void listenForVisits();
    void keepEventsIf(bool isNear);
    void lookAtPc();
    void catchUp();
    void plan();
    void planInstruction();

    SimObject& owner;
    const Tick period;
    BaseCPU* const cpu;
    const ThreadID thread;
    const bool isOutOfOrder;

    model::Agenda agenda;
    bool hasStarted = false;
    Tick firstTick = 0;
    uint64_t firstInstruction = 0;
    uint64_t awaitedInstruction = model::never;
    EventFunctionWrapper tickEvent;
    EventFunctionWrapper instructionEvent;
    bool atBoundary = false;
    std::set<Addr> places;    ///< whose visits are counted
    uint64_t placeFilter = 0; ///< has the bit of each
    bool usesPcEvents;
    std::map<Addr, Visit> visits;
    std::pair<uint64_t, Addr> lastVisit{model::never, 0};
    Listeners commitListener;
    Listeners visitListener;
};

} // namespace gem5::chaos
