// The bytes of main memory by physical address, and those of a process by virtual address.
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
    void log(std::ostream& out, uint64_t cell, model::Effect effect) override;

private:
    void apply(uint64_t cell, Forcing forcing) override;
    void hookWrites() override;
    void tapAll(const PortTap::Hooks& hooks);
    memory::AbstractMemory* memoryAt(Addr address) const;

    const std::vector<memory::AbstractMemory*> memories;
    model::CopyFates* const fates;
    std::list<PortTap> taps;
    std::multimap<const void*, model::CopyFates::Span> openReads;
};

/// What a program sees at an address, in every copy at once. It takes transient faults only.
class ProcessData : public Structure {
public:
    ProcessData(ThreadContext* thread, model::CopyFates* fates);

    /// Gives the physical address, if the page is mapped.
    std::optional<uint64_t> choose(model::Position position) override;
    void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) override;

private:
    void apply(uint64_t cell, Forcing forcing) override;
    void hookWrites() override { panic("a variable cannot hold a fault"); }

    ThreadContext* const thread;
    model::CopyFates* const fates;
};

} // namespace gem5::chaos
