// The program under test, on its machine.
#pragma once

#include "backend/embedded/embedded.hpp"
#include "backend/embedded/pipeline_structures.hpp"
#include "sim/core/machine.hpp"

namespace upset::embedded {

class ProgramData;

class Subject {
public:
    /// Throws InputError for a program, a machine or a detector that cannot be used.
    Subject(campaign::Workload workload, const MachineChoice& machine);

    [[nodiscard]] const campaign::Workload& workload() const { return workload_; }
    [[nodiscard]] const sim::MachineConfig& config() const { return config_; }
    [[nodiscard]] const program::Program& program() const { return program_; }
    [[nodiscard]] const ProgramData& data() const { return *data_; }
    [[nodiscard]] fault::Clock clock() const {
        if (config_.has_timing()) {
            return fault::Clock::cycle;
        }
        return board_ ? fault::Clock::time : fault::Clock::instruction;
    }
    /// Null for a Linux program.
    [[nodiscard]] const sim::board::Setup* board() const { return board_.get(); }
    [[nodiscard]] unsigned register_bits() const { return config_.isa.is_narrow ? 32 : 64; }
    /// The machine's, and those of its board that the user has given.
    [[nodiscard]] const sim::Figures& figures() const { return figures_; }
    /// Cell i is register i + 1.
    [[nodiscard]] const fault::Layout& register_layout() const { return register_layout_; }

    /// Counters and a timed observer depend on the whole timing model, up to the end.
    [[nodiscard]] bool needs_only_values() const {
        return !workload_.counters && workload_.observer != campaign::Observer::timed_program_flow;
    }
    [[nodiscard]] const std::vector<PipelineStructure>& pipeline_structures() const {
        return pipeline_structures_;
    }

    /// Where a symbol is once the program is loaded.
    [[nodiscard]] VirtualAddress address_of(const program::Symbol& symbol) const;
    /// Takes `SYMBOL`, `SYMBOL+OFFSET` or an address.
    [[nodiscard]] VirtualAddress locate(std::string_view location) const;
    /// As `0x10a2c in main`.
    [[nodiscard]] std::string describe(std::uint64_t pc) const;

    /// The `--detect` symbols by their addresses.
    [[nodiscard]] const std::map<std::uint64_t, std::string>& detectors() const {
        return detectors_;
    }
    /// Likewise the `--corrected` ones, and the addresses of both.
    [[nodiscard]] const std::map<std::uint64_t, std::string>& correctors() const {
        return correctors_;
    }
    [[nodiscard]] std::vector<std::uint64_t> watched_addresses() const;

    /// Loads the program, and returns the files that it will see.
    std::shared_ptr<sim::HostFiles> start(sim::Machine& machine) const;

    /// Runs a machine in stretches, and throws Interrupted after a stop request.
    sim::Stop run(sim::Machine& machine, const sim::Deadline& deadline) const;

private:
    campaign::Workload workload_;
    sim::MachineConfig config_;
    program::Program program_;
    std::shared_ptr<sim::board::Setup> board_;
    std::shared_ptr<const ProgramData> data_;
    sim::Figures figures_;
    fault::Layout register_layout_;
    std::vector<PipelineStructure> pipeline_structures_;
    std::map<std::uint64_t, std::string> detectors_;
    std::map<std::uint64_t, std::string> correctors_;
};

} // namespace upset::embedded
