// The data array of a classic cache.
#pragma once

#include "port_tap.hh"
#include "structure.hh"

#include <list>

namespace gem5 {
class BaseCache;
class CacheBlk;
} // namespace gem5

namespace gem5::chaos {

class CacheData : public Structure {
public:
    /// Throws InputError for any other object than a classic cache of plain blocks.
    /// Without `fates`, every watched fault in a valid block is live.
    explicit CacheData(SimObject* object, model::CopyFates* fates = nullptr);

    std::optional<uint64_t> choose(model::Position position) override;
    void beginWatching() override;
    void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) override;
    void endWatching() override;
    void log(std::ostream& out, uint64_t cell, model::Effect effect) override;

private:
    void apply(uint64_t cell, Forcing forcing) override;
    void hookWrites() override;
    void tapBothSides(const PortTap::Hooks& hooks);
    void watchAccess(const Access& access);
    std::optional<uint64_t> slotOf(Addr address, bool isSecure) const;

    BaseCache& cache;
    model::CopyFates* const fates;
    const uint64_t blockSize;
    uint64_t ways = 0;
    std::vector<CacheBlk*> blocks; ///< by slot, which is set * ways + way
    model::CellFates lasting;      ///< by slot
    Listeners listeners;
    std::list<PortTap> taps;
};

} // namespace gem5::chaos
