// The report for a terminal.
#include "common/text.hpp"
#include "report/formats.hpp"
#include "report/overview.hpp"
#include "report/terminal.hpp"

namespace upset::report {
namespace {

constexpr std::size_t line_length = 100;
constexpr std::size_t rows_of_a_long_group = 5;

std::string paragraph(const std::string& note) {
    const std::string safe = printable(note);
    std::string text;
    std::size_t start = 0;
    for (const std::string_view word : split(safe, ' ')) {
        if (text.size() > start) {
            const bool fits = text.size() - start + word.size() < line_length;
            text += fits ? ' ' : '\n';
            start = fits ? start : text.size();
        }
        text += word;
    }
    return text + '\n';
}

std::string section(const Table& source) {
    const std::vector<std::size_t> columns = source.columns_for(Audience::terminal);
    std::string alignment;
    std::vector<std::vector<std::string>> lines(1);
    for (const std::size_t column : columns) {
        alignment += source.aligns_right(column) ? 'r' : 'l';
        lines[0].push_back(source.columns[column].heading);
    }
    lines.resize(source.has_headings() ? 1 : 0);
    bool is_cut = false;
    for (const std::span<const Row> group : source.groups()) {
        const std::size_t shown =
            source.is_long ? std::min(group.size(), rows_of_a_long_group) : group.size();
        is_cut = is_cut || shown < group.size();
        for (const Row& row : group.first(shown)) {
            std::vector<std::string>& line = lines.emplace_back();
            for (const std::size_t column : columns) {
                const auto* figure = std::get_if<Figure>(&row[column]);
                const std::string text = figure != nullptr && source.columns[column].is_brief
                                             ? value_to_string(*figure)
                                             : to_string(row[column]);
                line.push_back(column == 0 && &row != group.data() ? "" : text);
            }
        }
    }
    // The overview's headings say enough, and its columns have no keys.
    const bool is_analysis = !source.columns.front().key.empty();
    const std::string extent = is_cut ? ": the first " + with_commas(rows_of_a_long_group) : "";
    std::string text =
        (is_analysis ? paragraph(source.title + extent) : "") + table(alignment, lines);
    text += source.notes.empty() ? "" : "\n";
    for (const std::string& note : source.notes) {
        text += paragraph(note);
    }
    return text;
}

} // namespace

std::string as_text(const Report& report) {
    std::vector<std::string> parts;
    const auto add = [&](const std::vector<Table>& tables) {
        for (const Table& table : tables) {
            if (table.audience == Audience::terminal) {
                parts.push_back(section(table));
            }
        }
    };
    add(report.comparison);
    if (report.comparison.empty()) {
        for (const Summary& summary : report.campaigns) {
            add(sections_of(summary));
        }
    }
    return join(parts, "\n");
}

} // namespace upset::report
