// System calls that list folders, and for the working folder.
#include "sim/platform/paths.hpp"
#include "sim/platform/status.hpp"

#include <fcntl.h>

#include <cstring>
#include <utility>

namespace upset::sim::os {
namespace {

struct Listed {
    std::string_view name;
    NodeId node = no_node;
};

/// `.` and `..` come first, then the names in byte order.
Listed entry_at(const FileSystem& files, const OpenFile& folder) {
    if (folder.offset < 2) {
        return folder.offset == 0 ? Listed{".", folder.node}
                                  : Listed{"..", files.node(folder.node).parent};
    }
    const auto* entry = files.next_entry(folder.node, folder.last_name);
    return entry != nullptr ? Listed{entry->first, entry->second} : Listed{};
}

void advance(OpenFile& folder, const Listed& entry) {
    if (folder.offset++ >= 2) {
        folder.last_name = entry.name;
    }
}

/// Finds the name that an offset from `lseek` stands for.
void catch_up(const FileSystem& files, OpenFile& folder) {
    const std::uint64_t wanted = std::exchange(folder.offset, 2);
    for (Listed entry = entry_at(files, folder); entry.node != no_node && folder.offset < wanted;
         entry = entry_at(files, folder)) {
        advance(folder, entry);
    }
}

/// Writes a `struct linux_dirent64`. Returns its size, or an error.
Result give_entry(Call& call, const Listed& entry, std::uint64_t next_offset, std::uint64_t used) {
    struct {
        std::uint64_t inode;
        std::uint64_t next_offset;
        std::uint16_t size;
        std::uint8_t type;
        std::array<char, 261> name;
    } record{};
    constexpr std::size_t header_size = 19;
    record.inode = inode_number(call.state.files, entry.node);
    record.next_offset = next_offset;
    record.size = static_cast<std::uint16_t>((header_size + entry.name.size() + 8) / 8 * 8);
    record.type =
        static_cast<std::uint8_t>(file_type(call.state.files.node(entry.node).kind) >> 12);
    entry.name.copy(record.name.data(), name_limit);
    if (used + record.size > call.word(2)) {
        return -EINVAL;
    }
    const auto bytes = std::as_bytes(std::span(&record, 1)).first(record.size);
    return call.memory.write(VirtualAddress(call.argument(1) + used), bytes) ? record.size
                                                                             : -EFAULT;
}

Result getdents64(Call& call) {
    const FileSystem& files = call.state.files;
    if (call.file(0) == nullptr) {
        return -EBADF;
    }
    OpenFile& folder = call.state.descriptors.edit().at(call.word(0));
    if (files.node(folder.node).kind != Node::Kind::folder) {
        return -ENOTDIR;
    }
    if (files.node(folder.node).links == 0) {
        return -ENOENT;
    }
    if (is_host_node(folder.node) && !files.host().list(folder.node)) {
        return -EACCES;
    }
    if (folder.offset > 2 && folder.last_name.empty()) {
        catch_up(files, folder);
    }
    Result used = 0;
    for (Listed entry = entry_at(files, folder); entry.node != no_node;
         entry = entry_at(files, folder)) {
        const Result size = give_entry(call, entry, folder.offset + 1, used);
        if (size < 0) {
            return used != 0 ? used : size;
        }
        used += size;
        advance(folder, entry);
    }
    return used;
}

Result getcwd(Call& call) {
    const FileSystem& files = call.state.files;
    if (files.node(call.state.working_folder).links == 0) {
        return -ENOENT;
    }
    files.host().reveal_location();
    const std::string path = files.path_of(call.state.working_folder);
    const auto bytes = std::as_bytes(std::span(path.c_str(), path.size() + 1));
    if (bytes.size() > call.argument(1)) {
        return -ERANGE;
    }
    return call.memory.write(VirtualAddress(call.argument(0)), bytes) ? std::ssize(bytes) : -EFAULT;
}

Result enter(State& state, NodeId folder) {
    if (state.files.node(folder).kind != Node::Kind::folder) {
        return -ENOTDIR;
    }
    state.release(std::exchange(state.working_folder, folder));
    return 0;
}

Result chdir(Call& call) {
    const Place place = resolve(call, AT_FDCWD, call.argument(0), {});
    return place.error != 0 ? place.error : enter(call.state, place.node);
}

Result fchdir(Call& call) {
    const OpenFile* file = call.state.descriptors->find(call.word(0));
    return file == nullptr ? -EBADF : enter(call.state, file->node);
}

} // namespace

SystemCalls calls_folders() {
    return {{17, getcwd}, {49, chdir}, {50, fchdir}, {61, getdents64}};
}

} // namespace upset::sim::os
