#include "store/results.hpp"

#include "common/error.hpp"
#include "store/connection.hpp"
#include "store/format.hpp"
#include "store/run_scanner.hpp"

namespace upset::store {
namespace {

[[noreturn]] void refuse_damaged(const std::string& path, const std::string& cause) {
    throw InputError("cannot read " + path + ": " + cause +
                     "; copy it again, or run the campaign into a new file");
}

std::string_view text_in(const SQLite::Column& column) {
    const char* const text = column.getText();
    return {text, static_cast<std::size_t>(column.getBytes())};
}

std::vector<campaign::TargetPlan> read_targets(Connection& connection) {
    std::vector<campaign::TargetPlan> targets;
    SQLite::Statement query(connection, "SELECT name, planned, bits, sampled_bits, exposure, "
                                        "condition, exhausted_moments FROM targets ORDER BY rowid");
    while (query.executeStep()) {
        targets.push_back({query.getColumn(0).getString(), count_in(query.getColumn(1)),
                           count_in(query.getColumn(2)), count_in(query.getColumn(3)),
                           count_in(query.getColumn(4)), query.getColumn(5).getString()});
        if (!query.isColumnNull(6)) {
            targets.back().exhausted_moments = count_in(query.getColumn(6));
        }
    }
    return targets;
}

} // namespace

Results::Results(const std::string& path) {
    const FileKind kind = inspect(path);
    if (kind != FileKind::results) {
        throw InputError(path +
                         (kind == FileKind::missing ? " does not exist" : " is no upset database") +
                         "; name a file that `upset run` wrote");
    }
    try {
        // With write access, SQLite can tidy up the log of a campaign that was killed. It opens a
        // protected file for reading only.
        connection_ = std::make_unique<Connection>(path, SQLite::OPEN_READWRITE);
        connection_->exec("PRAGMA query_only = ON; BEGIN");
        connection_->check_format();
        description_ = {connection_->read_facts("identity"), connection_->read_facts("notes"),
                        read_targets(*connection_)};
    } catch (const SQLite::Exception& error) {
        refuse_damaged(path, error.what());
    }
}

Results::~Results() = default;

Tallies Results::count(Columns columns, const std::function<void(const StoredRun&)>& visit) const
    try {
    Tallies tallies;
    std::vector<Tally*> by_index;
    by_index.reserve(description_.targets.size());
    for (const campaign::TargetPlan& target : description_.targets) {
        by_index.push_back(&tallies.targets[target.name]);
    }
    // GROUP BY would sort all rows first, which takes several times as long.
    RunScanner scanner(*connection_, description_.targets, columns);
    while (const StoredRun* const run = scanner.next()) {
        const auto outcome = static_cast<std::size_t>(run->outcome);
        ++by_index[run->target]->runs.at(outcome);
        by_index[run->target]->weights.at(outcome) += run->weight;
        ++tallies.steps[std::string(scanner.decided_by())];
        if (visit) {
            visit(*run);
        }
    }
    return tallies;
} catch (const SQLite::Exception& error) {
    refuse_damaged(connection_->path(), error.what());
}

std::string Results::source(const std::string& file) const try {
    SQLite::Statement query(*connection_, "SELECT text FROM sources WHERE file = ?");
    query.bind(1, file);
    return query.executeStep() ? query.getColumn(0).getString() : "";
} catch (const SQLite::Exception& error) {
    refuse_damaged(connection_->path(), error.what());
}

std::map<std::string, double, std::less<>> Results::seconds() const try {
    std::map<std::string, double, std::less<>> times;
    SQLite::Statement query(*connection_, "SELECT activity, seconds FROM times");
    while (query.executeStep()) {
        times[query.getColumn(0).getString()] = query.getColumn(1).getDouble();
    }
    return times;
} catch (const SQLite::Exception& error) {
    refuse_damaged(connection_->path(), error.what());
}

void Results::each_row(const std::function<void(std::span<const std::string_view>)>& take) const
    try {
    SQLite::Statement query(*connection_, "SELECT * FROM attributed_runs ORDER BY run");
    std::vector<std::string_view> cells;
    cells.reserve(query.getColumnCount());
    for (int column = 0; column < query.getColumnCount(); ++column) {
        cells.emplace_back(query.getColumnName(column));
    }
    take(cells);
    while (query.executeStep()) {
        for (int column = 0; column < query.getColumnCount(); ++column) {
            cells[column] = text_in(query.getColumn(column));
        }
        take(cells);
    }
} catch (const SQLite::Exception& error) {
    refuse_damaged(connection_->path(), error.what());
}

} // namespace upset::store
