#include "report/formats.hpp"
#include "report/terminal.hpp"

#include <csv.h>

#include <ostream>

namespace upset::report {
namespace {

void append_cell(std::string& line, std::string_view cell) {
    bool is_plain = true;
    bool needs_quotes = false;
    for (const char letter : cell) {
        is_plain = is_plain && letter >= ' ' && letter <= '~';
        needs_quotes = needs_quotes || letter == ',' || letter == '"' || letter == ';';
    }
    // A spreadsheet would run a cell that starts like a formula.
    const bool is_formula = cell.substr(0, 1).find_first_of("=+-@ ") == 0;
    std::string safe;
    if (!is_plain || is_formula) {
        safe.append(is_formula ? 1 : 0, '\'').append(printable(cell));
        cell = safe;
    }
    if (!needs_quotes) {
        line += cell;
        return;
    }
    const std::size_t start = line.size();
    const std::size_t room = (2 * cell.size()) + 2;
    line.resize(start + room);
    line.resize(start + csv_write(&line[start], room, cell.data(), cell.size()));
}

} // namespace

void write_csv(const store::Results& results, std::ostream& out) {
    std::string line;
    results.each_row([&](std::span<const std::string_view> cells) {
        line.clear();
        for (const std::string_view cell : cells) {
            append_cell(line, cell);
            line += ',';
        }
        line.back() = '\n';
        out << line;
    });
}

} // namespace upset::report
