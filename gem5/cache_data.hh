// The data array of a classic cache.
#pragma once

#include "cache_array.hh"

namespace gem5::chaos {

class CacheData : public CacheArray {
public:
    /// Without `fates`, every watched fault in a valid block is live.
    explicit CacheData(SimObject* object, model::CopyFates* fates = nullptr);

    void beginWatching() override;
    void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) override;
    bool awaitAccess(uint64_t cell, bool lasts, model::Tripwires::Alarm alarm) override;
    void endWatching() override;

private:
    /// One that the cache has been sent, and has yet to serve.
    struct Write {
        const void* request;
        Addr address;
        std::vector<uint8_t> bytes;
    };

    void apply(uint64_t cell, Forcing forcing) override;
    void hookWrites() override;
    void hookInversions() override;
    void invertWritten(Addr address, uint64_t slot, bool isFill);
    void forgetWrite(const void* request);
    void tapBothSides(const PortTap::Hooks& hooks);
    void watchAccess(const Access& access);
    void touch(model::CopyFates::Span span);

    model::CopyFates* const fates;
    model::CellFates lasting; ///< by slot
    model::Tripwires wires;
    std::list<Write> writes;
    std::map<uint64_t, uint8_t> lastValues; ///< of cells, after the last flip
};

} // namespace gem5::chaos
