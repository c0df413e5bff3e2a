// What a process has done to the host's files, and doing the same on the host.
#pragma once

#include "sim/platform/file_system.hpp"

namespace upset::sim::os {

struct Change {
    enum class Kind : std::uint8_t { removed, folder, file, symlink, mode };

    std::string path; ///< absolute, and free of symlinks, `.` and `..`
    Kind kind = Kind::removed;
    NodeId node = no_node;
    bool replaces = false; ///< the host has another file of this name
};

/// Sorted by path, so a folder comes before what is in it.
std::vector<Change> list_changes(const FileSystem& files);

/// Makes the changes in place, or strictly under `folder`. Throws InputError if the host refuses.
void save_changes(const FileSystem& files, const std::optional<std::string>& folder);

} // namespace upset::sim::os
