// The O3 CPU's registers, as the program names them and as the physical files hold them.
#include "o3_parts.hh"
#include "sim/full_system.hh"

namespace gem5::chaos {
namespace {

using o3::DynInstPtr;

void force(o3::CPU& core, PhysRegIdPtr physical, unsigned word, Forcing forcing) {
    o3::PhysRegFile& file = registerFileOf(core);
    if (physical->is(VecRegClass)) {
        uint64_t& value = static_cast<uint64_t*>(file.getWritableReg(physical))[word];
        value = forcing.apply(value);
    } else {
        file.setReg(physical, forcing.apply(file.getReg(physical)));
    }
}

/// Adds to a structure the watching of physical registers, and flips that last.
template <class Base>
class Renamed : public Base {
public:
    Renamed(BaseCPU& cpu, ThreadID thread) : Base(cpu, thread), core(outOfOrder(cpu)) {}

    std::string whyNoFlipLasts() const override { return this->whySystemCallsAreUnseen(); }

    void beginWatching() override {
        isWatching = this->seesAllReads();
        if (!isWatching) {
            return;
        }
        this->listeners.template add<DynInstPtr>(core, "Execute", [this](const DynInstPtr& inst) {
            if (inst->isSquashed()) {
                return;
            }
            watchSources(inst);
            // Nothing reads a result before it is written, which comes after this.
            for (size_t index = 0; index < inst->numDestRegs(); ++index) {
                if (!inst->renamedDestIdx(index)->isPinned()) {
                    physicalFates.overwrite(physicalKey(inst->renamedDestIdx(index)));
                }
                architecturalWires.touch(Base::keyOf(inst->flattenedDestIdx(index)));
                physicalWires.touch(physicalKey(inst->renamedDestIdx(index)));
            }
            if (inst->isNonSpeculative()) {
                watchSystemCall(inst->tcBase(), false);
            }
        });
        // A load may read a source again as it completes, to merge it with its data.
        this->listeners.template add<DynInstPtr>(core, "ToCommit", [this](const DynInstPtr& inst) {
            if (inst->isMemRef() || !inst->readPredicate()) {
                watchSources(inst);
            }
        });
    }

    void watchSystemCall(ThreadContext* caller, bool readsAll) override {
        if (isWatching && caller->getCpuPtr() == &core) {
            for (const RegId& id : Base::readBySystemCall(caller, readsAll)) {
                read(id, commitMapsOf(core)[caller->threadId()].lookup(id));
            }
        }
    }

protected:
    static uint64_t physicalKey(PhysRegIdPtr id) {
        return Base::keyOf(id->classValue(), id->index());
    }

    void follow(model::CellFates& fates, uint64_t key, model::Suspect suspect) {
        if (isWatching && !this->hasBlockedThread()) {
            fates.add(key, suspect);
        } else {
            *suspect.is_live = true;
        }
    }

    bool await(model::Tripwires& wires, uint64_t key, model::Tripwires::Alarm alarm) {
        if (!isWatching || this->hasBlockedThread()) {
            return false;
        }
        wires.add(key, std::move(alarm));
        return true;
    }

    /// Which word of an operand the cell is, if any.
    virtual std::optional<unsigned> wordOf(uint64_t cell, ThreadID reader, const RegId& flat,
                                           PhysRegIdPtr physical) const = 0;

    o3::CPU& core;
    model::CellFates physicalFates;
    model::CellFates architecturalFates;
    model::Tripwires physicalWires;
    model::Tripwires architecturalWires;

private:
    struct Inversion {
        PhysRegIdPtr physical;
        unsigned word;
        uint64_t mask;
    };

    /// A value in flight may be squashed or committed, so operands are inverted as they are read.
    bool storesInversions() const override { return false; }

    void hookInversions() override {
        this->listeners.template add<DynInstPtr>(core, "Execute", [this](const DynInstPtr& inst) {
            restoreOperands();
            if (inst->isSquashed()) {
                return;
            }
            ThreadContext* const reader = inst->tcBase();
            for (size_t index = 0; index < inst->numSrcRegs(); ++index) {
                invertOperand(inst->threadNumber,
                              inst->srcRegIdx(index).flatten(*reader->getIsaPtr()),
                              inst->renamedSrcIdx(index));
            }
            if (inst->isSyscall() && !FullSystem) {
                invertArguments(reader);
            }
        });
        this->listeners.template add<DynInstPtr>(core, "ToCommit", [this](const DynInstPtr& inst) {
            if (!inst->isSyscall()) {
                restoreOperands();
            }
        });
    }

