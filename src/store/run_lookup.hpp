// Reads single runs of a campaign, to make them again.
#pragma once

#include "campaign/record.hpp"

namespace upset::store {

class Connection;

struct KeptHolder {
    std::string kind;
    std::string name;
    std::string function;
    std::optional<std::uint64_t> size;
    std::uint64_t offset = 0;
};

/// Columns of `runs`. Text is empty for NULL.
struct KeptRun {
    std::uint64_t run = 0;
    std::string target;
    std::string faults;
    std::string outcome;
    std::string ending;
    std::string pc;
    std::string output_digest;
    std::string score;
    std::string severity;
    std::optional<std::uint64_t> first_access;
    std::optional<KeptHolder> holder{};

    /// Throws std::runtime_error unless both end in the same way, with the same output.
    void require_repeated_by(const campaign::Evidence& evidence) const;
};

/// Opens a file that `Results` has accepted. Each member throws InputError if it is damaged.
class RunLookup {
public:
    explicit RunLookup(const std::string& path);
    ~RunLookup();
    RunLookup(const RunLookup&) = delete;
    RunLookup& operator=(const RunLookup&) = delete;

    /// Throws InputError if there is none.
    [[nodiscard]] KeptRun run(std::uint64_t number) const;
    /// Those whose outcome or evidence depends on the rules for output: one for each wrong output
    /// of a run that exited as the golden one did, and each that gave output before a detector.
    [[nodiscard]] std::vector<KeptRun> runs_to_judge(std::uint64_t golden_digest,
                                                     int golden_status) const;
    [[nodiscard]] std::optional<std::string> source(const std::string& file) const;

private:
    [[nodiscard]] std::vector<KeptRun> select(const std::string& condition) const;

    std::unique_ptr<Connection> connection_;
};

} // namespace upset::store
