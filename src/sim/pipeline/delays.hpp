// The cycles between the stages, as in gem5's O3 CPU.
#pragma once

#include <cstdint>

namespace upset::sim::delay {

inline constexpr std::uint64_t fetch_to_rename = 2;
inline constexpr std::uint64_t rename_to_dispatch = 2;
inline constexpr std::uint64_t issue_to_cache = 1;
inline constexpr std::uint64_t forwarded_load = 2;
inline constexpr std::uint64_t completion_to_commit = 2;
/// An instruction that must not be speculative starts only once it is the oldest.
inline constexpr std::uint64_t oldest_to_commit = 6;
inline constexpr std::uint64_t commit_to_cache = 1;

inline constexpr std::uint64_t issue_to_squash = 2;
inline constexpr std::uint64_t squash_to_fetch = 2;
inline constexpr std::uint64_t late_target = 3; ///< from a fetch to that of the target
inline constexpr std::uint64_t trap_to_fetch = 15;

} // namespace upset::sim::delay
