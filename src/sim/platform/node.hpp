// A file of any kind, apart from its bytes.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace upset::sim::os {

using NodeId = std::uint32_t;
inline constexpr NodeId no_node = 0;
/// The guest's own nodes have the numbers below this one, and the host's those from it on.
inline constexpr NodeId first_host_node = NodeId{1} << 17;
inline constexpr NodeId root_node = first_host_node;
inline constexpr NodeId stdin_node = first_host_node + 1;
inline constexpr NodeId stdout_node = first_host_node + 2;
inline constexpr NodeId stderr_node = first_host_node + 3;

constexpr bool is_host_node(NodeId id) {
    return id >= first_host_node;
}

/// A folder's names. `no_node` says that a name is not there.
using Entries = std::map<std::string, NodeId, std::less<>>;

struct Node {
    enum class Kind : std::uint8_t {
        file,
        folder,
        symlink,
        pipe,
        input_stream,
        output_stream,
        null_device,
        zero_device,
        full_device,
        random_device,
    };

    Kind kind = Kind::file;
    bool written = false; ///< and so part of the output
    bool mode_changed = false;
    std::uint32_t mode = 0; ///< the permission bits
    std::uint32_t links = 0;
    NodeId parent = no_node;      ///< of a folder
    std::uint64_t size = 0;       ///< of an input stream: how much has been read
    std::uint64_t host_bytes = 0; ///< how much of the host's file has not been truncated away
    /// A folder's name, a symlink's target or what is in a pipe.
    std::string text{}; // NOLINT(*-redundant-member-init): for GCC
    /// Of a folder, where they differ from the host's.
    Entries entries{}; // NOLINT(*-redundant-member-init): for GCC

    bool operator==(const Node&) const = default;
};

} // namespace upset::sim::os
