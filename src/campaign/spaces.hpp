// The fault spaces of the kinds of structure that several back ends have.
#pragma once

#include "campaign/backend.hpp"
#include "fault/layout.hpp"

namespace upset::campaign {

inline constexpr std::uint64_t memory_line_size = 64;

/// The cells of a structure for which `is_wanted` holds, in a group for each width and class.
FaultSpace named_space(const std::string& structure, const fault::NamedCells& layout,
                       const std::function<bool(const fault::NamedCells::Cell&)>& is_wanted);

FaultSpace cache_data_space(const std::string& structure, fault::CacheCells layout,
                            bool valid_only);

/// The part of `memory` in `START-END`, which has both ends, as CHAOS's address range does.
fault::AddressedCells parse_memory_range(std::string_view text,
                                         const fault::AddressedCells& memory);

/// With `touched_lines`, a sorted list of line numbers, it leaves out all other lines if it can.
FaultSpace addressed_space(const fault::AddressedCells& memory,
                           const std::vector<std::uint64_t>* touched_lines);

FaultSpace variable_bytes_space(const std::string& name, std::uint64_t size);

} // namespace upset::campaign
