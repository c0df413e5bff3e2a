// What several parts need to know of Linux's interface on RV64, and the values that we fix.
#pragma once

#include "sim/isa/cpu_state.hpp"
#include "sim/memory/user_memory.hpp"

#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdint>

namespace upset::sim::os {

// Error and signal numbers, file types and AT_ flags come from the host's headers, and structures
// are copied as they are. Flags that differ between hosts are spelled out.
static_assert(std::endian::native == std::endian::little);
static_assert(ENOSYS == 38 && ELOOP == 40 && SIGBUS == 7 && SIGUSR1 == 10 && SIGCHLD == 17);

/// What a system call returns: a value, or a negated error number.
using Result = std::int64_t;

inline constexpr Register return_address = 1;
inline constexpr Register stack_pointer = 2;
inline constexpr Register first_argument = 10;
inline constexpr Register call_number = 17;

namespace open_flag {
inline constexpr std::uint32_t write_only = 01;
inline constexpr std::uint32_t read_write = 02;
inline constexpr std::uint32_t access_mode = 03;
inline constexpr std::uint32_t create = 0100;
inline constexpr std::uint32_t exclusive = 0200;
inline constexpr std::uint32_t truncate = 01000;
inline constexpr std::uint32_t append = 02000;
inline constexpr std::uint32_t nonblocking = 04000;
inline constexpr std::uint32_t large_file = 0100000;
inline constexpr std::uint32_t directory = 0200000;
inline constexpr std::uint32_t no_follow = 0400000;
inline constexpr std::uint32_t close_on_exec = 02000000;
inline constexpr std::uint32_t path_only = 010000000;
inline constexpr std::uint32_t temporary = 020000000;
} // namespace open_flag

inline constexpr std::size_t path_limit = 4096; ///< with the closing zero
inline constexpr std::size_t name_limit = 255;
inline constexpr std::uint32_t descriptor_limit = 1024;
inline constexpr std::uint64_t pipe_capacity = 65536;

inline constexpr std::int32_t process_id = 1000;
inline constexpr std::uint32_t user_id = 1000; ///< and the group's
/// When the process starts and every file was last changed: 2025-01-01 00:00:00 UTC.
inline constexpr std::int64_t epoch_seconds = 1'735'689'600;
inline constexpr std::uint64_t ticks_per_second = 100;
inline constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;

struct TimeSpec {
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;
};

constexpr std::uint64_t page_floor(std::uint64_t address) {
    return address & ~(page_size - 1);
}
constexpr std::uint64_t page_ceiling(std::uint64_t address) {
    return page_floor(address + page_size - 1);
}
constexpr bool in_address_space(std::uint64_t start, std::uint64_t size) {
    return start <= address_space_size && size <= address_space_size - start;
}

} // namespace upset::sim::os
