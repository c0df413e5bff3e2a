// All the threads and structures of the system under a campaign.
#pragma once

#include "params/UpsetRun.hh"
#include "structure.hh"
#include "thread_clock.hh"

#include <deque>

namespace gem5::chaos {

class Machine {
public:
    Machine(SimObject& owner, const UpsetRunParams& parameters);

    std::string describe() const;
    Structure& structure(const std::string& name) { return *structures.at(name); }
    /// Of all threads together.
    uint64_t instructions() const;

    const UpsetRunParams& parameters;
    std::vector<ThreadContext*> threads; ///< numbered as a fault's `cpu=` counts them
    std::deque<ThreadClock> clocks;      ///< one for each thread
    model::CopyFates copies;
    std::map<std::string, std::unique_ptr<Structure>> structures;

private:
    template <class Make>
    void offer(const std::string& name, Make make);

    std::map<std::string, std::string> refusals; ///< why a structure cannot be hit
};

} // namespace gem5::chaos
