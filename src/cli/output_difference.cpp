#include "cli/output_difference.hpp"

#include "campaign/text_comparison.hpp"
#include "report/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace upset::cli {
namespace {

using report::with_commas;
using Lines = std::vector<std::string>;

constexpr std::size_t most_outputs = 10;
constexpr std::size_t most_lines = 3;

std::size_t common_start(std::string_view a, std::string_view b) {
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

/// Around the first difference, which is at `column`.
std::string excerpt(std::string_view line, std::size_t column) {
    constexpr std::size_t width = 100;
    if (line.empty()) {
        return "(no line)";
    }
    const std::size_t start = column < width ? 0 : column - (width / 2);
    const bool is_whole = line.ends_with('\n');
    line.remove_suffix(is_whole ? 1 : 0);
    const std::string_view ending = is_whole ? "" : " (no line break)";
    return fmt::format("{}{}{}", start == 0 ? "" : "...", line.substr(start, width),
                       line.size() > start + width ? "..." : ending);
}

void add_lines(std::string_view golden, std::string_view faulty, Lines& lines) {
    std::size_t differing = 0;
    for (std::uint64_t number = 1; !golden.empty() || !faulty.empty(); ++number) {
        const std::string_view expected = campaign::take_line(golden);
        const std::string_view given = campaign::take_line(faulty);
        if (expected != given && ++differing <= most_lines) {
            const std::size_t column = common_start(expected, given);
            lines.push_back(
                fmt::format("  line {}, golden: {}", number, excerpt(expected, column)));
            lines.push_back(fmt::format("  line {}, faulty: {}", number, excerpt(given, column)));
        }
    }
    if (differing > most_lines) {
        lines.push_back(fmt::format("  and {} more lines", with_commas(differing - most_lines)));
    }
}

void add_bytes(std::string_view golden, std::string_view faulty, Lines& lines) {
    const std::size_t start = common_start(golden, faulty);
    for (const auto& [name, bytes] : {std::pair("golden", golden), std::pair("faulty", faulty)}) {
        const std::string_view shown = bytes.substr(start, 16);
        lines.push_back(
            fmt::format("  from byte {}, {}: {:02x}", start, name,
                        fmt::join(std::vector<unsigned char>(shown.begin(), shown.end()), " ")));
    }
}

} // namespace

Lines output_difference(const std::vector<campaign::Output>& golden,
                        const std::vector<campaign::Output>& faulty) {
    std::map<std::string_view, std::pair<const std::string*, const std::string*>> pairs;
    for (const campaign::Output& output : golden) {
        pairs[output.name].first = output.bytes.get();
    }
    for (const campaign::Output& output : faulty) {
        pairs[output.name].second = output.bytes.get();
    }
    Lines lines;
    std::size_t differing = 0;
    for (const auto& [name, both] : pairs) {
        const auto [expected, given] = both;
        const bool has_both = expected != nullptr && given != nullptr;
        if ((has_both && *expected == *given) || ++differing > most_outputs) {
            continue;
        }
        if (!has_both) {
            lines.push_back(fmt::format("{} is {}", name, given == nullptr ? "missing" : "new"));
            continue;
        }
        lines.push_back(expected->size() == given->size()
                            ? fmt::format("{} differs", name)
                            : fmt::format("{} has {} bytes, not {}", name,
                                          with_commas(given->size()),
                                          with_commas(expected->size())));
        (campaign::is_text(*expected) ? add_lines : add_bytes)(*expected, *given, lines);
    }
    if (differing > most_outputs) {
        lines.push_back(fmt::format("and {} more files", with_commas(differing - most_outputs)));
    }
    return lines.empty() ? Lines{"the same as the golden run's"} : lines;
}

} // namespace upset::cli
