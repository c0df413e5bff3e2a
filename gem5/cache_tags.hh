// The tag array of a classic cache. From bit 0 an entry has the tag, the valid bit and the dirty
// bit.
#pragma once

#include "cache_array.hh"

namespace gem5 {
class SnoopFilter;
}

namespace gem5::chaos {

class CacheTags : public CacheArray {
public:
    /// Throws InputError unless the cache is set-associative.
    explicit CacheTags(SimObject* object);

    std::string whyNoFlipLasts() const override;
    void beginWatching() override;
    bool awaitAccess(uint64_t cell, bool lasts, model::Tripwires::Alarm alarm) override;

private:
    void apply(uint64_t cell, Forcing forcing) override;
    void hookWrites() override;
    uint64_t entryOf(uint64_t slot);
    void validate(CacheBlk& block, uint64_t tag);
    void tellSnoopFilters(Addr line);

    unsigned tagBits = 0;
    /// What invalid blocks hold, of which gem5 keeps nothing. It is 0 until a fault changes it.
    std::map<uint64_t, uint64_t> invalidEntries;
    std::optional<std::vector<SnoopFilter*>> filters;
    model::Tripwires wires;
};

} // namespace gem5::chaos
