// Architectural registers, and their faults on the CPUs that execute in order.
#include "cpu/minor/cpu.hh"
#include "cpu/simple/base.hh"
#include "cpu/simple/exec_context.hh"
#include "cpu/thread_context.hh"
#include "cpu_structures.hh"
#include "fault/chaos.hpp"
#include "sim/full_system.hh"

#include <bitset>

namespace gem5::chaos {

std::optional<uint64_t> CpuStructure::choose(model::Position position) {
    return cpu.switchedOut() ? std::nullopt : std::optional(position.cell);
}

void CpuStructure::log(std::ostream& out, uint64_t cell, model::Effect effect) {
    const unsigned bits = std::get<model::NamedCells>(cells).cells[cell].bits;
    out << "Cycle: " << cpu.curCycle() << ", CPU: " << cpu.name() << ", Thread: " << thread
        << ", Register: " << logName(cell) << ", FaultType: " << model::chaos_name(effect.kind)
        << ", Mask: " << std::bitset<64>(effect.mask).to_string().substr(64 - bits) << std::endl;
}

bool CpuStructure::seesAllReads() const {
    return !FullSystem && abiOf(cpu.getContext(thread));
}

std::string CpuStructure::whySystemCallsAreUnseen() const {
    return FullSystem || abiOf(cpu.getContext(thread))
               ? ""
               : "on this ISA a flip of a register cannot last, as upset does not know which ones "
                 "a system call uses; make a bit stick";
}

bool CpuStructure::hasBlockedThread() const {
    for (ThreadID other = 0; other < cpu.numThreads; ++other) {
        if (cpu.getContext(other)->status() == ThreadContext::Suspended) {
            return true;
        }
    }
    return false;
}

std::vector<RegId> CpuStructure::readBySystemCall(ThreadContext* context, bool readsAll) {
    std::vector<RegId> read = abiOf(context)->arguments;
    read.push_back(abiOf(context)->number);
    if (readsAll) {
        for (const RegisterCell& entry : registersOf(context)) {
            read.push_back(entry.id);
        }
    }
    for (RegId& id : read) {
        id = id.flatten(*context->getIsaPtr());
    }
    return read;
}

ArchitecturalRegisters::ArchitecturalRegisters(BaseCPU& cpu, ThreadID thread)
    : CpuStructure(cpu, thread), context(cpu.getContext(thread)), registers(registersOf(context)) {
    model::NamedCells layout;
    for (const RegisterCell& entry : registers) {
        layout.cells.push_back(entry.cell);
    }
    cells = layout;
}

std::string ArchitecturalRegisters::logName(uint64_t cell) const {
    const RegisterCell& entry = registers[cell];
    return csprintf("%s[%d]%s", entry.id.className(), entry.id.index(), entry.word ? ".hi" : "");
}

RegId ArchitecturalRegisters::flatten(const RegId& id) const {
    return id.flatten(*context->getIsaPtr());
}

namespace {

CHAOS_REACH(activeThreadOf, BaseSimpleCPU, curThread)

class InOrderRegisters : public ArchitecturalRegisters {
public:
    using ArchitecturalRegisters::ArchitecturalRegisters;

    std::string whyNoFlipLasts() const override {
        return simple ? whySystemCallsAreUnseen()
                      : "on Minor a flip of a register cannot last, as gem5 does not show which "
                        "ones an instruction writes; make a bit stick";
    }

    void beginWatching() override {
        isWatching = simple && cpu.numThreads == 1 && seesAllReads();
        if (!isWatching) {
            return;
        }
        // Before each micro-op, the last one is still there to look at.
        listeners.add<uint64_t>(cpu, "Cycles", [this](uint64_t) {
            retiredBefore = cpu.totalInsts();
            if (const StaticInstPtr& last = simple->curStaticInst;
                last && last->isMicroop() && !last->isLastMicroop()) {
                watchSources(*last);
            }
        });
        listeners.add<uint64_t>(cpu, "RetiredInsts", [this](uint64_t) {
            const StaticInst& instruction = *simple->curStaticInst;
            watchSources(instruction);
            for (int index = 0; index < instruction.numDestRegs(); ++index) {
                const uint64_t key = keyOf(flatten(instruction.destRegIdx(index)));
                fates.overwrite(key);
                wires.touch(key);
            }
        });
    }

