// The bytes of main memory, by physical address.
#pragma once

#include "port_tap.hh"
#include "structure.hh"

#include <list>

namespace gem5::memory {
class AbstractMemory;
}

namespace gem5::chaos {

class MemoryData : public Structure {
public:
    /// Throws InputError for a memory that stores nothing.
    explicit MemoryData(std::vector<memory::AbstractMemory*> memories,
                        model::CopyFates* fates = nullptr);

    /// An interleaved channel has only some of the addresses in its range.
    std::optional<uint64_t> choose(model::Position position) override;
    void beginWatching() override;
    void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) override;
    bool awaitAccess(uint64_t cell, bool lasts, model::Tripwires::Alarm alarm) override;
    void log(std::ostream& out, uint64_t cell, model::Effect effect) override;

private:
    void apply(uint64_t cell, Forcing forcing) override;
    void hookWrites() override;
    void hookInversions() override;
    void tapAll(const PortTap::Hooks& hooks);
    memory::AbstractMemory* memoryAt(Addr address) const;

    const std::vector<memory::AbstractMemory*> memories;
    model::CopyFates* const fates;
    std::list<PortTap> taps;
    std::multimap<const void*, model::CopyFates::Span> openReads;
    model::Tripwires wires;
};

} // namespace gem5::chaos
