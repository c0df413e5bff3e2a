// Reads a campaign's SQLite file as it stood at one moment, even while the campaign goes on.
#pragma once

#include "campaign/description.hpp"
#include "campaign/outcome.hpp"

#include <map>

namespace upset::store {

class Connection;

/// Indexed by Outcome.
using OutcomeCounts = std::array<std::uint64_t, campaign::outcomes.size()>;

/// Each member throws InputError if the file is missing, damaged or not ours.
class Results {
public:
    explicit Results(const std::string& path);
    ~Results();
    Results(const Results&) = delete;
    Results& operator=(const Results&) = delete;

    [[nodiscard]] const campaign::Description& description() const { return description_; }

    /// By the name of the target.
    [[nodiscard]] std::map<std::string, OutcomeCounts, std::less<>> count_outcomes() const;

    /// Passes the names of the columns, then each run in order. NULL comes as empty text.
    void each_row(const std::function<void(std::span<const std::string_view>)>& take) const;

private:
    std::unique_ptr<Connection> connection_;
    campaign::Description description_;
};

} // namespace upset::store
