// System calls that tell or set a file's attributes.
#include "sim/platform/paths.hpp"
#include "sim/platform/status.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

namespace upset::sim::os {

std::uint32_t file_type(Node::Kind kind) {
    switch (kind) {
    case Node::Kind::file: return S_IFREG;
    case Node::Kind::folder: return S_IFDIR;
    case Node::Kind::symlink: return S_IFLNK;
    case Node::Kind::pipe:
    case Node::Kind::input_stream:
    case Node::Kind::output_stream: return S_IFIFO;
    default: return S_IFCHR;
    }
}

std::uint64_t inode_number(const FileSystem& files, NodeId id) {
    if (!is_host_node(id)) {
        return id;
    }
    const std::string name = files.host().short_name(files.host().file(id).path);
    return first_host_node + (XXH3_64bits(name.data(), name.size()) >> 2);
}

namespace {

constexpr std::uint32_t block_size = 4096;
constexpr std::uint32_t device = 1;
constexpr std::uint32_t known_at_flags =
    AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_STATX_SYNC_TYPE;
constexpr TimeSpec file_time{epoch_seconds, 0};

/// `struct stat` of <asm-generic/stat.h>.
struct Status {
    std::uint64_t on_device = device;
    std::uint64_t inode = 0;
    std::uint32_t mode = 0;
    std::uint32_t links = 0;
    std::array<std::uint32_t, 2> owner{user_id, user_id};
    std::uint64_t is_device = 0;
    std::uint64_t padding = 0;
    std::uint64_t size = 0;
    std::uint64_t best_transfer = block_size;
    std::uint64_t sectors = 0;
    std::array<TimeSpec, 3> times{file_time, file_time, file_time};
    std::uint64_t unused = 0;
};
static_assert(sizeof(Status) == 128);

/// `struct statx` of <linux/stat.h>.
struct ExtendedStatus {
    std::uint32_t valid = STATX_BASIC_STATS;
    std::uint32_t best_transfer = block_size;
    std::uint64_t attributes = 0;
    std::uint32_t links = 0;
    std::array<std::uint32_t, 2> owner{user_id, user_id};
    std::uint32_t mode = 0;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::uint64_t sectors = 0;
    std::uint64_t known_attributes = 0;
    std::array<TimeSpec, 4> times{file_time, {}, file_time, file_time};
    std::array<std::uint32_t, 2> is_device{};
    std::array<std::uint32_t, 2> on_device{0, device};
    std::array<std::uint64_t, 14> unused{};
};
static_assert(sizeof(ExtendedStatus) == 256);

Status status_of(const FileSystem& files, NodeId id) {
    const Node& node = files.node(id);
    // A folder has one link, which tells `find` that the count says nothing about its subfolders.
    Status status{.inode = inode_number(files, id),
                  .mode = file_type(node.kind) | node.mode,
                  .links = node.kind == Node::Kind::pipe ? 1 : node.links};
    switch (node.kind) {
    case Node::Kind::file: status.size = node.size; break;
    case Node::Kind::folder: status.size = block_size; break;
    case Node::Kind::symlink: status.size = node.text.size(); return status;
    case Node::Kind::null_device: status.is_device = 0x103; break;
    case Node::Kind::zero_device: status.is_device = 0x105; break;
    case Node::Kind::full_device: status.is_device = 0x107; break;
    case Node::Kind::random_device: status.is_device = 0x109; break;
    default: break;
    }
    status.sectors = page_ceiling(status.size) / 512;
    return status;
}

Place resolve_with(const Call& call, std::uint32_t flags, bool sysroot_first) {
    return (flags & ~known_at_flags) != 0 ? Place{.error = -EINVAL}
                                          : resolve_at(call, 0, lookup_for(flags, sysroot_first));
}

Result fstat(Call& call) {
    const OpenFile* file = call.state.descriptors->find(call.word(0));
    return file == nullptr ? -EBADF
                           : call.give(call.argument(1), status_of(call.state.files, file->node));
}

Result fstatat(Call& call) {
    const Place place = resolve_with(call, call.word(3), true);
    return place.error != 0 ? place.error
                            : call.give(call.argument(2), status_of(call.state.files, place.node));
}

Result statx(Call& call) {
    const Place place = resolve_with(call, call.word(2), true);
    if (place.error != 0) {
        return place.error;
    }
    const Status status = status_of(call.state.files, place.node);
    const auto numbers = static_cast<std::uint32_t>(status.is_device);
    return call.give(call.argument(4), ExtendedStatus{.links = status.links,
                                                      .mode = status.mode,
                                                      .inode = status.inode,
                                                      .size = status.size,
                                                      .sectors = status.sectors,
                                                      .is_device = {numbers >> 8, numbers & 0xff}});
}

/// `struct statfs` of <asm-generic/statfs.h>, for an empty tmpfs of 4 GiB.
Result give_file_system(const Call& call) {
    constexpr std::uint64_t blocks = 1 << 20;
    constexpr std::uint64_t names = FileSystem::name_count_limit;
    constexpr std::uint64_t flags_are_valid = 0x20;
    return call.give(call.argument(1), std::array<std::uint64_t, 15>{
                                           0x01021994, block_size, blocks, blocks, blocks, names,
                                           names, 0, name_limit, block_size, flags_are_valid});
}

Result statfs(Call& call) {
    const Place place = resolve(call, AT_FDCWD, call.argument(0), {.sysroot_first = true});
    return place.error != 0 ? place.error : give_file_system(call);
}

Result fstatfs(Call& call) {
    return call.state.descriptors->find(call.word(0)) == nullptr ? -EBADF : give_file_system(call);
}

Result check_access(Call& call, std::uint32_t flags) {
    const FileSystem& files = call.state.files;
    const std::uint32_t wanted = call.word(2);
    const Place place = wanted > 7 ? Place{.error = -EINVAL} : resolve_with(call, flags, true);
    if (place.error != 0) {
        return place.error;
    }
    const Node& node = files.node(place.node);
    const bool denied = (wanted & ~(node.mode >> 6)) != 0 ||
                        ((wanted & W_OK) != 0 && file_type(node.kind) != S_IFCHR &&
                         file_type(node.kind) != S_IFIFO && !files.may_write(place.node));
    return denied ? -EACCES : 0;
}

Result faccessat(Call& call) {
    return check_access(call, 0);
}
Result faccessat2(Call& call) {
    return check_access(call, call.word(3) & ~AT_EACCESS);
}

Result readlinkat(Call& call) {
    if (call.integer(3) <= 0) {
        return -EINVAL;
    }
    const Place place = resolve_with(call, AT_SYMLINK_NOFOLLOW, true);
    if (place.error != 0 || call.state.files.node(place.node).kind != Node::Kind::symlink) {
        return place.error != 0 ? place.error : -EINVAL;
    }
    const std::string_view target = call.state.files.node(place.node).text;
    const auto bytes = std::as_bytes(std::span(target.substr(0, call.word(3))));
    return call.memory.write(VirtualAddress(call.argument(2)), bytes) ? std::ssize(bytes) : -EFAULT;
}

Result change_mode(FileSystem& files, NodeId id, std::uint32_t mode) {
    if (is_host_node(id) && files.host().file(id).emulated) {
        return -EPERM;
    }
    Node& node = files.edit(id);
    node.mode = mode & ALLPERMS;
    node.mode_changed = true;
    return 0;
}

Result fchmod(Call& call) {
    const OpenFile* file = call.file(0);
    return file == nullptr ? -EBADF : change_mode(call.state.files, file->node, call.word(1));
}

Result fchmodat(Call& call) {
    const Place place = resolve_at(call, 0, {});
    return place.error != 0 ? place.error : change_mode(call.state.files, place.node, call.word(2));
}

// Owners and times are fixed, so these succeed and change nothing.
Result fchown(Call& call) {
    return call.file(0) == nullptr ? -EBADF : 0;
}
Result fchownat(Call& call) {
    return resolve_with(call, call.word(4), false).error;
}
Result utimensat(Call& call) {
    return call.argument(1) == 0 ? fchown(call) : resolve_with(call, call.word(3), false).error;
}

} // namespace

SystemCalls calls_status() {
    return {{43, statfs},    {44, fstatfs}, {48, faccessat},  {52, fchmod},  {53, fchmodat},
            {54, fchownat},  {55, fchown},  {78, readlinkat}, {79, fstatat}, {80, fstat},
            {88, utimensat}, {291, statx},  {439, faccessat2}};
}

} // namespace upset::sim::os
