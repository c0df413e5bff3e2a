// The structures of a CPU. Each function throws InputError if the CPU's model has no such thing.
#pragma once

#include "base/types.hh"
#include "isa.hh"
#include "structure.hh"

namespace gem5 {
class BaseCPU;
}

namespace gem5::chaos {

class ThreadClock;

void requireKnownModel(BaseCPU& cpu);
std::unique_ptr<Structure> makeRegisters(BaseCPU& cpu, ThreadID thread);
std::unique_ptr<Structure> makeProgramCounter(BaseCPU& cpu, ThreadID thread, ThreadClock& clock);

bool isOutOfOrder(BaseCPU& cpu);
std::unique_ptr<Structure> makeRenamedRegisters(BaseCPU& cpu, ThreadID thread);
std::unique_ptr<Structure> makePhysicalRegisters(BaseCPU& cpu, bool floating);
std::unique_ptr<Structure> makeLoadStoreQueue(BaseCPU& cpu, ThreadID thread);

/// What the structures of a CPU share.
class CpuStructure : public Structure {
public:
    CpuStructure(BaseCPU& cpu, ThreadID thread) : cpu(cpu), thread(thread) {}

    /// A CPU that is switched out has no state.
    std::optional<uint64_t> choose(model::Position position) override;
    void log(std::ostream& out, uint64_t cell, model::Effect effect) override;

protected:
    /// As in CHAOS's log: a class of registers and an index.
    virtual std::string logName(uint64_t cell) const = 0;
    /// Whether we see every read of a register. gem5 reads them unseen to take an interrupt.
    bool seesAllReads() const;
    /// gem5 tries a blocked system call again by itself, and reads its arguments unseen.
    bool hasBlockedThread() const;
    /// The registers that gem5 reads for a system call or an m5op, flattened.
    static std::vector<RegId> readBySystemCall(ThreadContext* context, bool readsAll);

    /// For `whyNoFlipLasts`, of registers that a system call may read and write.
    std::string whySystemCallsAreUnseen() const;

    static uint64_t keyOf(RegClassType type, RegIndex index) {
        return uint64_t(type) << 32 | index;
    }
    static uint64_t keyOf(const RegId& flat) { return keyOf(flat.classValue(), flat.index()); }

    BaseCPU& cpu;
    const ThreadID thread;
    Listeners listeners;
};

/// The registers that a program sees.
class ArchitecturalRegisters : public CpuStructure {
public:
    ArchitecturalRegisters(BaseCPU& cpu, ThreadID thread);

protected:
    std::string logName(uint64_t cell) const override;
    RegId flatten(const RegId& id) const;

    ThreadContext* const context;
    const std::vector<RegisterCell> registers;
};

} // namespace gem5::chaos
