#include "process_data.hh"

#include "mem/page_table.hh"
#include "mem/port_proxy.hh"
#include "o3_parts.hh"
#include "sim/process.hh"
#include "sim/system.hh"

namespace gem5::chaos {

ProcessData::ProcessData(ThreadContext* thread, std::vector<BaseCPU*> cpus, model::CopyFates* fates)
    : thread(thread), cpus(std::move(cpus)), fates(fates) {
    cells = model::AddressedCells{{{0, MaxAddr}}};
}

std::optional<uint64_t> ProcessData::choose(model::Position position) {
    Addr physical = 0;
    const bool isMapped = thread->getProcessPtr()->pTable->translate(position.cell, physical);
    return isMapped ? std::optional(physical) : std::nullopt;
}

std::string ProcessData::whyNoFlipLasts() const {
    return "on gem5 a flip of a variable cannot last, as its copies in queues and caches are "
           "written at different times; make a bit stick";
}

void ProcessData::apply(uint64_t cell, Forcing forcing) {
    // A functional write reaches every copy, and makes no block dirty.
    const PortProxy proxy(thread, thread->getSystemPtr()->cacheLineSize());
    isApplying = true;
    proxy.write<uint8_t>(cell, forcing.apply(proxy.read<uint8_t>(cell)));
    isApplying = false;
}

/// A system call's writes go through the CPU's port too.
void ProcessData::hookWrites() {
    PortTap::Hooks hooks;
    hooks.after = [this](const Access& access, Delivery delivery) {
        if (!access.writes || access.isSnoop || isApplying) {
            return;
        }
        if (delivery == Delivery::done) {
            reapply(access.span.address, access.span.address + access.span.size);
        } else if (delivery == Delivery::pending) {
            openWrites.emplace(access.request, access.span);
        }
    };
    hooks.answered = [this](const void* request, Addr, bool) {
        if (const auto write = openWrites.extract(request)) {
            reapply(write.mapped().address, write.mapped().address + write.mapped().size);
        }
    };
    for (BaseCPU* cpu : cpus) {
        taps.emplace_back(cpu->getDataPort(), hooks);
        if (isOutOfOrder(*cpu)) {
            listeners.add<o3::DynInstPtr>(*cpu, "Execute", [this, cpu](const o3::DynInstPtr& inst) {
                if (inst->isLoad()) {
                    holdInStoreQueues(*cpu);
                }
            });
        }
    }
}

/// A load may take its value from there.
void ProcessData::holdInStoreQueues(BaseCPU& cpu) {
    for (o3::LSQUnit& unit : unitsOf(executeStageOf(outOfOrder(cpu)).ldstQueue)) {
        for (auto& store : unit.storeQueue) {
            if (!store.valid() || store.size() == 0 || store.instruction()->isAtomic()) {
                continue;
            }
            char* data = store.data();
            for (const RequestPtr& part : store.request()->_reqs) {
                if (!part->hasPaddr() || part->getSize() > store.DataSize) {
                    break;
                }
                const Addr first = part->getPaddr();
                holds.for_each(first, first + part->getSize(), [=](uint64_t cell, Forcing held) {
                    data[cell - first] = held.apply(data[cell - first]);
                });
                data += part->getSize();
            }
        }
    }
}

void ProcessData::beginWatching() {
    PortTap::Hooks hooks;
    hooks.after = [this](const Access& access, Delivery delivery) {
        if ((access.reads || access.writes) && delivery != Delivery::refused) {
            wires.touch(access.span.address, access.span.size);
        }
    };
    for (BaseCPU* cpu : cpus) {
        taps.emplace_back(cpu->getDataPort(), hooks);
        taps.emplace_back(cpu->getInstPort(), hooks);
    }
}

void ProcessData::watch(uint64_t cell, uint64_t, model::Suspect suspect) {
    if (fates && !suspect.lasts) {
        fates->add(model::CopyFates::anywhere, cell, suspect);
    } else {
        *suspect.is_live = true;
    }
}

bool ProcessData::awaitAccess(uint64_t cell, bool, model::Tripwires::Alarm alarm) {
    wires.add(cell, std::move(alarm));
    return true;
}

} // namespace gem5::chaos
