// The forms in which results leave the database.
#pragma once

#include "report/summary.hpp"

#include <iosfwd>

namespace upset::report {

std::string as_text(std::span<const Summary> summaries);
std::string as_json(std::span<const Summary> summaries);

struct Format {
    std::string_view name;
    std::string (*render)(std::span<const Summary>);
};

/// The first is the default.
inline constexpr std::array<Format, 2> formats{{{"text", &as_text}, {"json", &as_json}}};

/// A header, then a row a run.
void write_csv(const store::Results& results, std::ostream& out);

/// The figures of one `upset sim` run.
std::string run_statistics_as_json(std::uint64_t instructions, std::uint64_t cycles,
                                   const std::map<std::string, std::uint64_t>& counters,
                                   const std::map<std::string, double>& figures);

} // namespace upset::report
