// Maps and unmaps memory, and keeps shared mappings in step with their files.
#pragma once

#include "sim/platform/call.hpp"

namespace upset::sim::os {

/// Maps zeros over whatever was there. Fails, changing nothing, if memory runs out.
[[nodiscard]] bool map_area(Call& call, const Area& area, Permissions permissions);
void unmap_range(Call& call, std::uint64_t start, std::uint64_t end);

/// Copies a file, from `offset` on, into mapped memory, whatever the memory's permissions.
void fill_from_file(Call& call, std::uint64_t start, std::uint64_t end, NodeId file,
                    std::uint64_t offset);
/// Copies whole pages and their permissions to others that are mapped and writable.
void copy_pages(Call& call, std::uint64_t from, std::uint64_t to, std::uint64_t size);

// Memory holds its own copy of a shared file. These three run whenever a difference could show.

/// From the shared mappings between two addresses to their files.
void write_back(Call& call, std::uint64_t start, std::uint64_t end);
/// The same for those between two offsets of one file.
void write_back_file(Call& call, NodeId file, std::uint64_t from, std::uint64_t to);
/// The other way, after the file has changed.
void refresh_mappings(Call& call, NodeId file, std::uint64_t from, std::uint64_t to);

} // namespace upset::sim::os
