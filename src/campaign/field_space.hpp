// The fault space of a program's data, whose sites are spelled `var:FIELD+BYTE`.
#pragma once

#include "campaign/backend.hpp"
#include "program/lvalue.hpp"

namespace upset::campaign {

/// A cell is a byte, or a whole bit-field. If one field lies in a collection, all must lie in it.
FaultSpace field_space(std::span<const program::Lvalue> fields);

} // namespace upset::campaign
