// One run of a campaign, as driver/session.py drives it. Faults are text, and name their structure
// by its path. gem5's generated bindings include this, so it names no header of the fault model.
#pragma once

#include "params/UpsetRun.hh"
#include "sim/sim_object.hh"

#include <memory>

namespace gem5 {

namespace chaos {
class Machine;
class Survey;
} // namespace chaos

class UpsetRun : public SimObject {
public:
    PARAMS(UpsetRun);
    explicit UpsetRun(const Params& parameters);
    ~UpsetRun() override;

    void init() override;
    void startup() override;

    /// The threads and structures, as JSON.
    std::string describe();
    /// Counts the visits that runs forked later will wait for.
    void expect(const std::vector<std::string>& runs);

    /// The first call in a forked process.
    void guard();
    void arm(const std::string& faults);
    /// A detector ends the run, and a corrector is only noted.
    void detect(Addr pc, bool corrects);
    void stopAtInput();
    /// Lengthens every clock's period, but not the timings of DRAM.
    void slowDown();
    /// The fields of the last forked run's Evidence, which this resets.
    std::vector<uint64_t> evidence();
    uint64_t instructions();
    std::vector<std::string> inputs();

    // For these, see Survey.
    void watch(const std::vector<std::string>& runs);
    std::vector<std::vector<uint64_t>> verdicts();
    void recordReads();
    std::vector<Addr> linesRead();
    void followFunction(Addr entry);
    std::vector<uint64_t> functionSpans();

private:
    std::unique_ptr<chaos::Machine> machine;
    std::unique_ptr<chaos::Survey> survey;
};

} // namespace gem5
