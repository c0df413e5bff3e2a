#include "store/database.hpp"

#include "campaign/digest.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "store/attribution_tables.hpp"
#include "store/connection.hpp"
#include "store/format.hpp"
#include "store/results.hpp"
#include "store/row.hpp"

#include <SQLiteCpp/Transaction.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace upset::store {
namespace {

void add_times(Connection& connection, std::span<const campaign::RunRecord> records) {
    std::map<std::string, double> times;
    double& preparation = times[std::string(preparation_activity)];
    for (const campaign::RunRecord& record : records) {
        times[record.decided_by] += record.seconds;
        preparation += record.preparation_seconds;
    }
    SQLite::Statement add(connection, "INSERT INTO times VALUES (?, ?) ON CONFLICT (activity) "
                                      "DO UPDATE SET seconds = seconds + excluded.seconds");
    for (const auto& [activity, seconds] : times) {
        add.bind(1, activity);
        add.bind(2, seconds);
        add.exec();
        add.reset();
    }
}

Row& add_events(Row& row, const campaign::Epochs& epochs) {
    return row.number(epochs.injection).number(epochs.first_access).number(epochs.first_effect);
}

} // namespace

std::optional<campaign::Facts> stored_identity(const std::string& path) {
    const FileKind kind = inspect(path);
    if (kind == FileKind::other) {
        throw InputError(path + " exists and is no upset database; name another file with -o");
    }
    // SQLite keeps its journal beside the file.
    const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
    if (access((folder / "").c_str(), W_OK) != 0 ||
        (kind != FileKind::missing && access(path.c_str(), W_OK) != 0)) {
        throw InputError(fmt::format("cannot write {}: {}; name another file with -o", path,
                                     std::generic_category().message(errno)));
    }
    if (kind != FileKind::results) {
        return std::nullopt;
    }
    return Results(path).description().identity;
}

void require_same_campaign(const std::string& path, const campaign::Facts& stored,
                           const campaign::Facts& wanted) {
    constexpr std::size_t most_shown = 3;
    std::vector<std::string> phrases = campaign::differences(stored, wanted);
    if (phrases.empty()) {
        return;
    }
    if (phrases.size() > most_shown) {
        phrases[most_shown] = fmt::format("and {} more", phrases.size() - most_shown);
        phrases.resize(most_shown + 1);
    }
    throw InputError(fmt::format("{} holds another campaign ({}); name another file with -o", path,
                                 join(phrases, "; ")));
}

Database::Database(const std::string& path, const campaign::Description& description)
    : is_new_(inspect(path) == FileKind::missing) {
    const bool has_results = stored_identity(path).has_value();
    connection_ = std::make_unique<Connection>(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    // Until the file holds a result, there is nothing worth waiting for the disk for.
    if (!has_results) {
        connection_->exec("PRAGMA synchronous = OFF");
    }
    describe(description);
    attribution_ = std::make_unique<AttributionTables>(*connection_);
    // With a write-ahead log, a commit waits for neither the disk nor a reader, and a power cut
    // loses only the last commits.
    connection_->exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; "
                      "PRAGMA wal_autocheckpoint = 16384; PRAGMA cache_size = -32768");
}

void Database::describe(const campaign::Description& description) {
    SQLite::Transaction transaction(*connection_, SQLite::TransactionBehavior::IMMEDIATE);
    if (connection_->has_tables()) {
        is_new_ = false;
        require_same_campaign(connection_->path(), connection_->read_facts("identity"),
                              description.identity);
    } else {
        connection_->create_tables();
        connection_->write_facts("identity", description.identity);
    }
    connection_->write_facts("notes", description.notes);
    SQLite::Statement time(*connection_, "INSERT OR IGNORE INTO times VALUES (?, ?)");
    time.bind(1, std::string(golden_activity));
    time.bind(2, description.golden_seconds);
    time.exec();
    SQLite::Statement insert(*connection_,
                             "INSERT INTO targets VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (name) "
                             "DO UPDATE SET planned = max(planned, excluded.planned)");
    for (const campaign::TargetPlan& target : description.targets) {
        Row row(insert);
        row.text(target.name).number(target.planned).number(target.bits);
        row.number(target.sampled_bits).number(target.exposure).text(target.condition);
        row.number(target.exhausted_moments).insert();
    }
    transaction.commit();
}

