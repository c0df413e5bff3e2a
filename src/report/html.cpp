// The page. Its tables are written here, and its scripts draw charts from the JSON report.
#include "common/text.hpp"
#include "report/formats.hpp"
#include "report/markup.hpp"
#include "report/overview.hpp"
#include "report/page_files.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

constexpr std::size_t most_rows_of_a_long_group = 250;

/// As a shell takes it.
std::string shell_word(const std::string& path) {
    std::string word = path.starts_with('-') ? "./" : "";
    bool is_plain = true;
    for (const unsigned char byte : path) {
        is_plain = is_plain && (std::isalnum(byte) != 0 ||
                                std::string_view("/._-+").find(byte) != std::string_view::npos);
        const bool needs_escape = byte < ' ' || byte > '~' || byte == '\'' || byte == '\\';
        word += needs_escape ? fmt::format("\\x{:02x}", byte) : std::string(1, byte);
    }
    if (is_plain) {
        return word;
    }
    return (word.find('\\') == std::string::npos ? "'" : "$'") + word + "'";
}

std::string cell_html(const Cell& cell, bool aligns_right) {
    const auto* const figure = std::get_if<Figure>(&cell);
    if (figure == nullptr) {
        return (aligns_right ? "<td class=\"number\">" : "<td>") + escaped(to_string(cell));
    }
    const std::string bar = figure->unit == Unit::share ? fmt::format(" style=\"--share:{:.1f}%\"",
                                                                      100 * figure->estimate.value)
                                                        : "";
    const std::string interval = interval_to_string(*figure);
    return fmt::format("<td class=\"figure\"{}>{}{}", bar, value_to_string(*figure),
                       interval.empty() ? "" : " <small>(" + interval + ")</small>");
}

std::string table_html(const Table& table) {
    std::vector<std::size_t> columns = table.columns_for(Audience::page);
    if (table.is_long) {
        std::erase(columns, 0);
    }
    std::string html = "<div class=\"scroll\"><table>";
    std::vector<bool> aligns_right(table.columns.size());
    html += table.has_headings() ? "<thead><tr>" : "";
    for (const std::size_t column : columns) {
        aligns_right[column] = table.aligns_right(column);
        if (table.has_headings()) {
            html += (aligns_right[column] ? "<th class=\"number\">" : "<th>") +
                    escaped(table.columns[column].heading);
        }
    }
    for (const std::span<const Row> group : table.groups()) {
        const std::size_t shown =
            table.is_long ? std::min(group.size(), most_rows_of_a_long_group) : group.size();
        html += "\n<tbody>";
        for (const Row& row : group.first(shown)) {
            html += "\n<tr>";
            for (const std::size_t column : columns) {
                html += column == 0 && &row != group.data()
                            ? "<td>"
                            : cell_html(row[column], aligns_right[column]);
            }
        }
        if (shown < group.size()) {
            html += fmt::format("\n<tr><td colspan=\"{}\">and {} more in the JSON report",
                                columns.size(), with_commas(group.size() - shown));
        }
    }
    return html + "</table></div>\n";
}

std::string section_html(const Table& table) {
    if (table.audience == Audience::json && table.title.empty()) {
        return {};
    }
    std::string html = fmt::format("<section data-key=\"{}\"{}>\n", table.key,
                                   table.is_long ? " class=\"long\"" : "");
    if (!table.title.empty()) {
        html += "<header><h3>" + escaped(table.title) + "</h3></header>\n";
    }
    html += table.audience == Audience::json ? "" : table_html(table);
    for (const std::string& note : table.notes) {
        html += "<p>" + escaped(note) + "</p>\n";
    }
    return html + "</section>\n";
}

std::string runs_html(const Summary& summary) {
    const RunList& list = summary.run_list;
    std::string html = fmt::format("<section data-key=\"runs\" data-replay=\"upset replay {}\">"
                                   "<header><h3>Runs</h3></header>\n",
                                   escaped(shell_word(summary.database)));
    html += "<script type=\"text/plain\">" + list.contexts + "</script>\n";
    for (const std::string& piece : list.pieces) {
        html.append("<script type=\"text/plain\">").append(piece).append("</script>\n");
    }
    if (list.runs < summary.runs) {
        html += fmt::format("<p>These are the first {} runs; <code>upset export</code> writes "
                            "all.</p>\n",
                            with_commas(list.runs));
    }
    return html + "</section>\n";
}

Table facts_table(const Summary& summary) {
    Table table{"identity", "Full set-up", {{}, {}}};
    for (const campaign::Facts* const facts : {&summary.identity, &summary.notes}) {
        for (const auto& [key, value] : *facts) {
            table.rows.push_back({key, value});
        }
    }
    return table;
}

std::string campaign_html(const Summary& summary) {
    std::vector<std::string> caption = warnings_of(summary);
    caption.insert(caption.begin(), summary.label);
    std::string html = fmt::format("<article class=\"campaign\" data-caption=\"{}\"><h2>{}</h2>\n",
                                   escaped(join(caption, "; ")), escaped(summary.label));
    for (const Table& table : sections_of(summary)) {
        if (table.key == "effort") {
            html += runs_html(summary) + section_html(facts_table(summary));
        }
        html += section_html(table);
    }
    return html + "</article>\n";
}

/// Without indentation, and with nothing that could end a script element.
std::string embedded_json(const Report& report) {
    const std::string json = as_json(report);
    std::string text;
    for (const std::string_view line : split(json, '\n')) {
        for (const char letter : line) {
            letter == '<' ? text += "\\u003c" : text += letter;
        }
    }
    return text;
}

} // namespace

std::string as_html(const Report& report) {
    std::vector<std::string> labels;
    labels.reserve(report.campaigns.size());
    for (const Summary& summary : report.campaigns) {
        labels.push_back(summary.label);
    }
    std::string body = R"(<section data-key="overview"><figure><div class="scroll">)" +
                       as_svg(report) + "</div></figure></section>\n";
    if (!report.comparison.empty()) {
        body += "<article id=\"comparison\"><h2>Comparison</h2>\n";
        for (const Table& table : report.comparison) {
            body += section_html(table);
        }
        body += "</article>\n";
    }
    for (const Summary& summary : report.campaigns) {
        body += campaign_html(summary);
    }
    body += R"(<script id="colours" type="application/json">{)";
    for (std::size_t index = 0; index < outcome_colours.size(); ++index) {
        body += fmt::format(R"({}"{}":"{}")", index == 0 ? "" : ",",
                            campaign::outcomes.at(index).name, outcome_colours.at(index));
    }
    body += "}</script>\n<script id=\"report\" type=\"application/json\">" + embedded_json(report) +
            "</script>\n";
    const std::string title = escaped(join(labels, ", "));
    return fmt::format(fmt::runtime(page::frame), fmt::arg("title", title),
                       fmt::arg("style", page::style), fmt::arg("body", body),
                       fmt::arg("script", page::script));
}

} // namespace upset::report
