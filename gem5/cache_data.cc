#include "cache_data.hh"

#include "fault/chaos.hpp"
#include "mem/cache/base.hh"
#include "mem/cache/cache_probe_arg.hh"

#include <bitset>

namespace gem5::chaos {
namespace {

CHAOS_REACH(tagsOf, BaseCache, tags)
CHAOS_REACH(writesCleanBlocksBack, BaseCache, writebackClean)

BaseCache& classicCache(SimObject* object) {
    auto* cache = dynamic_cast<BaseCache*>(object);
    if (!cache) {
        throw InputError(object->name() + " is no classic cache. Ruby's caches cannot be hit; "
                                          "build the system from Cache objects");
    }
    return *cache;
}

} // namespace

CacheData::CacheData(SimObject* object, model::CopyFates* fates)
    : cache(classicCache(object)), fates(fates), blockSize(cache.getBlockSize()) {
    uint64_t sets = 0;
    tagsOf(cache)->forEachBlk([&](CacheBlk& block) {
        blocks.push_back(&block);
        sets = std::max<uint64_t>(sets, block.getSet() + 1);
        ways = std::max<uint64_t>(ways, block.getWay() + 1);
    });
    if (sets * ways != blocks.size()) {
        throw InputError(cache.name() + " has sectors or compression, and so no fixed cell for a "
                                        "set, way and byte; give it plain tags");
    }
    std::sort(blocks.begin(), blocks.end(), [](const CacheBlk* a, const CacheBlk* b) {
        return std::pair(a->getSet(), a->getWay()) < std::pair(b->getSet(), b->getWay());
    });
    cells = model::CacheCells{sets, ways, blockSize};
}

std::optional<uint64_t> CacheData::slotOf(Addr address, bool isSecure) const {
    const CacheBlk* block = tagsOf(cache)->findBlock(address, isSecure);
    return block ? std::optional(block->getSet() * ways + block->getWay()) : std::nullopt;
}

std::optional<uint64_t> CacheData::choose(model::Position position) {
    if (!position.among_valid) {
        return position.cell;
    }
    std::vector<uint64_t> valid;
    for (uint64_t slot = 0; slot < blocks.size(); ++slot) {
        if (blocks[slot]->isValid()) {
            valid.push_back(slot);
        }
    }
    if (valid.empty()) {
        return std::nullopt;
    }
    return valid[position.cell / blockSize % valid.size()] * blockSize + position.cell % blockSize;
}

void CacheData::apply(uint64_t cell, Forcing forcing) {
    uint8_t& byte = blocks[cell / blockSize]->data[cell % blockSize];
    byte = forcing.apply(byte);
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

void CacheData::beginWatching() {
    listeners.add<CacheDataUpdateProbeArg>(cache, "Data Update", [this](const auto& update) {
        if (const auto slot = slotOf(update.addr, update.isSecure)) {
            lasting.read(*slot);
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
    const Addr address = tagsOf(cache)->regenerateBlkAddr(&block);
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

void CacheData::log(std::ostream& out, uint64_t cell, model::Effect effect) {
    const CacheBlk* block = blocks[cell / blockSize];
    out << "Tick: " << curTick() << ", Cache Block Addr: "
        << (block->isValid() ? tagsOf(cache)->regenerateBlkAddr(block) : 0)
        << ", Byte Offset: " << cell % blockSize
        << ", FaultType: " << model::chaos_name(effect.kind)
        << ", Mask: " << std::bitset<8>(effect.mask) << std::endl;
}

} // namespace gem5::chaos
