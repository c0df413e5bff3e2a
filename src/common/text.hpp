// Small operations on text that users type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace upset {

inline constexpr std::string_view white_space = " \t\r\n\v\f";

std::string_view trim(std::string_view text);

/// The trimmed parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// ASCII letters only.
std::string lower_case(std::string_view text);

/// Writes backslashes, control characters and spaces at either end as `\xHH`, and back. Reading
/// also takes `\n`, `\r`, `\t` and `\\`.
std::string with_escapes(std::string_view text);
std::string without_escapes(std::string_view text);

/// In single quotes, and cut short if it would swamp a message.
std::string in_quotes(std::string_view text);

} // namespace upset
