#include "store/connection.hpp"

#include "common/error.hpp"
#include "store/format.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace upset::store {
namespace {

constexpr int busy_timeout_ms = 60'000;

constexpr const char* schema = R"(
CREATE TABLE identity (key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
CREATE TABLE notes (key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
CREATE TABLE targets (
    name TEXT NOT NULL UNIQUE,
    planned INTEGER NOT NULL,
    bits INTEGER NOT NULL,
    sampled_bits INTEGER NOT NULL,
    exposure INTEGER NOT NULL,
    condition TEXT NOT NULL,
    exhausted_moments INTEGER
);
CREATE TABLE times (activity TEXT NOT NULL UNIQUE, seconds REAL NOT NULL);
CREATE TABLE runs (
    run INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    outcome TEXT NOT NULL,
    ending TEXT,
    exit_status INTEGER,
    signal INTEGER,
    detector TEXT,
    pc TEXT,
    latency INTEGER,
    output_digest TEXT,
    changed_bytes INTEGER,
    injected_at INTEGER,
    first_access INTEGER,
    first_effect INTEGER,
    ended_at INTEGER,
    injected_cycle INTEGER,
    first_access_cycle INTEGER,
    first_effect_cycle INTEGER,
    part TEXT,
    holder INTEGER,
    holder_offset INTEGER,
    read_pc TEXT,
    wrong_output INTEGER,
    corrected_by TEXT,
    correction_latency INTEGER,
    score REAL,
    severity TEXT,
    counter_variation REAL,
    counters TEXT,
    deviation REAL,
    stall REAL,
    deviating_task TEXT,
    weight INTEGER,
    decided_by TEXT,
    faults TEXT NOT NULL
);
CREATE TABLE places (
    pc TEXT PRIMARY KEY,
    function TEXT,
    outer_function TEXT,
    file TEXT,
    line INTEGER
) WITHOUT ROWID;
CREATE TABLE holders (
    holder INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    function TEXT,
    size INTEGER
);
CREATE TABLE sources (file TEXT NOT NULL UNIQUE, text BLOB NOT NULL);
CREATE VIEW attributed_runs AS
    SELECT runs.*, holders.kind AS holder_kind, holders.name AS holder_name,
        holders.function AS holder_function, holders.size AS holder_size,
        reader.function, reader.outer_function, reader.file, reader.line,
        ender.function AS end_function, ender.file AS end_file, ender.line AS end_line
    FROM runs LEFT JOIN holders USING (holder)
        LEFT JOIN places AS reader ON reader.pc = runs.read_pc
        LEFT JOIN places AS ender ON ender.pc = runs.pc;
)";

} // namespace

// An absolute path cannot be taken for one of SQLite's special names, such as `:memory:`.
Connection::Connection(const std::string& path, int flags)
    : SQLite::Database(std::filesystem::absolute(path).string(), flags | SQLite::OPEN_NOMUTEX,
                       busy_timeout_ms),
      path_(path) {}

void Connection::create_tables() {
    exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};", application_id,
                     format_version));
    exec(schema);
}

bool Connection::has_tables() {
    return execAndGet("SELECT count(*) FROM sqlite_schema").getInt() > 0;
}

void Connection::check_format() {
    const int version = execAndGet("PRAGMA user_version").getInt();
    if (version != format_version) {
        throw InputError(fmt::format("{} holds results in format {}, and this upset reads format "
                                     "{}; use the newer upset that wrote it",
                                     path_, version, format_version));
    }
}

campaign::Facts Connection::read_facts(const std::string& table) {
    campaign::Facts facts;
    SQLite::Statement query(*this, "SELECT key, value FROM " + table + " ORDER BY rowid");
    while (query.executeStep()) {
        facts.emplace_back(query.getColumn(0).getString(), query.getColumn(1).getString());
    }
    return facts;
}

void Connection::write_facts(const std::string& table, const campaign::Facts& facts) {
    SQLite::Statement insert(*this, "INSERT OR REPLACE INTO " + table + " VALUES (?, ?)");
    for (const auto& [key, value] : facts) {
        insert.bind(1, key);
        insert.bind(2, value);
        insert.exec();
        insert.reset();
    }
}

} // namespace upset::store
