// Steps through all runs of a database, in order, as fast as SQLite allows.
#pragma once

#include "store/connection.hpp"
#include "store/stored_run.hpp"

#include <unordered_map>

struct sqlite3_stmt;

namespace upset::store {

/// Throws SQLite::Exception for a damaged file.
class RunScanner {
public:
    RunScanner(Connection& connection, std::span<const campaign::TargetPlan> targets,
               Columns columns);

    /// Null after the last.
    const StoredRun* next();
    [[nodiscard]] std::string_view decided_by() const;

private:
    void read_attribution();
    void read_details();
    [[nodiscard]] std::string_view text(int column) const;
    [[nodiscard]] std::optional<std::uint64_t> number(int column) const;
    [[nodiscard]] const campaign::Place* place(int column) const;

    Connection* connection_;
    Columns columns_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> query_;
    std::unordered_map<std::string_view, std::size_t> targets_;
    std::map<std::string, campaign::Place, std::less<>> places_;
    std::unordered_map<std::uint64_t, campaign::Holder> holders_;
    StoredRun run_;
};

} // namespace upset::store
