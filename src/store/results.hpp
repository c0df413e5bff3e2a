// Reads a campaign's SQLite file as it stood at one moment, even while the campaign goes on.
#pragma once

#include "campaign/description.hpp"
#include "store/stored_run.hpp"

#include <map>

namespace upset::store {

class Connection;

/// Indexed by Outcome.
using OutcomeCounts = std::array<std::uint64_t, campaign::outcomes.size()>;

/// The runs of one target.
struct Tally {
    OutcomeCounts runs{};
    std::array<double, campaign::outcomes.size()> weights{};
};

struct Tallies {
    std::map<std::string, Tally, std::less<>> targets;
    std::map<std::string, std::uint64_t, std::less<>> steps; ///< how many runs each decided
};

/// In `seconds`: the golden run, and the back end's study of each block of runs. The other
/// activities are steps.
inline constexpr std::string_view golden_activity = "golden";
inline constexpr std::string_view preparation_activity = "preparation";

/// Each member throws InputError if the file is missing, damaged or not ours.
class Results {
public:
    explicit Results(const std::string& path);
    ~Results();
    Results(const Results&) = delete;
    Results& operator=(const Results&) = delete;

    [[nodiscard]] const campaign::Description& description() const { return description_; }

    /// Counts the runs, and in the same pass shows each to `visit`, in order.
    [[nodiscard]] Tallies count(Columns columns = Columns::few,
                                const std::function<void(const StoredRun&)>& visit = {}) const;
    /// The text of a source file as the campaign found it, or nothing.
    [[nodiscard]] std::string source(const std::string& file) const;
    /// The host's time by activity, summed over threads.
    [[nodiscard]] std::map<std::string, double, std::less<>> seconds() const;

    /// Passes the names of the columns, then each run in order. NULL comes as empty text.
    void each_row(const std::function<void(std::span<const std::string_view>)>& take) const;

private:
    std::unique_ptr<Connection> connection_;
    campaign::Description description_;
};

} // namespace upset::store
