// System calls that make, move and remove names.
#include "sim/platform/paths.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace upset::sim::os {
namespace {

constexpr Lookup name_itself{.follow = false, .may_be_absent = true};

bool is_folder(const FileSystem& files, NodeId id) {
    return files.node(id).kind == Node::Kind::folder;
}

Result make(Call& call, const Place& place, Node node) {
    if (const Result error = check_new_name(call, place)) {
        return error;
    }
    if (place.must_be_folder && node.kind != Node::Kind::folder) {
        return -ENOENT;
    }
    make_node(call.state, place, std::move(node));
    return 0;
}

Result mkdirat(Call& call) {
    return make(call, resolve_at(call, 0, name_itself),
                {.kind = Node::Kind::folder, .mode = call.word(2) & (ACCESSPERMS | S_ISVTX)});
}

Result mknodat(Call& call) {
    const std::uint32_t type = call.word(2) & S_IFMT;
    if (type != 0 && type != S_IFREG) {
        return call.lacks("named pipes and devices", EPERM);
    }
    return make(call, resolve_at(call, 0, name_itself), {.mode = call.word(2)});
}

Result symlinkat(Call& call) {
    std::array<char, path_limit> target;
    const Result length = call.load_string(call.argument(0), target);
    if (length <= 0) {
        return length < 0 ? length : -ENOENT;
    }
    return make(call, resolve_at(call, 1, name_itself),
                {.kind = Node::Kind::symlink, .mode = ACCESSPERMS, .text = target.data()});
}

/// A file under a new name is output, so its bytes are needed.
Result prepare_new_name(Call& call, NodeId id, bool keeps_old_name) {
    const FileSystem& files = call.state.files;
    const Node& node = files.node(id);
    const std::uint64_t more_copies = (node.written ? 0 : 1) + (keeps_old_name ? 1 : 0);
    if (!files.load(id)) {
        return -EACCES;
    }
    return files.output_fits(node.size * more_copies) ? 0 : call.overflow_output();
}

Result linkat(Call& call) {
    FileSystem& files = call.state.files;
    const std::uint32_t flags = call.word(4);
    if ((flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)) != 0) {
        return -EINVAL;
    }
    const Place from = resolve_at(
        call, 0,
        {.follow = (flags & AT_SYMLINK_FOLLOW) != 0, .may_be_empty = (flags & AT_EMPTY_PATH) != 0});
    if (from.error != 0) {
        return from.error;
    }
    const Place to = resolve_at(call, 2, name_itself);
    if (const Result error = check_new_name(call, to)) {
        return error;
    }
    const Node::Kind kind = files.node(from.node).kind;
    if (is_host_node(from.node) && files.host().file(from.node).emulated) {
        return -EXDEV;
    }
    if (to.must_be_folder || (kind != Node::Kind::file && kind != Node::Kind::symlink)) {
        return to.must_be_folder ? -ENOENT : -EPERM;
    }
    if (const Result error = prepare_new_name(call, from.node, files.node(from.node).links != 0)) {
        return error;
    }
    files.set_entry(to.folder, to.name, from.node);
    return 0;
}

/// Whether the name may go, to be replaced by nothing or by something of the given sort.
Result check_removal(const FileSystem& files, const Place& place, bool as_folder) {
    if (place.error != 0 || place.node == no_node) {
        return place.error != 0 ? place.error : -ENOENT;
    }
    if (is_folder(files, place.node) != as_folder) {
        return as_folder ? -ENOTDIR : -EISDIR;
    }
    if (place.name.empty()) {
        return -EINVAL;
    }
    if (!files.may_write(place.folder)) {
        return -EACCES;
    }
    if (is_host_node(place.node) && files.host().file(place.node).emulated) {
        return -EBUSY;
    }
    return as_folder && !files.is_empty(place.node) ? -ENOTEMPTY : 0;
}

Result unlinkat(Call& call) {
    if ((call.word(2) & ~AT_REMOVEDIR) != 0) {
        return -EINVAL;
    }
    const Place place = resolve_at(call, 0, name_itself);
    if (const Result error = check_removal(call.state.files, place, call.word(2) != 0)) {
        return error;
    }
    call.state.files.set_entry(place.folder, place.name, no_node);
    call.state.release(place.node);
    return 0;
}

/// The length of the longest path below a folder that the guest has made.
std::size_t depth_below(const FileSystem& files, NodeId folder) {
    std::size_t longest = 0;
    for (const auto& [name, id] : files.node(folder).entries) {
        longest = std::max(longest, 1 + name.size() + depth_below(files, id));
    }
    return longest;
}

Result check_folder_move(const Call& call, NodeId folder, const Place& to) {
    const FileSystem& files = call.state.files;
    for (NodeId above = to.folder; above != root_node; above = files.node(above).parent) {
        if (above == folder) {
            return -EINVAL;
        }
    }
    if (is_host_node(folder)) {
        return call.lacks("renaming of folders that it did not make", EXDEV);
    }
    const std::size_t length = files.path_of(to.folder).size() + 1 + to.name.size();
    return length + depth_below(files, folder) < path_limit ? 0 : -ENAMETOOLONG;
}

Result check_move(Call& call, const Place& from, const Place& to) {
    const FileSystem& files = call.state.files;
    const bool moves_folder = is_folder(files, from.node);
    if (!files.may_write(from.folder)) {
        return -EACCES;
    }
    if (to.must_be_folder && !moves_folder) {
        return -ENOTDIR;
    }
    if (const Result error = to.node == no_node ? check_new_name(call, to)
                                                : check_removal(files, to, moves_folder)) {
        return error;
    }
    if (!files.has_room_for_name()) {
        return -ENOSPC;
    }
    return moves_folder ? check_folder_move(call, from.node, to)
                        : prepare_new_name(call, from.node, false);
}

Result renameat2(Call& call) {
    constexpr std::uint32_t no_replace = 1;
    if ((call.word(4) & ~no_replace) != 0) {
        return -EINVAL;
    }
    const Place from = resolve_at(call, 0, name_itself);
    if (from.node == no_node) {
        return from.error != 0 ? from.error : -ENOENT;
    }
    const Place to = resolve_at(call, 2, name_itself);
    if (to.error != 0 || from.name.empty() || to.name.empty()) {
        return to.error != 0 ? to.error : -EBUSY;
    }
    if (to.node != no_node && call.word(4) == no_replace) {
        return -EEXIST;
    }
    if (from.node == to.node) {
        return 0;
    }
    if (const Result error = check_move(call, from, to)) {
        return error;
    }
    call.state.files.set_entry(from.folder, from.name, no_node);
    call.state.files.set_entry(to.folder, to.name, from.node);
    if (to.node != no_node) {
        call.state.release(to.node);
    }
    return 0;
}

} // namespace

SystemCalls calls_names() {
    return {{33, mknodat},   {34, mkdirat}, {35, unlinkat},
            {36, symlinkat}, {37, linkat},  {276, renameat2}};
}

} // namespace upset::sim::os
