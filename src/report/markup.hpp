// What the page and the SVG picture share.
#pragma once

#include "campaign/outcome.hpp"

namespace upset::report {

/// Printable, and inert as the content of an element or of an attribute in double quotes.
std::string escaped(std::string_view text);

/// Indexed by Outcome. The failures' are Okabe and Ito's, which the colour-blind can tell apart.
inline constexpr std::array<std::string_view, campaign::outcomes.size()> outcome_colours{
    "#d9d9d9", "#d55e00", "#cc79a7", "#009e73", "#0072b2",
    "#f0e442", "#000000", "#e69f00", "#808080", "#ffffff"};

} // namespace upset::report
