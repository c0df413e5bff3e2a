// The form in which an analysis hands its figures to every format of report.
#pragma once

#include "campaign/outcome.hpp"
#include "stats/estimate.hpp"

namespace upset::report {

enum class Unit : std::uint8_t {
    share,  ///< a fraction of 1, shown in percent
    change, ///< the same, with a sign
    amount,
};

struct Figure {
    stats::Estimate estimate;
    bool has_interval = false; ///< only a sample has
    Unit unit = Unit::share;
};

/// Shares that add up to 1, indexed by Outcome.
using Split = std::array<double, campaign::outcomes.size()>;

/// The first stands for what does not apply.
using Cell = std::variant<std::monostate, std::string, std::uint64_t, double, Figure, Split>;
using Row = std::vector<Cell>;

/// Each level includes the formats of the one before.
enum class Audience : std::uint8_t { json, page, terminal };

struct Column {
    std::string key;
    std::string heading{};
    Audience audience = Audience::terminal;
    bool aligns_right = false; ///< although its cells are text
    bool is_brief = false;     ///< a terminal shows its figures without their intervals
};

/// Rows that follow each other with the same first cell are a group.
struct Table {
    std::string key;
    std::string title;
    std::vector<Column> columns;
    std::vector<Row> rows{};
    std::vector<std::string> notes{};
    /// If `json`, a page shows at most the title, the notes and a chart.
    Audience audience = Audience::terminal;
    /// Groups are long, so a terminal shows their first rows, and a page one group at a time.
    bool is_long = false;

    /// The columns that `reader` is shown: those meant for it that have some content.
    [[nodiscard]] std::vector<std::size_t> columns_for(Audience reader) const;
    [[nodiscard]] bool has_headings() const;
    [[nodiscard]] bool aligns_right(std::size_t column) const;
    [[nodiscard]] std::vector<std::span<const Row>> groups() const;
};

/// Not yet printable.
std::string to_string(const Cell& cell);
std::string value_to_string(const Figure& figure);
/// Empty if there is none.
std::string interval_to_string(const Figure& figure);

} // namespace upset::report
