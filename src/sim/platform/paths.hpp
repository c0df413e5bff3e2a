// Finds what a path names.
#pragma once

#include "sim/platform/call.hpp"

namespace upset::sim::os {

struct Lookup {
    bool follow = true;         ///< a symlink at the end
    bool sysroot_first = false; ///< for calls that change nothing
    bool may_be_absent = false; ///< the last name
    bool may_be_empty = false;  ///< and then stands for the descriptor's own file
    bool overwrite = false;     ///< see HostFiles::look_up
};

struct Place {
    Result error = 0;
    NodeId folder = no_node;
    /// Empty if the path ends in no name, such as `/`, `.` or `..`.
    std::string name{}; // NOLINT(*-redundant-member-init): for GCC
    NodeId node = no_node;
    bool must_be_folder = false; ///< the path ends in a slash
};

Place resolve(const State& state, NodeId start, std::string_view path, Lookup how);
/// The path is in guest memory, and relative to a descriptor or AT_FDCWD.
Place resolve(const Call& call, std::int32_t descriptor, std::uint64_t path, Lookup how);
/// The same for a descriptor and a path in two arguments that follow each other.
inline Place resolve_at(const Call& call, unsigned first, Lookup how) {
    return resolve(call, call.integer(first), call.argument(first + 1), how);
}
/// What AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH ask for.
Lookup lookup_for(std::uint32_t at_flags, bool sysroot_first = false);

/// 0 if the place is free and a name may be made there, or else the error.
Result check_new_name(const Call& call, const Place& place);
/// Makes a node with the permissions that the umask leaves, and gives it the place's name.
NodeId make_node(State& state, const Place& place, Node node);

} // namespace upset::sim::os
