// Where things lie in a process's memory, and which addresses are taken.
#pragma once

#include "sim/platform/linux_abi.hpp"
#include "sim/platform/node.hpp"

#include <optional>
#include <vector>

namespace upset::sim::os {

inline constexpr std::uint64_t lowest_address = 0x1'0000;
inline constexpr std::uint64_t position_independent_bias = 0x5'5540'0000;
inline constexpr std::uint64_t stack_size = 8 << 20;
inline constexpr std::uint64_t stack_top = address_space_size - 0x1'0000;
/// Mappings grow down from here, and so leave a gap of 120 MiB that catches a stack overflow.
inline constexpr std::uint64_t mappings_top = stack_top - (128 << 20);
/// The code that signal handlers return to.
inline constexpr std::uint64_t signal_return_page = mappings_top - page_size;

struct Area {
    enum class Backing : std::uint8_t { zeros, copy, shared_file };

    std::uint64_t start = 0;
    std::uint64_t end = 0;
    Backing backing = Backing::zeros;
    bool writes_back = false; ///< this and the rest are for a shared file
    NodeId file = no_node;
    std::uint64_t offset = 0;

    /// The part between two addresses, which may be empty.
    [[nodiscard]] Area clipped(std::uint64_t from, std::uint64_t to) const;
    [[nodiscard]] bool empty() const { return start >= end; }
    bool operator==(const Area&) const = default;
};

/// Permissions are not here: memory has them.
class AddressSpace {
public:
    static constexpr std::size_t area_limit = 16384;

    std::uint64_t heap_start = 0;
    std::uint64_t heap_end = 0; ///< the program break

    void add(Area area);
    void remove(std::uint64_t start, std::uint64_t end);

    [[nodiscard]] bool is_full() const { return areas_.size() >= area_limit; }
    /// The areas that reach into a range, in order.
    [[nodiscard]] std::span<const Area> overlapping(std::uint64_t start, std::uint64_t end) const;
    [[nodiscard]] bool is_free(std::uint64_t start, std::uint64_t size) const;
    [[nodiscard]] bool is_mapped(std::uint64_t start, std::uint64_t size) const;
    /// The highest place for a new mapping.
    [[nodiscard]] std::optional<std::uint64_t> find_free(std::uint64_t size) const;
    [[nodiscard]] std::span<const Area> areas() const { return areas_; }
    /// All areas, or none if none of them shares a file, which is the usual case.
    [[nodiscard]] std::span<const Area> areas_if_sharing() const {
        return shared_size_ == 0 ? std::span<const Area>() : areas();
    }

    bool operator==(const AddressSpace&) const = default;

private:
    std::vector<Area> areas_; ///< sorted, with like neighbours joined
    std::uint64_t shared_size_ = 0;
};

} // namespace upset::sim::os
