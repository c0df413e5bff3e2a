// Faults in `var:SYMBOL+OFFSET`, whose mask may cover several bytes.
#pragma once

#include "fault/fault.hpp"

#include <vector>

namespace upset::fault {

struct VariableByte {
    std::uint64_t offset = 0; ///< from the variable's start
    std::uint64_t mask = 0;   ///< not 0
};

/// The name before the offset.
std::string variable_in(const Site& site);

/// The bytes that a fault changes in a variable of `size` bytes, with the mask's lowest byte first.
/// Throws InputError if the offset or the mask reaches past the variable's end.
std::vector<VariableByte> bytes_of_variable(const Fault& fault, std::uint64_t size);

} // namespace upset::fault
