#include "cache_data.hh"

#include "mem/cache/base.hh"
#include "mem/cache/cache_probe_arg.hh"

namespace gem5::chaos {
namespace {

CHAOS_REACH(writesCleanBlocksBack, BaseCache, writebackClean)

} // namespace

CacheData::CacheData(SimObject* object, model::CopyFates* fates)
    : CacheArray(object), fates(fates) {
    cells = model::CacheCells{sets, ways, blockSize};
}

void CacheData::apply(uint64_t cell, Forcing forcing) {
    uint8_t& byte = blocks[cell / blockSize]->data[cell % blockSize];
    byte = forcing.apply(byte);
    if (!(forcing == holds.at(cell).stuck_part())) {
        lastValues[cell] = byte;
    }
}

void CacheData::tapBothSides(const PortTap::Hooks& hooks) {
    taps.emplace_back(cache.getPort("cpu_side"), hooks);
    taps.emplace_back(cache.getPort("mem_side"), hooks);
}

void CacheData::hookWrites() {
    const auto reapplyAt = [this](Addr address, bool isSecure) {
        if (const auto slot = slotOf(address, isSecure)) {
            reapply(*slot * blockSize, (*slot + 1) * blockSize);
        }
    };
    listeners.add<CacheDataUpdateProbeArg>(
        cache, "Data Update", [=](const auto& update) { reapplyAt(update.addr, update.isSecure); });
    // System calls write functionally, which fires no probe.
    PortTap::Hooks hooks;
    hooks.after = [=](const Access& access, Delivery) {
        if (access.isFunctional && access.mayDirty) {
            reapplyAt(access.span.address, false);
            reapplyAt(access.span.address, true);
        }
    };
    tapBothSides(hooks);
}

void CacheData::hookInversions() {
    listeners.add<CacheDataUpdateProbeArg>(cache, "Data Update", [this](const auto& update) {
        if (const auto slot = slotOf(update.addr, update.isSecure);
            slot && !update.newData.empty()) {
            invertWritten(update.addr, *slot, update.oldData.empty());
        }
    });
    // A functional access either reads or writes, so around a write the block holds true values.
    const auto turn = [this](const Access& access) {
        for (const bool isSecure : {false, true}) {
            if (const auto slot = slotOf(access.span.address, isSecure);
                slot && access.isFunctional && access.writes) {
                invertAgain(*slot * blockSize, (*slot + 1) * blockSize);
            }
        }
    };
    PortTap::Hooks hooks;
    hooks.before = turn;
    hooks.after = [turn](const Access& access, Delivery) { turn(access); };
    PortTap::Hooks fromBelow;
    fromBelow.before = [turn](const Access& access) { access.isSnoop ? turn(access) : void(); };
    fromBelow.after = [hook = fromBelow.before](const Access& access, Delivery) { hook(access); };
    taps.emplace_back(cache.getPort("cpu_side"), hooks);
    taps.emplace_back(cache.getPort("mem_side"), fromBelow);

    PortTap::Hooks fromAbove;
    fromAbove.before = [this](const Access& access) {
        if (access.writes && !access.reads && !access.isFunctional) {
            const uint8_t* const bytes = access.packet->getConstPtr<uint8_t>();
            writes.push_back(
                {access.request, access.span.address, {bytes, bytes + access.span.size}});
        }
    };
    fromAbove.after = [this](const Access& access, Delivery delivery) {
        if (delivery != Delivery::pending) {
            forgetWrite(access.request);
        }
    };
    fromAbove.answered = [this](const void* request, Addr, bool) { forgetWrite(request); };
    taps.emplace_back(cache.getPort("cpu_side"), fromAbove);
}

void CacheData::forgetWrite(const void* request) {
    writes.remove_if([=](const Write& write) { return write.request == request; });
}

/// The probe does not say which bytes were written. They are those that have changed, and those of
/// the oldest write to the block, as a cache serves these in order.
void CacheData::invertWritten(Addr address, uint64_t slot, bool isFill) {
    const uint8_t* const data = blocks[slot]->data;
    const auto served = std::find_if(writes.begin(), writes.end(), [&](const Write& write) {
        return !isFill && write.address - address < blockSize &&
               std::equal(write.bytes.begin(), write.bytes.end(), data + (write.address - address));
    });
    holds.for_each(slot * blockSize, (slot + 1) * blockSize, [&](uint64_t cell, Forcing held) {
        const uint64_t offset = cell % blockSize;
        if (isFill || ((lastValues[cell] ^ data[offset]) & held.keep) != 0 ||
            (served != writes.end() && address + offset - served->address < served->bytes.size())) {
            invertAgain(cell, cell + 1);
        }
    });
    if (served != writes.end()) {
        writes.erase(served);
    }
}

void CacheData::touch(model::CopyFates::Span span) {
    if (const auto slot = slotOf(span.address, false)) {
        wires.touch(*slot * blockSize + span.address % blockSize, span.size);
    }
}

bool CacheData::awaitAccess(uint64_t cell, bool lasts, model::Tripwires::Alarm alarm) {
    if (lasts || blocks[cell / blockSize]->isValid()) {
        wires.add(cell, std::move(alarm));
    }
    return true;
}

void CacheData::beginWatching() {
    PortTap::Hooks accesses;
    accesses.after = [this](const Access& access, Delivery delivery) {
        if ((access.reads || access.writes) && delivery != Delivery::refused) {
            touch(access.span);
        }
    };
    taps.emplace_back(cache.getPort("cpu_side"), accesses);
    listeners.add<CacheDataUpdateProbeArg>(cache, "Data Update", [this](const auto& update) {
        if (const auto slot = slotOf(update.addr, update.isSecure)) {
            lasting.read(*slot);
            if (update.oldData.empty() || update.newData.empty()) {
                wires.touch(*slot * blockSize, blockSize);
            }
            // A block that may be dirty has escaped already, so this one goes without a trace.
            if (fates && update.newData.empty()) {
                fates->discard(this, {update.addr, blockSize});
            }
        }
    });
    if (!fates) {
        return;
    }
    PortTap::Hooks fromAbove;
    fromAbove.before = [this](const Access& access) { watchAccess(access); };
    fromAbove.after = [this](const Access& access, Delivery delivery) {
        if (access.isDirtyWriteback && delivery != Delivery::refused) {
            fates->discard(this, access.span);
        }
    };
    taps.emplace_back(cache.getPort("cpu_side"), fromAbove);
    // A clean block answers no other snoop with its data.
    PortTap::Hooks fromBelow;
    fromBelow.before = [this](const Access& access) {
        if (access.isSnoop && access.reads) {
            fates->escape(this, access.span);
        }
    };
    taps.emplace_back(cache.getPort("mem_side"), fromBelow);
}

void CacheData::watchAccess(const Access& access) {
    if (access.mayDirty && !access.isFunctional && !access.isDirtyWriteback) {
        fates->escape(this, {access.span.address - access.span.address % blockSize, blockSize});
    } else if (access.reads) {
        fates->escape(this, access.span);
    }
}

void CacheData::watch(uint64_t cell, uint64_t, model::Suspect suspect) {
    const CacheBlk& block = *blocks[cell / blockSize];
    if (suspect.lasts) {
        lasting.add(cell / blockSize, suspect);
        return;
    }
    // A block is filled whole before it becomes valid.
    if (!block.isValid()) {
        return;
    }
    if (!fates || block.isSecure()) {
        *suspect.is_live = true;
        return;
    }
    const Addr address = tags.regenerateBlkAddr(&block);
    const bool mayLeaveUnseen = block.isSet(CacheBlk::DirtyBit) || writesCleanBlocksBack(cache) ||
                                cache.inMissQueue(address, false);
    fates->add(mayLeaveUnseen ? model::CopyFates::anywhere : this, address + cell % blockSize,
               suspect);
}

void CacheData::endWatching() {
    for (uint64_t slot = 0; slot < blocks.size(); ++slot) {
        if (blocks[slot]->isValid()) {
            lasting.read(slot);
        }
    }
}

} // namespace gem5::chaos
