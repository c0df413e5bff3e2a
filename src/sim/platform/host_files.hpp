// The host's side of the file system: each thing is read once, when a guest first asks for it.
#pragma once

#include "program/program.hpp"
#include "sim/platform/node.hpp"

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace upset::sim {

/// Shared by a process and all its copies. It never writes to the host.
class HostFiles {
public:
    /// For all files and stdin together. Passing either limit throws InputError.
    static constexpr std::uint64_t input_limit = std::uint64_t{1} << 30;
    static constexpr std::uint64_t name_count_limit = 500'000;

    struct Options {
        std::string sysroot;
        std::optional<std::string> stdin_file; ///< by default our own stdin, read when asked for
    };
    explicit HostFiles(const Options& options);

    /// From now on nothing more is taken from the host, so any number of threads may share this.
    void seal() { sealed_ = true; }
    /// The name and digest of everything that was read, sorted by name.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> digests() const;

    // The rest is for the platform alone.

    struct File {
        os::Node node;
        std::string path;
        os::NodeId folder = os::no_node;
        bool emulated = false;
        bool writable = false;
        bool seen = false; ///< by a guest, which then depends on it
        bool listed = false;
        os::Entries children{}; // NOLINT(*-redundant-member-init): for GCC
        /// The names that `look_up` has hidden.
        std::set<std::string> overwritten{}; // NOLINT(*-redundant-member-init): for GCC
        std::optional<std::string> bytes = std::nullopt;
    };

    [[nodiscard]] const File& file(os::NodeId id) const { return files_[id - os::first_host_node]; }
    /// With `overwrite`, a file that is about to be created or emptied counts as absent for good,
    /// so that a run does not depend on what an earlier one left behind.
    os::NodeId look_up(os::NodeId folder, std::string_view name, bool overwrite = false);
    /// Looks up all of a folder's names. Returns whether they are known.
    bool list(os::NodeId folder);
    /// Returns whether a file's bytes are known.
    bool load(os::NodeId id);
    /// Whether our stdin is a stream that can still be read as it comes.
    [[nodiscard]] bool stdin_is_live() const;

    void set_program(const program::Program& program);
    /// Notes that a guest has seen the absolute path of a folder.
    void reveal_location();

    [[nodiscard]] os::NodeId start_folder() const { return start_folder_; }
    /// `no_node` if there is none.
    [[nodiscard]] os::NodeId sysroot() const { return sysroot_; }
    /// /proc/self/fd
    [[nodiscard]] os::NodeId descriptor_folder() const { return descriptor_folder_; }
    /// An absolute path as users would write it: relative, if it lies within the start folder.
    [[nodiscard]] std::string short_name(const std::string& path) const;

private:
    File& edit(os::NodeId id) { return files_[id - os::first_host_node]; }
    os::NodeId add(os::NodeId folder, std::string_view name, File file);
    os::NodeId emulate(os::NodeId folder, std::string_view name, os::Node::Kind kind,
                       std::string target = {});
    void emulate_system_folders();
    os::NodeId find_folder(const std::string& path);
    void open_stdin(const std::optional<std::string>& path);
    int keep(File& file, int descriptor);

    std::deque<File> files_;
    std::string program_digest_;
    os::NodeId start_folder_ = os::no_node;
    os::NodeId sysroot_ = os::no_node;
    os::NodeId descriptor_folder_ = os::no_node;
    os::NodeId program_link_ = os::no_node;
    std::uint64_t bytes_kept_ = 0;
    std::uint64_t name_count_ = 0;
    bool location_revealed_ = false;
    bool sealed_ = false;
};

namespace os {
std::string join_path(const std::string& folder, std::string_view name);
} // namespace os

} // namespace upset::sim
