// The only code of the platform that changes the host's files.
#include "common/error.hpp"
#include "sim/platform/changes.hpp"
#include "sim/platform/host_io.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <ranges>
#include <set>

namespace upset::sim::os {
namespace {

void require(bool done, const std::string& path) {
    if (!done) {
        throw InputError(fmt::format("cannot save the program's change to {}: {}; make sure that "
                                     "it can be written",
                                     path, std::generic_category().message(errno)));
    }
}

/// Works below one folder, and follows no symlink, so nothing that it does reaches outside.
class Saver {
public:
    Saver(const FileSystem& files, const std::optional<std::string>& folder)
        : files_(files), in_place_(!folder),
          top_(::open(folder.value_or("/").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
        require(static_cast<bool>(top_), folder.value_or("/"));
    }

    void remove(const std::string& path, bool is_folder) const {
        const Target target = locate(path);
        require(::unlinkat(target.folder.get(), target.name.c_str(),
                           is_folder ? AT_REMOVEDIR : 0) == 0 ||
                    errno == ENOENT,
                path);
    }

    void add(const Change& change) const {
        const Target target = locate(change.path);
        const int folder = target.folder.get();
        if (change.kind == Change::Kind::folder) {
            const mode_t mode = (files_.node(change.node).mode & ACCESSPERMS) | S_IRWXU;
            require(::mkdirat(folder, target.name.c_str(), mode) == 0 || errno == EEXIST,
                    change.path);
        } else if (in_place_ && !change.replaces) {
            make(folder, target.name, change, O_TRUNC);
        } else {
            // What is there now may be a link to a file that must stay as it is.
            const std::string draft = fmt::format(".upset-{}", ::getpid());
            make(folder, draft, change, O_EXCL);
            require(::renameat(folder, draft.c_str(), folder, target.name.c_str()) == 0,
                    change.path);
        }
    }

    void set_mode(const Change& change) const {
        const Target target = locate(change.path);
        require(::fchmodat(target.folder.get(), target.name.c_str(),
                           files_.node(change.node).mode & (ACCESSPERMS | S_ISVTX), 0) == 0,
                change.path);
    }

private:
    struct Target {
        HostDescriptor folder;
        std::string name;
    };

    [[nodiscard]] Target locate(const std::string& path) const {
        std::filesystem::path below = path;
        if (!in_place_) {
            const std::string name = files_.host().short_name(path);
            below = name.starts_with('/') ? "_root" + name : name;
        }
        HostDescriptor folder(::dup(top_.get()));
        for (const auto& name : below.relative_path().parent_path()) {
            if (!in_place_) {
                ::mkdirat(folder.get(), name.c_str(), ACCESSPERMS);
            }
            const int next =
                ::openat(folder.get(), name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
            require(next >= 0, path);
            folder = HostDescriptor(next);
        }
        return {std::move(folder), below.has_filename() ? below.filename() : "."};
    }

    void make(int folder, const std::string& name, const Change& change, int if_present) const {
        const Node& node = files_.node(change.node);
        if (change.kind == Change::Kind::symlink) {
            require(::symlinkat(node.text.c_str(), folder, name.c_str()) == 0, change.path);
            return;
        }
        // The guest cannot see a FIFO or device that has the name, and must not reach it.
        struct stat present{};
        const bool exists = ::fstatat(folder, name.c_str(), &present, AT_SYMLINK_NOFOLLOW) == 0;
        const int flags = exists && S_ISREG(present.st_mode) ? if_present : O_EXCL;
        const HostDescriptor file(::openat(folder, name.c_str(),
                                           O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags,
                                           node.mode & ACCESSPERMS));
        require(static_cast<bool>(file), change.path);
        std::array<std::byte, 65536> buffer;
        for (std::uint64_t offset = 0; offset < node.size; offset += buffer.size()) {
            const std::size_t count = files_.read(change.node, offset, buffer);
            require(write_all(file.get(), std::span(buffer).first(count)) == 0, change.path);
        }
    }

    const FileSystem& files_;
    bool in_place_;
    HostDescriptor top_;
};

bool is_addition(const Change& change) {
    return change.kind != Change::Kind::removed && change.kind != Change::Kind::mode;
}

bool is_at_or_below(const std::set<std::string>& paths, std::string path) {
    while (!path.empty() && !paths.contains(path)) {
        path.erase(path.rfind('/'));
    }
    return !path.empty();
}

/// The guest took these files of the host's for new ones, and has since removed or replaced them.
void remove_overwritten(const FileSystem& files, const Saver& saver) {
    files.changed_nodes().for_each([&](NodeId folder, const Node& node) {
        for (const auto& [name, id] : node.entries) {
            if (is_host_node(folder) && files.host().file(folder).overwritten.contains(name) &&
                (id == no_node || files.node(id).kind != Node::Kind::file)) {
                saver.remove(join_path(files.path_of(folder), name), false);
            }
        }
    });
}

void save_in_place(const FileSystem& files, const std::vector<Change>& changes) {
    const Saver saver(files, std::nullopt);
    std::set<std::string> added;
    for (const Change& change : changes) {
        if (is_addition(change)) {
            added.insert(change.path);
        }
    }
    const auto remove = [&](bool in_the_way) {
        for (const Change& change : std::views::reverse(changes)) {
            if (change.kind == Change::Kind::removed &&
                is_at_or_below(added, change.path) == in_the_way) {
                saver.remove(change.path, files.node(change.node).kind == Node::Kind::folder);
            }
        }
    };
    remove_overwritten(files, saver);
    // Names go as late as they can, so that a full disk does not lose a file that was renamed.
    remove(true);
    for (const Change& change : changes) {
        if (is_addition(change)) {
            saver.add(change);
        }
    }
    remove(false);
    for (const Change& change : std::views::reverse(changes)) {
        if (change.kind != Change::Kind::removed && change.kind != Change::Kind::symlink &&
            files.node(change.node).mode_changed) {
            saver.set_mode(change);
        }
    }
}

} // namespace

void save_changes(const FileSystem& files, const std::optional<std::string>& folder) {
    const std::vector<Change> changes = list_changes(files);
    if (!folder) {
        save_in_place(files, changes);
        return;
    }
    std::error_code reported_by_saver;
    std::filesystem::create_directories(*folder, reported_by_saver);
    const Saver saver(files, folder);
    for (const Change& change : changes) {
        if (is_addition(change)) {
            saver.add(change);
        }
    }
}

} // namespace upset::sim::os
