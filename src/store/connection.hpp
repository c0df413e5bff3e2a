// An open results file. Only the store includes this.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include "campaign/description.hpp"

namespace upset::store {

class Connection : public SQLite::Database {
public:
    /// The file must have passed `inspect`.
    Connection(const std::string& path, int flags);

    /// Makes the tables in a file that has none, within the caller's transaction.
    void create_tables();
    [[nodiscard]] bool has_tables();
    /// Throws InputError for a format that this version cannot read.
    void check_format();

    campaign::Facts read_facts(const std::string& table);
    void write_facts(const std::string& table, const campaign::Facts& facts);

    /// As the user wrote it.
    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

/// SQLite has only signed integers; all our counts are below 2^63.
inline std::uint64_t count_in(const SQLite::Column& column) {
    return static_cast<std::uint64_t>(column.getInt64());
}

} // namespace upset::store