    /// Nothing else of the thread executes before gem5 has served the call, and written its result.
    void invertArguments(ThreadContext* caller) {
        const auto& map = commitMapsOf(core)[caller->threadId()];
        for (const RegId& id : Base::readBySystemCall(caller, false)) {
            invertOperand(caller->threadId(), id, map.lookup(id));
        }
        const PhysRegIdPtr result = map.lookup(abiOf(caller)->result.flatten(*caller->getIsaPtr()));
        const auto isResult = [=](const Inversion& each) { return each.physical == result; };
        inverted.erase(std::remove_if(inverted.begin(), inverted.end(), isResult), inverted.end());
    }

    void invertOperand(ThreadID reader, const RegId& flat, PhysRegIdPtr physical) {
        const auto isSame = [=](const Inversion& each) { return each.physical == physical; };
        if (std::any_of(inverted.begin(), inverted.end(), isSame)) {
            return;
        }
        this->holds.for_each(0, ~uint64_t{0}, [&](uint64_t cell, Forcing held) {
            if (const auto word = wordOf(cell, reader, flat, physical)) {
                force(core, physical, *word, Forcing::flip(held.flipped()));
                inverted.push_back({physical, *word, held.flipped()});
            }
        });
    }

    void restoreOperands() {
        for (const Inversion& each : inverted) {
            force(core, each.physical, each.word, Forcing::flip(each.mask));
        }
        inverted.clear();
    }

    void read(const RegId& flat, PhysRegIdPtr physical) {
        architecturalFates.read(Base::keyOf(flat));
        physicalFates.read(physicalKey(physical));
        architecturalWires.touch(Base::keyOf(flat));
        physicalWires.touch(physicalKey(physical));
    }

    void watchSources(const DynInstPtr& inst) {
        const BaseISA& isa = *inst->tcBase()->getIsaPtr();
        for (size_t index = 0; index < inst->numSrcRegs(); ++index) {
            read(inst->srcRegIdx(index).flatten(isa), inst->renamedSrcIdx(index));
        }
        for (size_t index = 0; !inst->readPredicate() && index < inst->numDestRegs(); ++index) {
            read(inst->flattenedDestIdx(index), inst->prevDestIdx(index));
        }
    }

    bool isWatching = false;
    std::vector<Inversion> inverted;
};

/// A transient fault hits the physical register in the commit map. A stuck bit follows the name.
class RenamedRegisters : public Renamed<ArchitecturalRegisters> {
public:
    using Renamed::Renamed;

    void watch(uint64_t cell, uint64_t, model::Suspect suspect) override {
        if (suspect.lasts) {
            follow(architecturalFates, keyOf(flatten(registers[cell].id)), suspect);
        } else {
            follow(physicalFates, physicalKey(committed(cell)), suspect);
        }
    }

    bool awaitAccess(uint64_t cell, bool lasts, model::Tripwires::Alarm alarm) override {
        return lasts ? await(architecturalWires, keyOf(flatten(registers[cell].id)), alarm)
                     : await(physicalWires, physicalKey(committed(cell)), alarm);
    }

private:
    std::optional<unsigned> wordOf(uint64_t cell, ThreadID reader, const RegId& flat,
                                   PhysRegIdPtr) const override {
        const bool isOurs = reader == thread && flatten(registers[cell].id) == flat;
        return isOurs ? std::optional(registers[cell].word) : std::nullopt;
    }

    PhysRegIdPtr committed(uint64_t cell) const {
        return commitMapsOf(core)[thread].lookup(flatten(registers[cell].id));
    }

    void apply(uint64_t cell, Forcing forcing) override {
        force(core, committed(cell), registers[cell].word, forcing);
    }

    void holdOperand(const RegId& flat, PhysRegIdPtr physical) {
        holds.for_each(0, registers.size(), [&](uint64_t cell, Forcing held) {
            if (flatten(registers[cell].id) == flat) {
                force(core, physical, registers[cell].word, held.stuck_part());
            }
        });
    }

