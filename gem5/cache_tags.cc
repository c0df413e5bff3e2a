#include "cache_tags.hh"

#include "base/intmath.hh"
#include "mem/cache/base.hh"
#include "mem/cache/tags/base_set_assoc.hh"
#include "mem/cache/tags/indexing_policies/base.hh"
#include "mem/snoop_filter.hh"
#include "sim/root.hh"
#include "sim/system.hh"

namespace gem5::chaos {
namespace {

CHAOS_REACH(indexingOf, BaseTags, indexingPolicy)
CHAOS_REACH(isReadOnly, BaseCache, isReadOnly)

void setTag(CacheBlk& block, Addr tag) {
    struct Opened : CacheBlk {
        static auto pointer() { return &Opened::setTag; }
    };
    (block.*Opened::pointer())(tag);
}

void markHeld(SnoopFilter& filter, Addr line);

/// An explicit instantiation may name a private member.
template <auto locations>
struct FilterOpener {
    friend void markHeld(SnoopFilter& filter, Addr line) { (filter.*locations)[line].holder.set(); }
};
template struct FilterOpener<&SnoopFilter::cachedLocations>;

void findFilters(const statistics::Group& group, std::vector<SnoopFilter*>& found) {
    for (const auto& [name, child] : group.getStatGroups()) {
        if (auto* filter = dynamic_cast<SnoopFilter*>(child)) {
            found.push_back(filter);
        }
        findFilters(*child, found);
    }
}

} // namespace

CacheTags::CacheTags(SimObject* object) : CacheArray(object) {
    if (!dynamic_cast<BaseSetAssoc*>(&tags)) {
        throw InputError(cache.name() + " finds its blocks by a hash; give it BaseSetAssoc tags");
    }
    Addr last = 0;
    for (const AddrRange& range : cache.system->getPhysMem().getConfAddrRanges()) {
        last = std::max(last, range.end() - 1);
    }
    tagBits = floorLog2(tags.extractTag(last) | 1) + 1;
    const bool hasDirtyBit = !isReadOnly(cache) && !isBehind("icache_port");
    cells = model::CacheCells{sets, ways, 1, tagBits + (hasDirtyBit ? 2 : 1)};
}

std::string CacheTags::whyNoFlipLasts() const {
    return "on gem5 a flip of a tag cannot last, as a cache writes its state bits unseen; make a "
           "bit stick";
}

uint64_t CacheTags::entryOf(uint64_t slot) {
    const CacheBlk& block = *blocks[slot];
    if (!block.isValid()) {
        return invalidEntries[slot];
    }
    const uint64_t state = block.isSet(CacheBlk::DirtyBit) ? 3 : 1;
    return (block.getTag() & mask(tagBits)) | state << tagBits;
}

void CacheTags::apply(uint64_t cell, Forcing forcing) {
    CacheBlk& block = *blocks[cell];
    const uint64_t old = entryOf(cell);
    const uint64_t entry = forcing.apply(old);
    if (entry == old) {
        return;
    }
    if (!bits(entry, tagBits)) {
        invalidEntries[cell] = entry;
        if (block.isValid()) {
            tags.invalidate(&block);
        }
        return;
    }
    if (!block.isValid()) {
        validate(block, entry & mask(tagBits));
    }
    setTag(block, (block.getTag() & ~mask(tagBits)) | (entry & mask(tagBits)));
    if (bits(entry, tagBits + 1)) {
        block.setCoherenceBits(CacheBlk::DirtyBit);
    } else {
        block.clearCoherenceBits(CacheBlk::DirtyBit);
    }
    tellSnoopFilters(tags.regenerateBlkAddr(&block));
}

void CacheTags::validate(CacheBlk& block, uint64_t tag) {
    const Addr address = indexingOf(tags)->regenerateAddr(tag, &block);
    Packet fill(std::make_shared<Request>(address, blockSize, 0, Request::funcRequestorId),
                MemCmd::ReadExResp);
    tags.insertBlock(&fill, &block);
    block.setCoherenceBits(CacheBlk::ReadableBit | CacheBlk::WritableBit);
    block.setWhenReady(curTick());
}

/// A snoop filter has its own record of who holds a line, and panics when any other evicts it.
/// Telling it that all do costs only snoops.
void CacheTags::tellSnoopFilters(Addr line) {
    if (!filters) {
        findFilters(*Root::root(), filters.emplace());
        // Two ways may hold one line now, and the first to go would clear the record.
        PortTap::Hooks hooks;
        hooks.before = [this](const Access& access) {
            if (access.isEviction) {
                tellSnoopFilters(access.span.address);
            }
        };
        taps.emplace_back(cache.getPort("mem_side"), hooks);
    }
    for (SnoopFilter* filter : *filters) {
        markHeld(*filter, line);
    }
}

/// Not at the write itself, as the cache goes on to use the block for the request at hand.
void CacheTags::hookWrites() {
    PortTap::Hooks fromAbove;
    fromAbove.after = [this](const Access&, Delivery) { reapply(); };
    taps.emplace_back(cache.getPort("cpu_side"), fromAbove);
    PortTap::Hooks fromBelow;
    fromBelow.answered = [this](const void*, Addr, bool) { reapply(); };
    taps.emplace_back(cache.getPort("mem_side"), fromBelow);
}

void CacheTags::beginWatching() {
    PortTap::Hooks hooks;
    hooks.after = [this](const Access& access, Delivery delivery) {
        if (delivery != Delivery::refused) {
            for (const auto* entry : indexingOf(tags)->getPossibleEntries(access.span.address)) {
                wires.touch(entry->getSet() * ways + entry->getWay());
            }
        }
    };
    taps.emplace_back(cache.getPort("cpu_side"), hooks);
}

bool CacheTags::awaitAccess(uint64_t cell, bool, model::Tripwires::Alarm alarm) {
    wires.add(cell, std::move(alarm));
    return true;
}

} // namespace gem5::chaos
