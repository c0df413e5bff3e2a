// Reads the rows of a CSV table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace upset::campaign {

using CsvRow = std::vector<std::string>;

/// Takes the text line by line, so that its caller knows where an error is.
class CsvReader {
public:
    explicit CsvReader(char delimiter) : delimiter_(delimiter) {}

    /// The row that `line` completes. It is empty while a quoted cell is still open.
    CsvRow take(std::string_view line);
    [[nodiscard]] bool is_within_quotes() const { return quotes_ % 2 != 0; }

private:
    char delimiter_;
    std::string pending_;
    std::size_t quotes_ = 0;
};

} // namespace upset::campaign