    bool awaitAccess(uint64_t cell, bool, model::Tripwires::Alarm alarm) override {
        if (!isWatching || hasBlockedThread()) {
            return false;
        }
        wires.add(keyOf(flatten(registers[cell].id)), std::move(alarm));
        return true;
    }

    uint64_t alarmDelay() const override { return cpu.totalInsts() - retiredBefore; }

    void watch(uint64_t cell, uint64_t, model::Suspect suspect) override {
        if (isWatching && !hasBlockedThread()) {
            fates.add(keyOf(flatten(registers[cell].id)), suspect);
        } else {
            *suspect.is_live = true;
        }
    }

    void watchSystemCall(ThreadContext* caller, bool readsAll) override {
        if (isWatching && caller == context) {
            for (const RegId& id : readBySystemCall(context, readsAll)) {
                read(id);
            }
        }
    }

private:
    void read(const RegId& flat) {
        fates.read(keyOf(flat));
        wires.touch(keyOf(flat));
    }

    void watchSources(const StaticInst& instruction) {
        for (int index = 0; index < instruction.numSrcRegs(); ++index) {
            read(flatten(instruction.srcRegIdx(index)));
        }
        if (instruction.isNonSpeculative()) {
            watchSystemCall(context, false);
        }
    }

    void apply(uint64_t cell, Forcing forcing) override {
        const RegisterCell& entry = registers[cell];
        if (entry.id.is(VecRegClass)) {
            uint64_t& word = static_cast<uint64_t*>(context->getWritableReg(entry.id))[entry.word];
            word = forcing.apply(word);
        } else {
            context->setReg(entry.id, forcing.apply(context->getReg(entry.id)));
        }
    }

    void hookWrites() override {
        for (const char* point : {"Cycles", "RetiredInsts"}) {
            listeners.add<uint64_t>(cpu, point, [this](uint64_t) { reapply(); });
        }
    }

    void hookInversions() override {
        operationsSeen = simple->threadInfo[thread]->numOp;
        listeners.add<uint64_t>(cpu, "Cycles", [this](uint64_t) { settleInversions(); });
        listeners.add<uint64_t>(cpu, "RetiredInsts", [this](uint64_t) {
            settleInversions();
            // gem5 serves a system call after this probe.
            awaitsResult = !FullSystem && simple->curStaticInst->isSyscall() &&
                           activeThreadOf(*simple) == thread;
        });
    }

    /// An operation is counted only if it has not trapped, and so has written its results.
    void settleInversions() override {
        if (std::exchange(awaitsResult, false)) {
            invertWritten(abiOf(context)->result);
        }
        const SimpleExecContext& state = *simple->threadInfo[thread];
        if (std::exchange(operationsSeen, state.numOp) != state.numOp && state.readPredicate()) {
            for (int index = 0; index < simple->curStaticInst->numDestRegs(); ++index) {
                invertWritten(simple->curStaticInst->destRegIdx(index));
            }
        }
    }

    void invertWritten(const RegId& id) {
        holds.for_each(0, registers.size(), [&](uint64_t cell, Forcing) {
            if (flatten(registers[cell].id) == flatten(id)) {
                invertAgain(cell, cell + 1);
            }
        });
    }

    /// Null on Minor, which does not show the instruction that it executes.
    BaseSimpleCPU* const simple = dynamic_cast<BaseSimpleCPU*>(&cpu);
    bool isWatching = false;
    model::CellFates fates;
    model::Tripwires wires;
    uint64_t retiredBefore = 0; ///< the present micro-op
    Counter operationsSeen = 0;
    bool awaitsResult = false;
};

} // namespace

void requireKnownModel(BaseCPU& cpu) {
    if (!isOutOfOrder(cpu) && !dynamic_cast<BaseSimpleCPU*>(&cpu) &&
        !dynamic_cast<MinorCPU*>(&cpu)) {
        throw InputError(cpu.name() + " keeps its registers out of reach; use the atomic, timing, "
                                      "Minor or O3 model");
    }
}

std::unique_ptr<Structure> makeRegisters(BaseCPU& cpu, ThreadID thread) {
    requireKnownModel(cpu);
    if (isOutOfOrder(cpu)) {
        return makeRenamedRegisters(cpu, thread);
    }
    return std::make_unique<InOrderRegisters>(cpu, thread);
}

} // namespace gem5::chaos
