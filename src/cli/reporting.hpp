// Reads from the settings how to report results, and does so.
#pragma once

#include "cli/settings.hpp"
#include "report/analysis/analyse.hpp"
#include "report/analysis/rate_limits.hpp"
#include "report/formats.hpp"

namespace upset::cli {

std::optional<double> tolerance_of(const Settings& settings);

class Reporter {
public:
    /// Throws InputError, so that a campaign does not start with a report that cannot be made.
    explicit Reporter(const Settings& settings);

    /// To `output`, or without one to standard output. Returns the exit status, which is 1 if a
    /// rate may pass its `--max-rate`.
    [[nodiscard]] int print(const std::vector<std::string>& databases,
                            const std::optional<std::string>& output = {}) const;
    void print_comparison(const std::vector<std::string>& databases,
                          const std::optional<std::string>& output = {}) const;

private:
    [[nodiscard]] report::Report read(const std::vector<std::string>& databases) const;
    void write(const report::Report& report, const std::optional<std::string>& output) const;

    report::Format format_;
    report::Wishes wishes_;
    std::vector<report::RateLimit> limits_;
};

} // namespace upset::cli
