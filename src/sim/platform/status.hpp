// What `stat` says about a file.
#pragma once

#include "sim/platform/file_system.hpp"

namespace upset::sim::os {

/// The S_IFMT bits.
std::uint32_t file_type(Node::Kind kind);
/// Depends on the file's name alone, never on the host's own numbers.
std::uint64_t inode_number(const FileSystem& files, NodeId id);

} // namespace upset::sim::os