Database::~Database() {
    // While another process has the file open this fails, and the last one to close tidies up.
    sqlite3_busy_timeout(connection_->getHandle(), 0);
    bool is_unused = false;
    const auto note_answer = [](void* answer, int, char** values, char**) {
        *static_cast<bool*>(answer) = **values == '1';
        return 0;
    };
    if (connection_->tryExec("PRAGMA journal_mode = DELETE") == SQLITE_OK) {
        sqlite3_exec(connection_->getHandle(), "SELECT NOT EXISTS (SELECT 1 FROM runs)",
                     note_answer, &is_unused, nullptr);
    }
    if (is_new_ && is_unused && !is_kept_) {
        unlink(connection_->getFilename().c_str());
    }
}

std::vector<bool> Database::runs_done() {
    std::vector<bool> done;
    SQLite::Statement query(*connection_, "SELECT run FROM runs WHERE run >= 0 ORDER BY run");
    while (query.executeStep()) {
        done.resize(count_in(query.getColumn(0)));
        done.push_back(true);
    }
    return done;
}

void Database::commit(std::span<const campaign::RunRecord> records) {
    if (records.empty()) {
        return;
    }
    // SQLite inserts fastest in the order of the key.
    std::vector<std::pair<std::uint64_t, const campaign::RunRecord*>> order;
    order.reserve(records.size());
    for (const campaign::RunRecord& record : records) {
        order.emplace_back(record.run, &record);
    }
    std::ranges::sort(order);

    SQLite::Transaction transaction(*connection_, SQLite::TransactionBehavior::IMMEDIATE);
    // Another process on the same campaign may have stored a run first, with the same result.
    SQLite::Statement insert(*connection_,
                             "INSERT OR IGNORE INTO runs "
                             "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                             "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    std::optional<std::uint64_t> last_digest;
    std::string digest;
    for (const auto& [run, record] : order) {
        if (record->output_digest != last_digest) {
            last_digest = record->output_digest;
            digest = last_digest ? campaign::digest_to_string(*last_digest) : "";
        }
        const std::string pc = record->pc ? pc_to_string(*record->pc) : "";
        const campaign::History& history = record->history;
        attribution_->add(record->end);
        const std::string& read_pc = attribution_->add(history.reader);
        const std::optional<std::uint64_t> holder = attribution_->add(history.holding.holder);
        const std::string counters =
            record->counters.empty() ? "" : nlohmann::json(record->counters).dump();
        Row row(insert);
        row.number(run).text(record->target).word(name_of(record->outcome));
        record->ending ? row.word(name_of(*record->ending)) : row.null();
        row.number(record->exit_status).number(record->signal).text_or_null(record->detector);
        row.text_or_null(pc).number(record->latency).text_or_null(digest);
        row.number(record->changed_bytes);
        add_events(row, history.epochs).number(history.epochs.end);
        add_events(row, history.epoch_cycles).word(name_of(history.part)).number(holder);
        holder ? row.number(history.holding.offset) : row.null();
        row.text_or_null(read_pc).number(record->wrong_output).text_or_null(record->corrector);
        row.number(record->correction_latency).real(record->score);
        record->severity ? row.word(name_of(*record->severity)) : row.null();
        row.real(record->counter_variation).text_or_null(counters);
        const std::optional<campaign::Timing>& timing = record->timing;
        timing ? row.real(timing->deviation).real(timing->stall).text_or_null(timing->task)
               : row.null().null().null();
        row.number(record->weight);
        row.text_or_null(record->decided_by).text(record->faults).insert();
    }
    add_times(*connection_, records);
    transaction.commit();
}

} // namespace upset::store
