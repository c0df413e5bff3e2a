// What every report on a campaign shows around its analyses, as text.
#pragma once

#include "report/summary.hpp"

namespace upset::report {

/// The set-up, the rates and their caveats; the analyses; then the effort and the words used.
/// Leaves out what is empty.
std::vector<Table> sections_of(const Summary& summary);

/// What must be said wherever the campaign's rates are shown, each in a few words.
std::vector<std::string> warnings_of(const Summary& summary);

} // namespace upset::report
