// What a program sees at a virtual address, in every copy at once.
#pragma once

#include "port_tap.hh"
#include "structure.hh"

#include <list>

namespace gem5 {
class BaseCPU;
}

namespace gem5::chaos {

class ProcessData : public Structure {
public:
    /// Any of `cpus` may write the bytes.
    ProcessData(ThreadContext* thread, std::vector<BaseCPU*> cpus, model::CopyFates* fates);

    /// Gives the physical address, if the page is mapped.
    std::optional<uint64_t> choose(model::Position position) override;
    std::string whyNoFlipLasts() const override;
    void beginWatching() override;
    void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) override;
    bool awaitAccess(uint64_t cell, bool lasts, model::Tripwires::Alarm alarm) override;

private:
    void apply(uint64_t cell, Forcing forcing) override;
    void hookWrites() override;
    void holdInStoreQueues(BaseCPU& cpu);

    ThreadContext* const thread;
    const std::vector<BaseCPU*> cpus;
    model::CopyFates* const fates;
    bool isApplying = false;
    std::multimap<const void*, model::CopyFates::Span> openWrites;
    model::Tripwires wires;
    Listeners listeners;
    std::list<PortTap> taps;
};

} // namespace gem5::chaos