    void hookWrites() override {
        const auto isOurs = [this](const DynInstPtr& inst) {
            return !holds.empty() && inst->threadNumber == thread && !inst->isSquashed();
        };
        listeners.add<DynInstPtr>(core, "Execute", [=](const DynInstPtr& inst) {
            if (isOurs(inst)) {
                reapply(); // a system call writes the commit map's registers
                for (size_t index = 0; index < inst->numSrcRegs(); ++index) {
                    holdOperand(flatten(inst->srcRegIdx(index)), inst->renamedSrcIdx(index));
                }
            }
        });
        listeners.add<DynInstPtr>(core, "ToCommit", [=](const DynInstPtr& inst) {
            for (size_t index = 0; isOurs(inst) && index < inst->numDestRegs(); ++index) {
                holdOperand(inst->flattenedDestIdx(index), inst->renamedDestIdx(index));
            }
        });
    }
};

class PhysicalRegisters : public Renamed<CpuStructure> {
public:
    PhysicalRegisters(BaseCPU& cpu, bool floating) : Renamed(cpu, 0) {
        // The file, and the width, of the program's own registers of this kind.
        const std::vector<RegisterCell> named = registersOf(cpu.getContext(0));
        const RegisterCell& example = floating ? named.back() : named.front();
        const RegClassType type = example.id.classValue();
        const BaseO3CPUParams& parameters = parametersOf(core);
        if (type == VecElemClass) {
            throw InputError("the physical floating-point registers of AArch32 cannot be hit");
        }
        words = type == VecRegClass ? 2 : 1;
        const unsigned count = type == IntRegClass     ? parameters.numPhysIntRegs
                               : type == FloatRegClass ? parameters.numPhysFloatRegs
                                                       : parameters.numPhysVecRegs;
        model::NamedCells layout;
        for (unsigned index = 0; index < count; ++index) {
            ids.emplace_back(example.id.regClass(), index, 0);
            for (unsigned word = 0; word < words; ++word) {
                layout.cells.push_back(
                    {std::to_string(index) + (word ? ".hi" : ""), "", example.cell.bits, floating});
            }
        }
        cells = layout;
    }

    void watch(uint64_t cell, uint64_t, model::Suspect suspect) override {
        follow(physicalFates, physicalKey(&ids[cell / words]), suspect);
    }

    bool awaitAccess(uint64_t cell, bool, model::Tripwires::Alarm alarm) override {
        return await(physicalWires, physicalKey(&ids[cell / words]), alarm);
    }

    Part partOf(uint64_t cell) override {
        const PhysRegIdPtr id = &ids[cell / words];
        for (ThreadID owner = 0; owner < core.numThreads; ++owner) {
            const BaseISA& isa = *core.getContext(owner)->getIsaPtr();
            for (const RegId& flat : *isa.regClasses().at(id->classValue())) {
                if (physicalKey(commitMapsOf(core)[owner].lookup(flat)) == physicalKey(id)) {
                    return Part::architectural;
                }
            }
        }
        // The list can be read only by emptying it.
        o3::UnifiedFreeList unused = freeListOf(core);
        while (unused.hasFreeRegs(id->classValue())) {
            if (physicalKey(unused.getReg(id->classValue())) == physicalKey(id)) {
                return Part::unused;
            }
        }
        return Part::inFlight;
    }

private:
    std::optional<unsigned> wordOf(uint64_t cell, ThreadID, const RegId&,
                                   PhysRegIdPtr physical) const override {
        const bool isOurs =
            physical->classValue() == ids.front().classValue() && physical->index() == cell / words;
        return isOurs ? std::optional<unsigned>(cell % words) : std::nullopt;
    }

    std::string logName(uint64_t cell) const override {
        return csprintf("physical_%s[%d]%s", ids.front().className(), cell / words,
                        cell % words ? ".hi" : "");
    }

    void apply(uint64_t cell, Forcing forcing) override {
        force(core, &ids[cell / words], cell % words, forcing);
    }

    void hookWrites() override {
        for (const char* point : {"Execute", "ToCommit"}) {
            listeners.add<DynInstPtr>(core, point, [this](const DynInstPtr&) { reapply(); });
        }
    }

    unsigned words = 1;
    std::vector<PhysRegId> ids;
};

} // namespace

bool isOutOfOrder(BaseCPU& cpu) {
    return dynamic_cast<o3::CPU*>(&cpu) != nullptr;
}

std::unique_ptr<Structure> makeRenamedRegisters(BaseCPU& cpu, ThreadID thread) {
    return std::make_unique<RenamedRegisters>(cpu, thread);
}

std::unique_ptr<Structure> makePhysicalRegisters(BaseCPU& cpu, bool floating) {
    return std::make_unique<PhysicalRegisters>(cpu, floating);
}

} // namespace gem5::chaos
