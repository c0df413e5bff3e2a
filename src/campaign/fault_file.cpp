#include "campaign/fault_file.hpp"

#include "campaign/csv_reader.hpp"
#include "campaign/listed_plan.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace upset::campaign {
namespace {

/// Lines end in LF, CRLF or CR.
std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
    while (!text.empty()) {
        const auto end =
            static_cast<std::size_t>(std::ranges::find_if(text, ends_line) - text.begin());
        lines.push_back(text.substr(0, end));
        text.remove_prefix(end);
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    }
    return lines;
}

/// A # within a word belongs to a trigger.
std::string_view without_comment(std::string_view line) {
    line = trim(line);
    return line.starts_with('#')
               ? ""
               : trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

struct Table {
    std::size_t header_line = 0;
    char delimiter = ',';
    CsvRow header;

    [[nodiscard]] std::size_t column(std::string_view name) const {
        const auto plain = [](const std::string& cell) { return lower_case(trim(cell)); };
        return static_cast<std::size_t>(std::ranges::find(header, name, plain) - header.begin());
    }
};

/// A header has a cell `faults`, and comes before the first fault.
std::optional<Table> find_table(const std::vector<std::string_view>& lines) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = without_comment(lines[i]);
        if (lower_case(line).find("target=") != std::string::npos) {
            break;
        }
        for (const char delimiter : {',', ';', '\t', '|'}) {
            Table table{i, delimiter, CsvReader(delimiter).take(lines[i])};
            if (!line.empty() && table.column("faults") < table.header.size()) {
                return table;
            }
        }
    }
    return std::nullopt;
}

std::optional<PlannedRun> read_line(const Backend& backend, std::string_view line) {
    line = without_comment(line);
    // A spreadsheet quotes a line, for its commas.
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) {
        line = without_comment(line.substr(1, line.size() - 2));
    }
    if (!line.empty() && line.find('=') == std::string_view::npos) {
        throw InputError(in_quotes(line) + " is no fault; start a comment with #, or give a table "
                                           "a column 'faults'");
    }
    FaultList faults = fault::parse_faults(line);
    return faults.empty() ? std::nullopt : std::optional(listed_run(backend, std::move(faults)));
}

std::optional<PlannedRun> read_row(const Backend& backend, const Table& table, const CsvRow& row) {
    const auto blank = [](const std::string& cell) { return trim(cell).empty(); };
    if (std::ranges::all_of(row, blank) || row == table.header) {
        return std::nullopt;
    }
    const std::size_t faults = table.column("faults");
    if (row.front().starts_with('#')) {
        if (faults == 0 || faults >= row.size() ||
            row[faults].find("target=") == std::string::npos) {
            return std::nullopt;
        }
        throw InputError("the row starts with #, which may be a comment or a spreadsheet's error; "
                         "remove the row or the #");
    }
    if (table.header.size() == 1 && table.delimiter == ',') {
        return listed_run(backend, fault::parse_faults(join(row, ",")));
    }
    const auto width = static_cast<std::ptrdiff_t>(std::min(row.size(), table.header.size()));
    if (faults >= row.size() || !std::all_of(row.begin() + width, row.end(), blank)) {
        throw InputError(fmt::format("the row has {} cells and the header {}; put the faults in "
                                     "double quotes, or remove the row",
                                     row.size(), table.header.size()));
    }
    const auto cell = [&](std::string_view name) {
        const std::size_t column = table.column(name);
        return column < static_cast<std::size_t>(width) ? trim(row[column]) : "";
    };
    // Only a run that drew no fault under a probability is exported without one.
    if (cell("faults").empty() && cell("outcome") != "not-injected") {
        throw InputError("the row has no faults; fill them in, or remove the row");
    }
    return listed_run(backend, fault::parse_faults(row[faults]), std::string(cell("target")));
}

} // namespace

std::vector<PlannedRun> read_fault_file(const Backend& backend, std::string_view text,
                                        const std::string& name) {
    const std::vector<std::string_view> lines = lines_of(text);
    const std::optional<Table> table = find_table(lines);
    CsvReader reader(table ? table->delimiter : ',');
    std::vector<PlannedRun> runs;
    for (std::size_t i = table ? table->header_line + 1 : 0; i < lines.size(); ++i) {
        try {
            auto run = table ? read_row(backend, *table, reader.take(lines[i]))
                             : read_line(backend, lines[i]);
            if (run) {
                runs.push_back(std::move(*run));
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}:{}: {}", name, i + 1, error.what()));
        }
    }
    if (reader.is_within_quotes()) {
        throw InputError(name + " ends within double quotes; close them, or export it again");
    }
    if (runs.empty()) {
        throw InputError(name + " lists no faults; write a line a run, such as "
                                "target=reg:s1,kind=flip,mask=0x10,at=insn:1000");
    }
    return runs;
}

} // namespace upset::campaign
