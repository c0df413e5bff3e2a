#include "cache_array.hh"

#include "fault/chaos.hpp"
#include "mem/cache/base.hh"
#include "sim/system.hh"

#include <bitset>

namespace gem5::chaos {
namespace {

CHAOS_REACH(tagsOf, BaseCache, tags)

BaseCache& classicCache(SimObject* object) {
    auto* cache = dynamic_cast<BaseCache*>(object);
    if (!cache) {
        throw InputError(object->name() + " is no classic cache. Ruby's caches cannot be hit; "
                                          "build the system from Cache objects");
    }
    return *cache;
}

std::string lastPartOf(const std::string& path) {
    return path.substr(path.rfind('.') + 1);
}

} // namespace

CacheArray::CacheArray(SimObject* object)
    : cache(classicCache(object)), tags(*tagsOf(cache)), blockSize(cache.getBlockSize()),
      requester(cache.getPort("cpu_side").getPeer().name()) {
    tags.forEachBlk([&](CacheBlk& block) {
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
}

std::optional<uint64_t> CacheArray::slotOf(Addr address, bool isSecure) const {
    const CacheBlk* block = tags.findBlock(address, isSecure);
    return block ? std::optional(block->getSet() * ways + block->getWay()) : std::nullopt;
}

bool CacheArray::isBehind(const std::string& port) const {
    return lastPartOf(requester) == port;
}

std::optional<uint64_t> CacheArray::choose(model::Position position) {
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
    const uint64_t size = cellsPerBlock();
    return valid[position.cell / size % valid.size()] * size + position.cell % size;
}

Part CacheArray::partOf(uint64_t cell) {
    const CacheBlk& block = *blocks[cell / cellsPerBlock()];
    if (isBehind("icache_port") || isBehind("dcache_port")) {
        return Part::none;
    }
    if (!block.isValid()) {
        return Part::unused;
    }
    const std::string source = cache.system->getRequestorName(block.getSrcRequestorId());
    return lastPartOf(source) == "inst" ? Part::instructions : Part::data;
}

void CacheArray::log(std::ostream& out, uint64_t cell, model::Effect effect) {
    const CacheBlk* block = blocks[cell / cellsPerBlock()];
    const unsigned bits = std::get<model::CacheCells>(cells).cell_bits();
    out << "Tick: " << curTick()
        << ", Cache Block Addr: " << (block->isValid() ? tags.regenerateBlkAddr(block) : 0)
        << ", Byte Offset: " << cell % cellsPerBlock()
        << ", FaultType: " << model::chaos_name(effect.kind)
        << ", Mask: " << std::bitset<64>(effect.mask).to_string().substr(64 - bits) << std::endl;
}

} // namespace gem5::chaos
