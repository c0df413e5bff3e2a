// Architectural registers, and their faults on the CPUs that execute in order.
#include "cpu/minor/cpu.hh"
#include "cpu/simple/base.hh"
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

class InOrderRegisters : public ArchitecturalRegisters {
public:
    using ArchitecturalRegisters::ArchitecturalRegisters;

    void beginWatching() override {
        // Minor does not show which instruction it executes.
        auto* simple = dynamic_cast<BaseSimpleCPU*>(&cpu);
        isWatching = simple && cpu.numThreads == 1 && seesAllReads();
        if (!isWatching) {
            return;
        }
        // Before each micro-op, the last one is still there to look at.
        listeners.add<uint64_t>(cpu, "Cycles", [this, simple](uint64_t) {
            if (simple->curStaticInst) {
                watchSources(*simple->curStaticInst);
            }
        });
        listeners.add<uint64_t>(cpu, "RetiredInsts", [this, simple](uint64_t) {
            const StaticInst& instruction = *simple->curStaticInst;
            watchSources(instruction);
            for (int index = 0; index < instruction.numDestRegs(); ++index) {
                fates.overwrite(keyOf(flatten(instruction.destRegIdx(index))));
            }
        });
    }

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
                fates.read(keyOf(id));
            }
        }
    }

private:
    void watchSources(const StaticInst& instruction) {
        for (int index = 0; index < instruction.numSrcRegs(); ++index) {
            fates.read(keyOf(flatten(instruction.srcRegIdx(index))));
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

    bool isWatching = false;
    model::CellFates fates;
};

} // namespace

std::unique_ptr<Structure> makeRegisters(BaseCPU& cpu, ThreadID thread) {
    if (isOutOfOrder(cpu)) {
        return makeRenamedRegisters(cpu, thread);
    }
    if (!dynamic_cast<BaseSimpleCPU*>(&cpu) && !dynamic_cast<MinorCPU*>(&cpu)) {
        throw InputError(cpu.name() + " keeps its registers out of reach; use the atomic, timing, "
                                      "Minor or O3 model");
    }
    return std::make_unique<InOrderRegisters>(cpu, thread);
}

} // namespace gem5::chaos
