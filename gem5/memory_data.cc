#include "memory_data.hh"

#include "fault/chaos.hpp"
#include "mem/mem_ctrl.hh"
#include "mem/mem_interface.hh"

#include <bitset>
#include <set>

namespace gem5::chaos {
namespace {

using memory::AbstractMemory;
using memory::MemInterface;

CHAOS_REACH(controllerOf, MemInterface, ctrl)
CHAOS_REACH(backdoorOf, AbstractMemory, backdoor)

Port& portOf(AbstractMemory& memory) {
    auto* channel = dynamic_cast<MemInterface*>(&memory);
    return channel ? controllerOf(*channel)->getPort("port") : memory.getPort("port");
}

} // namespace

MemoryData::MemoryData(std::vector<AbstractMemory*> all, model::CopyFates* fates)
    : memories(std::move(all)), fates(fates) {
    std::set<std::pair<Addr, Addr>> ranges;
    for (const AbstractMemory* memory : memories) {
        if (memory->isNull()) {
            throw InputError(memory->name() + " stores nothing, as its parameter null is set");
        }
        ranges.emplace(memory->getAddrRange().start(), memory->getAddrRange().end());
    }
    model::AddressedCells layout;
    for (const auto& [from, to] : ranges) {
        layout.ranges.push_back({from, to});
    }
    cells = layout;
}

AbstractMemory* MemoryData::memoryAt(Addr address) const {
    for (AbstractMemory* memory : memories) {
        if (memory->getAddrRange().contains(address)) {
            return memory;
        }
    }
    return nullptr;
}

std::optional<uint64_t> MemoryData::choose(model::Position position) {
    return memoryAt(position.cell) ? std::optional(position.cell) : std::nullopt;
}

void MemoryData::apply(uint64_t cell, Forcing forcing) {
    uint8_t& byte = *memoryAt(cell)->toHostAddr(cell);
    byte = forcing.apply(byte);
}

void MemoryData::tapAll(const PortTap::Hooks& hooks) {
    std::set<Port*> tapped;
    for (AbstractMemory* memory : memories) {
        backdoorOf(*memory).invalidate();
        if (tapped.insert(&portOf(*memory)).second) {
            taps.emplace_back(portOf(*memory), hooks);
        }
    }
}

void MemoryData::hookWrites() {
    // gem5's memories store a write's bytes as they accept it, whatever its timing.
    PortTap::Hooks hooks;
    hooks.after = [this](const Access& access, Delivery) {
        if (access.mayDirty) {
            reapply(access.span.address, access.span.address + access.span.size);
        }
    };
    tapAll(hooks);
}

/// Around a write the bytes hold their true values, whether or not it replaces them.
void MemoryData::hookInversions() {
    PortTap::Hooks hooks;
    hooks.before = [this](const Access& access) {
        if (access.writes) {
            invertAgain(access.span.address, access.span.address + access.span.size);
        }
    };
    hooks.after = [turn = hooks.before](const Access& access, Delivery) { turn(access); };
    tapAll(hooks);
}

bool MemoryData::awaitAccess(uint64_t cell, bool, model::Tripwires::Alarm alarm) {
    wires.add(cell, std::move(alarm));
    return true;
}

void MemoryData::beginWatching() {
    PortTap::Hooks accesses;
    accesses.after = [this](const Access& access, Delivery delivery) {
        if ((access.reads || access.writes) && delivery != Delivery::refused) {
            wires.touch(access.span.address, access.span.size);
        }
    };
    tapAll(accesses);
    if (!fates) {
        return;
    }
    // A read takes its bytes at some moment between its request and its answer.
    PortTap::Hooks hooks;
    hooks.before = [this](const Access& access) {
        if (access.reads) {
            fates->escape(this, access.span);
        }
    };
    hooks.after = [this](const Access& access, Delivery delivery) {
        if (access.reads && delivery == Delivery::pending) {
            openReads.emplace(access.request, access.span);
        } else if (access.isDirtyWriteback && delivery != Delivery::refused) {
            fates->discard(this, access.span);
        }
    };
    hooks.answered = [this](const void* request, Addr address, bool) {
        const auto [first, last] = openReads.equal_range(request);
        const auto read = std::find_if(
            first, last, [=](const auto& open) { return open.second.address == address; });
        if (read != last) {
            openReads.erase(read);
        }
    };
    tapAll(hooks);
}

void MemoryData::watch(uint64_t cell, uint64_t, model::Suspect suspect) {
    if (!fates) {
        *suspect.is_live = true;
        return;
    }
    const bool isBeingRead = std::any_of(openReads.begin(), openReads.end(), [=](const auto& read) {
        return cell - read.second.address < read.second.size;
    });
    fates->add(isBeingRead ? model::CopyFates::anywhere : this, cell, suspect);
}

void MemoryData::log(std::ostream& out, uint64_t cell, model::Effect effect) {
    out << "Tick: " << curTick() << ", target addr: " << cell
        << ", Mask: " << std::bitset<8>(effect.mask)
        << ", Fault Type: " << model::chaos_name(effect.kind) << std::endl;
}

} // namespace gem5::chaos
