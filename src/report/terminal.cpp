#include "report/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace upset::report {

std::string printable(std::string_view text) {
    // {fmt} writes a string literal, whose quotes and doubled backslashes are not wanted here.
    const std::string literal = fmt::format("{:?}", text);
    std::string plain;
    for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
        if (literal[i] == '\\' && (literal[i + 1] == '\\' || literal[i + 1] == '"')) {
            ++i;
        }
        plain += literal[i];
    }
    return plain;
}

std::string with_commas(std::uint64_t number) {
    return fmt::format("{}", fmt::group_digits(number));
}

std::string percent(double share) {
    const double distance = 100 * std::min(share, 1 - share);
    if (distance <= 0) {
        return fmt::format("{:.0f}%", 100 * share);
    }
    const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(distance))), 1, 12);
    return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string table(std::string_view alignment, std::vector<std::vector<std::string>> rows) {
    const auto width_of = [](const std::string& cell) {
        const auto starts_letter = [](unsigned char byte) { return (byte & 0xc0U) != 0x80; };
        return static_cast<std::size_t>(std::ranges::count_if(cell, starts_letter));
    };
    std::vector<std::size_t> widths(alignment.size());
    for (auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = printable(row[column]);
            widths.at(column) = std::max(widths.at(column), width_of(row[column]));
        }
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (widths[column] == 0) {
                continue;
            }
            const std::string padding(widths[column] - width_of(row[column]), ' ');
            line += alignment[column] == 'l' ? row[column] + padding : padding + row[column];
            line += "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text += line + '\n';
    }
    return text;
}

} // namespace upset::report
