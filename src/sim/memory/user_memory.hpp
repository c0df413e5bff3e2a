// Guest memory as an operating system sees it.
#pragma once

#include "common/quantity.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace upset::sim {

inline constexpr unsigned page_bits = 12;
inline constexpr std::uint64_t page_size = std::uint64_t{1} << page_bits;
/// Nothing can be mapped at or above this virtual address.
inline constexpr std::uint64_t address_space_size = std::uint64_t{1} << 35;

/// The guest time, in nanoseconds, that the kernel takes to copy bytes and to go through pages.
/// Without it, a loop of huge system calls could keep the host busy for hours within the time
/// limit.
constexpr std::uint64_t time_to_copy(std::uint64_t bytes) {
    return bytes / 16;
}
constexpr std::uint64_t time_to_walk(std::uint64_t pages) {
    return pages * 16;
}

/// The bits of Linux's PROT_READ, PROT_WRITE and PROT_EXEC.
using Permissions = std::uint8_t;
inline constexpr Permissions may_read = 1;
inline constexpr Permissions may_write = 2;
inline constexpr Permissions may_execute = 4;

/// Any address and size are safe to pass. Those of mappings must be multiples of the page size.
class UserMemory {
public:
    virtual ~UserMemory() = default;

    /// Maps zeroed pages over whatever was there. Fails, changing nothing, if the range leaves
    /// the address space or physical memory would run out.
    [[nodiscard]] virtual bool map(VirtualAddress start, std::uint64_t size,
                                   Permissions permissions) = 0;
    virtual void unmap(VirtualAddress start, std::uint64_t size) = 0;
    /// Fails, changing nothing, unless the whole range is mapped.
    [[nodiscard]] virtual bool protect(VirtualAddress start, std::uint64_t size,
                                       Permissions permissions) = 0;
    /// Nothing, if the page is not mapped.
    [[nodiscard]] virtual std::optional<Permissions> permissions(VirtualAddress address) const = 0;
    [[nodiscard]] virtual std::uint64_t physical_size() const = 0;

    /// These see memory through the caches, and leave the tags alone. They fail, changing
    /// nothing, unless the whole range allows the access.
    [[nodiscard]] virtual bool read(VirtualAddress start, std::span<std::byte> bytes) = 0;
    [[nodiscard]] virtual bool write(VirtualAddress start, std::span<const std::byte> bytes) = 0;
};

} // namespace upset::sim
