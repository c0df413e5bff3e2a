#include "report/table.hpp"

#include "common/text.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace upset::report {
namespace {

std::string number_to_string(double number, const Figure& figure) {
    switch (figure.unit) {
    case Unit::share: return percent(number);
    case Unit::change:
        return std::abs(number) < 0.5 ? (number < 0 ? "-" : "+") + percent(std::abs(number))
                                      : fmt::format("{:+.1f}%", 100 * number);
    case Unit::amount: break;
    }
    return fmt::format("{:.{}g}", number, figure.has_interval ? 3 : 6);
}

struct Speller {
    std::string operator()(std::monostate) const { return {}; }
    std::string operator()(const std::string& text) const { return text; }
    std::string operator()(std::uint64_t count) const { return with_commas(count); }
    std::string operator()(double number) const { return fmt::format("{:.3g}", number); }
    std::string operator()(const Figure& figure) const {
        return value_to_string(figure) +
               (figure.has_interval ? " (" + interval_to_string(figure) + ")" : "");
    }
    std::string operator()(const Split& split) const {
        std::vector<std::string> parts;
        for (std::size_t index = 0; index < split.size(); ++index) {
            if (split.at(index) > 0) {
                parts.push_back(fmt::format("{} {}", campaign::outcomes.at(index).name,
                                            percent(split.at(index))));
            }
        }
        return join(parts, ", ");
    }
};

} // namespace

std::vector<std::size_t> Table::columns_for(Audience reader) const {
    std::vector<std::size_t> shown;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const auto has_content = [&](const Row& row) { return !to_string(row.at(column)).empty(); };
        if (columns[column].audience >= reader && std::ranges::any_of(rows, has_content)) {
            shown.push_back(column);
        }
    }
    return shown;
}

bool Table::has_headings() const {
    return !columns.empty() && !columns.front().heading.empty();
}

bool Table::aligns_right(std::size_t column) const {
    return columns.at(column).aligns_right || std::ranges::any_of(rows, [&](const Row& row) {
               return std::holds_alternative<std::uint64_t>(row.at(column)) ||
                      std::holds_alternative<double>(row.at(column));
           });
}

std::vector<std::span<const Row>> Table::groups() const {
    std::vector<std::span<const Row>> all;
    for (auto first = rows.begin(); first != rows.end();) {
        const std::string name = to_string(first->front());
        const auto end = std::find_if(
            first, rows.end(), [&](const Row& row) { return to_string(row.front()) != name; });
        all.emplace_back(first, end);
        first = end;
    }
    return all;
}

std::string to_string(const Cell& cell) {
    return std::visit(Speller(), cell);
}

std::string value_to_string(const Figure& figure) {
    const stats::Estimate& estimate = figure.estimate;
    const std::string least = number_to_string(estimate.value, figure);
    return estimate.open > 0
               ? least + ".." + number_to_string(estimate.value + estimate.open, figure)
               : least;
}

std::string interval_to_string(const Figure& figure) {
    return figure.has_interval ? number_to_string(figure.estimate.low, figure) + " to " +
                                     number_to_string(figure.estimate.high, figure)
                               : "";
}

} // namespace upset::report
