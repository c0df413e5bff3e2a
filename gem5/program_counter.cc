// The program counter. Every CPU model lets a PC event change it, so a fault that comes within an
// instruction waits for such an event at the next one.
#include "arch/generic/decoder.hh"
#include "cpu/simple/base.hh"
#include "cpu/simple/exec_context.hh"
#include "o3_parts.hh"
#include "thread_clock.hh"

namespace gem5::chaos {
namespace {

class ProgramCounter : public CpuStructure {
public:
    ProgramCounter(BaseCPU& cpu, ThreadID thread, ThreadClock& clock)
        : CpuStructure(cpu, thread), context(cpu.getContext(thread)), clock(clock) {
        cells = model::NamedCells{{{"", "", registersOf(context).front().cell.bits, false}}};
    }

    std::string whyNoFlipLasts() const override {
        return "on gem5 a flip of pc cannot last, as a trap writes it unseen; make a bit stick";
    }

private:
    class Boundary : public PCEvent {
    public:
        Boundary(ProgramCounter& counter, Addr pc)
            : PCEvent(counter.context, "fault in pc", pc), counter(counter) {}
        // The thread may be gone by now.
        ~Boundary() override { scope = nullptr; }
        void process(ThreadContext*) override { counter.settle(); }

    private:
        ProgramCounter& counter;
    };

    std::string logName(uint64_t) const override { return "pc"; }

    void apply(uint64_t, Forcing forcing) override {
        pending = pending.then(forcing);
        clock.usePcEvents();
        if (!std::exchange(followsRetirement, true)) {
            listeners.add<uint64_t>(cpu, "RetiredInsts", [this](uint64_t) { awaitBoundary(); });
        }
        if (clock.isAtBoundary()) {
            settle();
        } else {
            awaitBoundary();
        }
    }

    void hookWrites() override {
        if (isOutOfOrder(cpu)) {
            // O3 serves no PC event after a trap.
            listeners.add<o3::DynInstPtr>(cpu, "Execute", [this](const auto&) {
                const Addr pc = context->pcState().instAddr();
                if (holds.at(0).apply(pc) != pc) {
                    settle();
                }
            });
        }
    }

    /// The instruction at the pc may or may not have run yet. Events stay, as one cannot be taken
    /// away while they are served.
    void awaitBoundary() {
        if (pending.is_none() && holds.empty()) {
            return;
        }
        const std::unique_ptr<PCStateBase> pc(context->pcState().clone());
        boundaries.try_emplace(pc->instAddr(), *this, pc->instAddr());
        pc->advance();
        boundaries.try_emplace(pc->instAddr(), *this, pc->instAddr());
    }

    void settle() {
        const std::unique_ptr<PCStateBase> pc(context->pcState().clone());
        if (pc->microPC() != 0) {
            return;
        }
        const Addr wanted = std::exchange(pending, {}).then(holds.at(0)).apply(pc->instAddr());
        if (wanted == pc->instAddr()) {
            return;
        }
        pc->set(wanted);
        context->pcState(*pc);
        if (auto* simple = dynamic_cast<BaseSimpleCPU*>(&cpu)) {
            // It may have fetched half of an instruction.
            simple->threadInfo[thread]->fetchOffset = 0;
            context->getDecoderPtr()->reset();
        }
    }

    ThreadContext* const context;
    ThreadClock& clock;
    Forcing pending;
    bool followsRetirement = false;
    std::map<Addr, Boundary> boundaries;
};

} // namespace

std::unique_ptr<Structure> makeProgramCounter(BaseCPU& cpu, ThreadID thread, ThreadClock& clock) {
    requireKnownModel(cpu);
    return std::make_unique<ProgramCounter>(cpu, thread, clock);
}

} // namespace gem5::chaos
