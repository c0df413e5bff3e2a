// The files of page/, which the build puts into the program.
#pragma once

#include <string_view>

namespace upset::report::page {

/// With the fields `title`, `style`, `body` and `script`, for {fmt}.
extern const std::string_view frame;
extern const std::string_view style;
/// Ours, after the chart library.
extern const std::string_view script;

} // namespace upset::report::page
