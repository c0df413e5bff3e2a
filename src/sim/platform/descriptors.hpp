// A process's file descriptors, and the open files that they share.
#pragma once

#include "sim/platform/linux_abi.hpp"
#include "sim/platform/node.hpp"

#include <vector>

namespace upset::sim::os {

struct OpenFile {
    NodeId node = no_node;
    std::uint32_t flags = 0;
    std::uint64_t offset = 0;
    /// Where the reading of a folder goes on, whatever was removed since.
    std::string last_name{}; // NOLINT(*-redundant-member-init): for GCC

    [[nodiscard]] bool is_path_only() const { return (flags & open_flag::path_only) != 0; }
    [[nodiscard]] bool readable() const {
        return (flags & (open_flag::write_only | open_flag::path_only)) == 0;
    }
    [[nodiscard]] bool writable() const {
        const std::uint32_t mode = flags & open_flag::access_mode;
        return mode == open_flag::write_only || mode == open_flag::read_write;
    }
    bool operator==(const OpenFile&) const = default;
};

/// Only `find` takes any number. The others need one that is open, or free and below the limit.
class Descriptors {
public:
    [[nodiscard]] const OpenFile* find(std::uint32_t number) const {
        return number < slots_.size() && slots_[number].file >= 0 ? &files_[slots_[number].file]
                                                                  : nullptr;
    }
    OpenFile& at(std::uint32_t number) { return files_[slots_[number].file]; }
    [[nodiscard]] std::uint32_t lowest_free(std::uint32_t from) const;
    /// No number from this one on is open.
    [[nodiscard]] std::uint32_t end() const { return static_cast<std::uint32_t>(slots_.size()); }
    /// Free places among them have `no_node`.
    [[nodiscard]] const std::vector<OpenFile>& open_files() const { return files_; }

    void open(std::uint32_t number, OpenFile file, bool close_on_exec);
    void duplicate(std::uint32_t from, std::uint32_t to, bool close_on_exec);
    void close(std::uint32_t number);

    [[nodiscard]] bool closes_on_exec(std::uint32_t number) const {
        return slots_[number].close_on_exec;
    }
    void set_close_on_exec(std::uint32_t number, bool value) {
        slots_[number].close_on_exec = value;
    }

    bool operator==(const Descriptors&) const = default;

private:
    struct Slot {
        int file = -1;
        bool close_on_exec = false;

        bool operator==(const Slot&) const = default;
    };

    void assign(std::uint32_t number, Slot slot);

    std::vector<Slot> slots_;
    std::vector<OpenFile> files_;
};

} // namespace upset::sim::os
