// Where in its structure a site lies, as far as its spelling tells.
#pragma once

#include "fault/fault.hpp"

#include <string_view>

namespace upset::report {

/// `12.1+40` is byte 40 of the block `12.1`, `table+3` byte 3 of `table`, and `0x1f00` that byte of
/// a block without a name. Any other site is a cell by itself.
struct Position {
    std::string_view block;
    std::uint64_t byte = 0;
};

Position position_of(const fault::Site& site);

/// That at the start of `text`, in decimal or after `0x`; or 0.
std::uint64_t leading_number(std::string_view text);

} // namespace upset::report
