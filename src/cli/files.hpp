// Reads and writes the files that the user names.
#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace upset::cli {

/// UTF-8 text, without a byte order mark. Throws InputError.
std::string read_text_file(const std::string& path);

/// Throws InputError if `path` cannot be written, or holds a campaign's results.
void check_output_file(const std::string& path);

/// To `path`, or without one to standard output. Throws if not all of it arrived.
void write_output(const std::optional<std::string>& path,
                  const std::function<void(std::ostream&)>& write);

/// A command that a shell reads back as these words.
std::string as_shell_words(const std::vector<std::string>& words);

/// One line on standard error, after our name.
void tell(std::string_view message);

} // namespace upset::cli
