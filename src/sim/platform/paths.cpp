#include "sim/platform/paths.hpp"

#include <fcntl.h>

#include <charconv>

namespace upset::sim::os {
namespace {

constexpr int symlink_limit = 40;

class Walk {
public:
    Walk(const State& state, NodeId root) : state_(state), files_(state.files), root_(root) {}

    Place run(NodeId start, std::string_view path, Lookup how) {
        if (path.empty()) {
            return {.error = -ENOENT};
        }
        Place place{.node = path.starts_with('/') ? root_ : start};
        for (std::size_t at = path.find_first_not_of('/'); at != std::string_view::npos;) {
            const std::string_view name = path.substr(at, path.find('/', at) - at);
            at = path.find_first_not_of('/', at + name.size());
            const bool last = at == std::string_view::npos;
            place = step(place.node, name, last ? how : Lookup());
            if (place.error != 0) {
                return place;
            }
        }
        place.must_be_folder |= path.ends_with('/');
        if (place.must_be_folder && place.node != no_node && !is_folder(place.node)) {
            return {.error = -ENOTDIR};
        }
        return place;
    }

private:
    [[nodiscard]] bool is_folder(NodeId id) const {
        return files_.node(id).kind == Node::Kind::folder;
    }

    [[nodiscard]] NodeId descriptor_node(std::string_view name) const {
        std::uint32_t number = descriptor_limit;
        const char* end = std::from_chars(name.begin(), name.end(), number).ptr;
        const OpenFile* file = end == name.end() ? state_.descriptors->find(number) : nullptr;
        return file != nullptr ? file->node : no_node;
    }

    Place step(NodeId folder, std::string_view name, Lookup how) {
        if (!is_folder(folder)) {
            return {.error = -ENOTDIR};
        }
        if (name == ".") {
            return {.folder = folder, .node = folder};
        }
        if (files_.node(folder).links == 0) {
            return {.error = -ENOENT}; // removed, so its parent may be gone too
        }
        if (name == "..") {
            return {.folder = folder, .node = files_.node(folder).parent};
        }
        if (name.size() > name_limit) {
            return {.error = -ENAMETOOLONG};
        }
        const NodeId id = folder == files_.host().descriptor_folder()
                              ? descriptor_node(name)
                              : files_.child(folder, name, how.overwrite);
        if (id == no_node && !how.may_be_absent) {
            return {.error = -ENOENT};
        }
        if (id != no_node && how.follow && files_.node(id).kind == Node::Kind::symlink) {
            return ++symlinks_ > symlink_limit ? Place{.error = -ELOOP}
                                               : run(folder, files_.node(id).text, how);
        }
        return {.folder = folder, .name = std::string(name), .node = id};
    }

    const State& state_;
    const FileSystem& files_;
    NodeId root_;
    int symlinks_ = 0;
};

} // namespace

Place resolve(const State& state, NodeId start, std::string_view path, Lookup how) {
    // `link/` is the folder that the link leads to, except for calls that make or remove names.
    how.follow |= path.ends_with('/') && !how.may_be_absent;
    how.overwrite &= !path.ends_with('/');
    const NodeId sysroot = state.files.host().sysroot();
    if (how.sysroot_first && sysroot != no_node && path.starts_with('/')) {
        Place place = Walk(state, sysroot).run(start, path, how);
        if (place.node != no_node) {
            return place;
        }
    }
    return Walk(state, root_node).run(start, path, how);
}

Place resolve(const Call& call, std::int32_t descriptor, std::uint64_t path, Lookup how) {
    std::array<char, path_limit> text;
    const Result length = call.load_string(path, text);
    if (length < 0 || (length == 0 && !how.may_be_empty)) {
        return {.error = length < 0 ? length : -ENOENT};
    }
    NodeId start = call.state.working_folder;
    if (descriptor != AT_FDCWD && text[0] != '/') {
        const OpenFile* file = call.state.descriptors->find(descriptor);
        if (file == nullptr) {
            return {.error = -EBADF};
        }
        start = file->node;
    }
    if (length == 0) {
        return {.node = start};
    }
    return resolve(call.state, start, std::string_view(text.data(), length), how);
}

Lookup lookup_for(std::uint32_t at_flags, bool sysroot_first) {
    return {.follow = (at_flags & AT_SYMLINK_NOFOLLOW) == 0,
            .sysroot_first = sysroot_first,
            .may_be_empty = (at_flags & AT_EMPTY_PATH) != 0};
}

Result check_new_name(const Call& call, const Place& place) {
    const FileSystem& files = call.state.files;
    if (place.error != 0 || place.node != no_node) {
        return place.error != 0 ? place.error : -EEXIST;
    }
    if (!files.may_write(place.folder)) {
        return -EACCES;
    }
    if (files.path_of(place.folder).size() + 1 + place.name.size() >= path_limit) {
        return -ENAMETOOLONG;
    }
    return files.has_room_for_name() ? 0 : call.lacks("more than 65,536 new files", ENOSPC);
}

NodeId make_node(State& state, const Place& place, Node node) {
    if (node.kind != Node::Kind::symlink) {
        node.mode &= 07777 & ~state.settings->creation_mask;
    }
    const NodeId id = state.files.create(std::move(node), place.folder, place.name);
    state.files.set_entry(place.folder, place.name, id);
    return id;
}

} // namespace upset::sim::os
