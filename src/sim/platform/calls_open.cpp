// System calls that open files and pipes, and that set a file's size.
#include "sim/platform/mappings.hpp"
#include "sim/platform/paths.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace upset::sim::os {
namespace {

using namespace open_flag;

Result install(State& state, Result number, NodeId id, std::uint32_t flags) {
    constexpr std::uint32_t lasting =
        access_mode | append | nonblocking | large_file | directory | no_follow | path_only;
    state.descriptors.edit().open(static_cast<std::uint32_t>(number), {id, flags & lasting},
                                  (flags & close_on_exec) != 0);
    return number;
}

Result resize(Call& call, NodeId id, std::uint64_t size) {
    const std::uint64_t before = call.state.files.node(id).size;
    if (!call.state.files.resize(id, size)) {
        return call.overflow_output();
    }
    refresh_mappings(call, id, std::min(before, size), std::max(before, size));
    return 0;
}

Result prepare_file(Call& call, NodeId id, std::uint32_t flags) {
    const FileSystem& files = call.state.files;
    const bool writes = (flags & (access_mode | truncate)) != 0;
    const bool reads = (flags & access_mode) != write_only;
    if ((writes && !files.may_write(id)) || (reads && (files.node(id).mode & S_IRUSR) == 0)) {
        return -EACCES;
    }
    if ((flags & truncate) != 0) {
        return resize(call, id, 0);
    }
    return files.load(id) ? 0 : -EACCES;
}

Result prepare(Call& call, NodeId id, std::uint32_t flags) {
    const Node::Kind kind = call.state.files.node(id).kind;
    if ((flags & create) != 0 && (flags & exclusive) != 0) {
        return -EEXIST;
    }
    if ((flags & directory) != 0 && kind != Node::Kind::folder) {
        return -ENOTDIR;
    }
    if ((flags & path_only) != 0) {
        return 0;
    }
    switch (kind) {
    case Node::Kind::file: return prepare_file(call, id, flags);
    case Node::Kind::symlink: return -ELOOP;
    case Node::Kind::folder: return (flags & (access_mode | create | truncate)) != 0 ? -EISDIR : 0;
    default: return 0;
    }
}

Result open_nameless(State& state, Result number, std::uint32_t mode, std::uint32_t flags) {
    return install(state, number, state.files.create({.mode = mode}, no_node, ""), flags);
}

Result openat(Call& call) {
    State& state = call.state;
    std::uint32_t flags = call.word(2) | large_file;
    if ((flags & path_only) != 0) {
        flags &= path_only | directory | no_follow | close_on_exec;
    }
    const bool creates = (flags & create) != 0;
    const bool must_create = creates && (flags & exclusive) != 0;
    if ((creates && (flags & directory) != 0) ||
        ((flags & temporary) != 0 && ((flags & directory) == 0 || (flags & access_mode) == 0))) {
        return -EINVAL;
    }
    const Result number = state.free_descriptor();
    if (number < 0) {
        return number;
    }
    const Place place =
        resolve_at(call, 0,
                   {.follow = (flags & no_follow) == 0 && !must_create,
                    .sysroot_first = (flags & (access_mode | create | truncate)) == 0,
                    .may_be_absent = creates,
                    .overwrite = creates && !must_create && (flags & truncate) != 0});
    if (place.error != 0) {
        return place.error;
    }
    if (place.node == no_node) {
        const Result error = place.must_be_folder ? -EISDIR : check_new_name(call, place);
        return error != 0
                   ? error
                   : install(state, number, make_node(state, place, {.mode = call.word(3)}), flags);
    }
    if ((flags & temporary) != 0 && state.files.node(place.node).kind == Node::Kind::folder) {
        return open_nameless(state, number,
                             call.word(3) & ACCESSPERMS & ~state.settings->creation_mask, flags);
    }
    const Result error = prepare(call, place.node, flags);
    return error != 0 ? error : install(state, number, place.node, flags);
}

Result memfd_create(Call& call) {
    const Result number = call.state.free_descriptor();
    const std::uint32_t flags = (call.word(1) & 1) != 0 ? close_on_exec : 0;
    return number < 0 ? number
                      : open_nameless(call.state, number, 0777, flags | read_write | large_file);
}

Result pipe2(Call& call) {
    State& state = call.state;
    const std::uint32_t flags = call.word(1);
    if ((flags & ~(close_on_exec | nonblocking)) != 0) {
        return -EINVAL;
    }
    const Result reader = state.free_descriptor();
    const Result writer =
        reader < 0 ? reader : state.free_descriptor(static_cast<std::uint32_t>(reader) + 1);
    if (writer < 0) {
        return writer;
    }
    if (!call.store(call.argument(0), reader | (writer << 32))) {
        return -EFAULT;
    }
    const NodeId id = state.files.create({.kind = Node::Kind::pipe, .mode = 0600}, no_node, "");
    install(state, reader, id, flags);
    install(state, writer, id, flags | write_only);
    return 0;
}

Result truncate_path(Call& call) {
    const FileSystem& files = call.state.files;
    if (call.offset(1) < 0) {
        return -EINVAL;
    }
    const Place place = resolve(call, AT_FDCWD, call.argument(0), {});
    if (place.error != 0) {
        return place.error;
    }
    if (const Node::Kind kind = files.node(place.node).kind; kind != Node::Kind::file) {
        return kind == Node::Kind::folder ? -EISDIR : -EINVAL;
    }
    if (!files.may_write(place.node) || (call.offset(1) != 0 && !files.load(place.node))) {
        return -EACCES;
    }
    return resize(call, place.node, call.argument(1));
}

Result ftruncate(Call& call) {
    const OpenFile* file = call.file(0);
    if (file == nullptr) {
        return -EBADF;
    }
    if (call.offset(1) < 0 || !file->writable() ||
        call.state.files.node(file->node).kind != Node::Kind::file) {
        return -EINVAL;
    }
    return resize(call, file->node, call.argument(1));
}

Result fallocate(Call& call) {
    const OpenFile* file = call.file(0);
    if (file == nullptr || !file->writable()) {
        return -EBADF;
    }
    if (call.offset(2) < 0 || call.offset(3) <= 0) {
        return -EINVAL;
    }
    const Node& node = call.state.files.node(file->node);
    if (call.word(1) != 0 || node.kind != Node::Kind::file) {
        return call.word(1) != 0 ? -EOPNOTSUPP : -ENODEV;
    }
    const std::uint64_t end = call.argument(2) + call.argument(3);
    return end > node.size ? resize(call, file->node, end) : 0;
}

} // namespace

SystemCalls calls_open() {
    return {{45, truncate_path}, {46, ftruncate}, {47, fallocate},
            {56, openat},        {59, pipe2},     {279, memfd_create}};
}

} // namespace upset::sim::os
