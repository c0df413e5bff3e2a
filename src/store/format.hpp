// What marks a file as our results.
#pragma once

#include <cstdint>
#include <string>

namespace upset::store {

inline constexpr int application_id = 0x55505354; ///< "UPST"
inline constexpr int format_version = 1;

enum class FileKind : std::uint8_t { missing, empty, results, other };

/// Reads only the file's first bytes, as SQLite may change a database merely by opening it.
FileKind inspect(const std::string& path);

} // namespace upset::store
