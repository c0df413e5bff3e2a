// Looks up the host's names, and stands in for /dev, /proc and /sys.
#include "sim/platform/host_files.hpp"

#include "common/error.hpp"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace upset::sim {

using os::no_node;
using os::NodeId;
using Kind = os::Node::Kind;

namespace {

bool shows_kernel_state(const std::string& folder) {
    struct statfs system{};
    return ::statfs(folder.c_str(), &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

/// Nothing for a device, FIFO or socket: those could block, or differ from run to run.
std::optional<HostFiles::File> inspect(const std::string& path) {
    struct stat status{};
    // These two describe the host's own libraries, and change whenever one is installed.
    if (path == "/etc/ld.so.cache" || path == "/etc/ld.so.preload" ||
        ::lstat(path.c_str(), &status) != 0) {
        return std::nullopt;
    }
    HostFiles::File file{.node = {.mode = status.st_mode & ALLPERMS, .links = 1}, .path = path};
    if (S_ISREG(status.st_mode)) {
        file.node.size = file.node.host_bytes = status.st_size;
    } else if (S_ISLNK(status.st_mode)) {
        std::error_code ignored;
        file.node.kind = Kind::symlink;
        file.node.text = std::filesystem::read_symlink(path, ignored);
    } else if (S_ISDIR(status.st_mode) && !shows_kernel_state(path)) {
        file.node.kind = Kind::folder;
    } else {
        return std::nullopt;
    }
    file.writable = ::access(path.c_str(), W_OK) == 0;
    file.seen = true;
    return file;
}

} // namespace

std::string os::join_path(const std::string& folder, std::string_view name) {
    return fmt::format("{}/{}", folder == "/" ? "" : folder, name);
}

HostFiles::HostFiles(const Options& options) {
    files_.push_back(inspect("/").value());
    edit(os::root_node).node.parent = os::root_node;
    for (const char* name : {"<stdin>", "<stdout>", "<stderr>"}) {
        files_.push_back({.node = {.kind = Kind::output_stream, .mode = 0600, .links = 1},
                          .path = name,
                          .emulated = true});
    }
    open_stdin(options.stdin_file);
    emulate_system_folders();
    sysroot_ = find_folder(options.sysroot);
    start_folder_ = find_folder(".");
    if (start_folder_ == no_node) {
        throw InputError("the working folder is gone or out of a guest's reach; start in another");
    }
}

NodeId HostFiles::add(NodeId folder, std::string_view name, File file) {
    const auto id = static_cast<NodeId>(os::first_host_node + files_.size());
    if (file.node.kind == Kind::folder) {
        file.node.parent = folder;
        file.node.text = name;
    }
    file.folder = folder;
    files_.push_back(std::move(file));
    edit(folder).children[std::string(name)] = id;
    return id;
}

NodeId HostFiles::emulate(NodeId folder, std::string_view name, Kind kind, std::string target) {
    os::Node node{.kind = kind, .mode = 0666, .links = 1, .text = std::move(target)};
    if (kind == Kind::folder || kind == Kind::symlink) {
        node.mode = kind == Kind::folder ? 0555 : 0777;
    }
    return add(folder, name,
               {.node = node, .path = os::join_path(file(folder).path, name), .emulated = true});
}

void HostFiles::emulate_system_folders() {
    emulate(os::root_node, "sys", Kind::folder);
    const NodeId self = emulate(emulate(os::root_node, "proc", Kind::folder), "self", Kind::folder);
    program_link_ = emulate(self, "exe", Kind::symlink);
    descriptor_folder_ = emulate(self, "fd", Kind::folder);

    const NodeId devices = emulate(os::root_node, "dev", Kind::folder);
    emulate(devices, "null", Kind::null_device);
    emulate(devices, "zero", Kind::zero_device);
    emulate(devices, "full", Kind::full_device);
    emulate(devices, "random", Kind::random_device);
    emulate(devices, "urandom", Kind::random_device);
    emulate(devices, "fd", Kind::symlink, "/proc/self/fd");
    emulate(devices, "stdin", Kind::symlink, "/proc/self/fd/0");
    emulate(devices, "stdout", Kind::symlink, "/proc/self/fd/1");
    emulate(devices, "stderr", Kind::symlink, "/proc/self/fd/2");
    if (auto ordinary_files = inspect("/dev/shm")) {
        add(devices, "shm", std::move(*ordinary_files));
    }
}

NodeId HostFiles::find_folder(const std::string& path) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(path, error);
    NodeId id = error ? no_node : os::root_node;
    for (const auto& name : real.relative_path()) {
        id = id == no_node ? no_node : look_up(id, name.native());
    }
    return id != no_node && file(id).node.kind == Kind::folder ? id : no_node;
}

NodeId HostFiles::look_up(NodeId folder, std::string_view name, bool overwrite) {
    const File& parent = file(folder);
    if (const auto known = parent.children.find(name); known != parent.children.end()) {
        if (!sealed_ && known->second != no_node) {
            edit(known->second).seen = true;
        }
        return known->second;
    }
    if (sealed_ || parent.emulated || parent.listed) {
        return no_node;
    }
    if (++name_count_ > name_count_limit) {
        throw InputError(fmt::format(
            "the program looks at more than {} files; give it a smaller input", name_count_limit));
    }
    std::optional<File> found = inspect(os::join_path(parent.path, name));
    if (found && overwrite && found->node.kind == Kind::file && found->writable &&
        (found->node.mode & S_IWUSR) != 0 && parent.writable && (parent.node.mode & S_IWUSR) != 0) {
        edit(folder).overwritten.emplace(name);
        found.reset();
    }
    if (found) {
        return add(folder, name, std::move(*found));
    }
    edit(folder).children.emplace(name, no_node);
    return no_node;
}

bool HostFiles::list(NodeId folder) {
    if (sealed_ || file(folder).listed || file(folder).emulated) {
        return file(folder).listed || file(folder).emulated;
    }
    std::error_code error;
    std::vector<std::string> names;
    for (std::filesystem::directory_iterator entry(file(folder).path, error), end;
         !error && entry != end && names.size() <= name_count_limit; entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    std::ranges::sort(names);
    for (const std::string& name : names) {
        look_up(folder, name);
    }
    return edit(folder).listed = !error;
}

void HostFiles::reveal_location() {
    if (!sealed_) {
        location_revealed_ = true;
    }
}

std::string HostFiles::short_name(const std::string& path) const {
    const std::string prefix = os::join_path(file(start_folder_).path, "");
    if (path == file(start_folder_).path) {
        return ".";
    }
    return path.starts_with(prefix) ? path.substr(prefix.size()) : path;
}

} // namespace upset::sim
