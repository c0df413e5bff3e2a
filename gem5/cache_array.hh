// What the data and the tags of a classic cache share: its blocks, by set and way.
#pragma once

#include "port_tap.hh"
#include "structure.hh"

#include <list>

namespace gem5 {
class BaseCache;
class BaseTags;
class CacheBlk;
} // namespace gem5

namespace gem5::chaos {

class CacheArray : public Structure {
public:
    std::optional<uint64_t> choose(model::Position position) override;
    Part partOf(uint64_t cell) override;
    void log(std::ostream& out, uint64_t cell, model::Effect effect) override;

protected:
    /// Throws InputError for any other object than a classic cache of plain blocks.
    explicit CacheArray(SimObject* object);

    uint64_t cellsPerBlock() const { return std::get<model::CacheCells>(cells).block_size; }
    std::optional<uint64_t> slotOf(Addr address, bool isSecure) const;
    /// Whether its requests come from the CPU's port of that name.
    bool isBehind(const std::string& port) const;

    BaseCache& cache;
    BaseTags& tags;
    const uint64_t blockSize;
    const std::string requester; ///< the name of the port above, before any tap
    uint64_t sets = 0;
    uint64_t ways = 0;
    std::vector<CacheBlk*> blocks; ///< by slot, which is set * ways + way
    Listeners listeners;
    std::list<PortTap> taps;
};

} // namespace gem5::chaos
