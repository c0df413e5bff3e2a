// The system that gem5 has built: its targets, and what the sites of faults are in it.
#pragma once

#include "backend/gem5/statistics.hpp"
#include "campaign/backend.hpp"
#include "campaign/catalog.hpp"
#include "fault/layout.hpp"
#include "program/program.hpp"

#include <nlohmann/json_fwd.hpp>

namespace upset::gem5 {

class System {
public:
    /// Gives the sorted numbers of the lines of memory that the golden run reads.
    using LinesRead = std::function<const std::vector<std::uint64_t>&()>;

    /// Without a program there are no symbols.
    System(const nlohmann::json& description, std::optional<program::Program> program);

    [[nodiscard]] std::vector<campaign::TargetDescription> targets() const;
    [[nodiscard]] campaign::FaultSpace space(const std::string& target,
                                             campaign::SpaceOptions options,
                                             const LinesRead& lines_read) const;

    /// The faults as our code in gem5 takes them: with paths for structures, and addresses for
    /// symbols. Throws InputError for one that cannot be honoured.
    [[nodiscard]] std::string translate(const campaign::FaultList& faults) const;
    [[nodiscard]] fault::Trigger translate(fault::Trigger trigger) const;
    /// `SYMBOL`, `SYMBOL+OFFSET` or an address.
    [[nodiscard]] std::uint64_t locate(std::string_view location) const;

    [[nodiscard]] CounterSources counter_sources() const;
    /// Null without a program.
    [[nodiscard]] const campaign::Catalog* catalog() const {
        return program_ ? &catalog_ : nullptr;
    }
    /// Known only if the first fault names a variable.
    [[nodiscard]] campaign::Holding holding_of(const campaign::FaultList& faults) const;

private:
    struct Thread {
        std::string cpu;
        std::string path; ///< the CPU's, and then `.threadN` for all but the first
        std::map<std::string, std::string> caches;
    };

    /// What a short name, such as `l1d`, means to one thread. A path stays as it is.
    [[nodiscard]] std::string path_of(const std::string& structure, unsigned cpu) const;
    [[nodiscard]] const fault::Layout& layout_of(const std::string& structure, unsigned cpu) const;
    [[nodiscard]] const program::Program& program_with(std::string_view name) const;
    [[nodiscard]] const program::Symbol& variable(std::string_view name) const;
    void translate_variable(fault::Fault fault, campaign::FaultList& bytes) const;

    std::optional<program::Program> program_;
    campaign::Catalog catalog_;
    std::vector<Thread> threads_;
    std::map<std::string, fault::Layout> layouts_; ///< by path
    std::map<std::string, std::string> refusals_;
    std::map<std::string, std::string> why_no_flip_lasts_;
    bool is_coherent_;
};

} // namespace upset::gem5
