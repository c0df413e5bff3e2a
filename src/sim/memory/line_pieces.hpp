// Splits a range of bytes at the lines' boundaries.
#pragma once

#include "sim/memory/line.hpp"

#include <algorithm>

namespace upset::sim {

/// Calls `visit(line, offset, piece)` for each line that `bytes`, placed at `start`, reach.
template <class Byte, class Visit>
void for_each_piece(VirtualAddress start, std::span<Byte> bytes, const Visit& visit) {
    while (!bytes.empty()) {
        const std::size_t offset = start.value % line_size;
        const std::size_t size = std::min<std::size_t>(bytes.size(), line_size - offset);
        visit(line_of(start), offset, bytes.first(size));
        start = start + size;
        bytes = bytes.subspan(size);
    }
}

} // namespace upset::sim
