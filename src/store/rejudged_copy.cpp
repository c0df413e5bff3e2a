#include "store/rejudged_copy.hpp"

#include "campaign/digest.hpp"
#include "campaign/output_rules.hpp"
#include "store/connection.hpp"
#include "store/database.hpp"
#include "store/row.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

namespace upset::store {
namespace {

void require_free(const std::string& path) {
    if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
        throw InputError(path + " exists; name a new file with -o");
    }
}

} // namespace

RejudgedCopy::RejudgedCopy(const std::string& source, std::string destination,
                           const campaign::Facts& rules)
    : destination_(std::move(destination)),
      draft_(fmt::format("{}.{}.part", destination_, getpid())) {
    require_free(destination_);
    stored_identity(destination_); // refuses a folder that cannot be written
    require_free(draft_);
    try {
        Connection original(source, SQLite::OPEN_READWRITE);
        SQLite::Statement copy(original, "VACUUM INTO ?");
        copy.bind(1, std::filesystem::absolute(draft_).string());
        copy.exec();
        connection_ = std::make_unique<Connection>(draft_, SQLite::OPEN_READWRITE);
        connection_->exec(
            fmt::format("DELETE FROM identity WHERE key GLOB '{}*'", campaign::rule_prefix));
        connection_->write_facts("identity", rules);
        connection_->exec(
            "CREATE TEMP TABLE judged (digest TEXT PRIMARY KEY, status, outcome, score, severity);"
            "CREATE TEMP TABLE detected (run INTEGER PRIMARY KEY, wrong_output)");
    } catch (...) {
        unlink(draft_.c_str());
        throw;
    }
}

RejudgedCopy::~RejudgedCopy() {
    connection_.reset();
    unlink(draft_.c_str());
}

void RejudgedCopy::add(const campaign::RunRecord& record) {
    if (!record.output_digest) {
        SQLite::Statement insert(*connection_, "INSERT INTO detected VALUES (?, ?)");
        Row(insert).number(record.run).number(record.wrong_output).insert();
        return;
    }
    const std::string digest = campaign::digest_to_string(*record.output_digest);
    SQLite::Statement insert(*connection_, "INSERT INTO judged VALUES (?, ?, ?, ?, ?)");
    Row row(insert);
    row.text(digest).number(record.exit_status).word(name_of(record.outcome)).real(record.score);
    row.word(record.severity ? name_of(*record.severity) : "").insert();
}

void RejudgedCopy::finish() {
    connection_->exec(R"(
        BEGIN;
        UPDATE runs SET outcome = judged.outcome, score = judged.score, severity = judged.severity
            FROM judged WHERE output_digest = digest AND exit_status = status;
        UPDATE runs SET wrong_output = detected.wrong_output
            FROM detected WHERE runs.run = detected.run;
        COMMIT)");
    connection_.reset();
    require_free(destination_);
    std::filesystem::rename(draft_, destination_);
}

} // namespace upset::store
