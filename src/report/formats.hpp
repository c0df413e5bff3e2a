// The forms in which results leave the database.
#pragma once

#include "report/summary.hpp"

#include <iosfwd>

namespace upset::report {

std::string as_text(const Report& report);
std::string as_json(const Report& report);
/// One page that needs no other file.
std::string as_html(const Report& report);
/// Stacked bars of the outcomes, by campaign and target.
std::string as_svg(const Report& report);

struct Format {
    std::string_view name;
    std::string (*render)(const Report&);
};

/// The first is the default.
inline constexpr std::array<Format, 4> formats{
    {{"text", &as_text}, {"json", &as_json}, {"html", &as_html}, {"svg", &as_svg}}};

/// A header, then a row a run.
void write_csv(const store::Results& results, std::ostream& out);

/// The figures of one `upset sim` run.
std::string run_statistics_as_json(std::uint64_t instructions, std::uint64_t cycles,
                                   const std::map<std::string, std::uint64_t>& counters,
                                   const std::map<std::string, double>& figures);

} // namespace upset::report
