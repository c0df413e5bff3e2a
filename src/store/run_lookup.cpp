#include "store/run_lookup.hpp"

#include "campaign/digest.hpp"
#include "store/attribution_tables.hpp"

#include <fmt/core.h>

namespace upset::store {

void KeptRun::require_repeated_by(const campaign::Evidence& evidence) const {
    if (ending != (evidence.ending ? name_of(*evidence.ending) : "") ||
        pc != (evidence.pc ? pc_to_string(*evidence.pc) : "") ||
        output_digest !=
            (evidence.output_digest ? campaign::digest_to_string(*evidence.output_digest) : "")) {
        throw std::runtime_error(
            fmt::format("run {} does not end as the database says; if this upset "
                        "made it, that is a bug, so please report it",
                        run));
    }
}

RunLookup::RunLookup(const std::string& path)
    : connection_(std::make_unique<Connection>(path, SQLite::OPEN_READWRITE)) {
    connection_->exec("PRAGMA query_only = ON");
}

RunLookup::~RunLookup() = default;

std::vector<KeptRun> RunLookup::select(const std::string& condition) const try {
    SQLite::Statement query(
        *connection_, "SELECT run, target, faults, outcome, ending, pc, output_digest, score, "
                      "severity, first_access, kind, name, function, size, holder_offset "
                      "FROM runs LEFT JOIN holders USING (holder) WHERE " +
                          condition + " ORDER BY run");
    const auto text = [&](int column) { return query.getColumn(column).getString(); };
    const auto number = [&](int column) {
        return query.isColumnNull(column) ? std::nullopt
                                          : std::optional(count_in(query.getColumn(column)));
    };
    std::vector<KeptRun> runs;
    while (query.executeStep()) {
        runs.push_back({count_in(query.getColumn(0)), text(1), text(2), text(3), text(4), text(5),
                        text(6), text(7), text(8), number(9)});
        if (!query.isColumnNull(10)) {
            runs.back().holder = {text(10), text(11), text(12), number(13), number(14).value_or(0)};
        }
    }
    return runs;
} catch (const SQLite::Exception& error) {
    throw InputError(
        fmt::format("cannot read {}: {}; copy it again", connection_->path(), error.what()));
}

KeptRun RunLookup::run(std::uint64_t number) const {
    std::vector<KeptRun> runs = select(fmt::format("run = {}", number));
    if (runs.empty()) {
        throw InputError(fmt::format("{} has no run {}; `upset export` lists those that it has",
                                     connection_->path(), number));
    }
    return std::move(runs.front());
}

std::vector<KeptRun> RunLookup::runs_to_judge(std::uint64_t golden_digest,
                                              int golden_status) const {
    return select(fmt::format("ending = 'detector' OR run IN (SELECT min(run) FROM runs WHERE "
                              "exit_status = {} AND output_digest <> '{}' GROUP BY output_digest)",
                              golden_status, campaign::digest_to_string(golden_digest)));
}

std::optional<std::string> RunLookup::source(const std::string& file) const {
    SQLite::Statement query(*connection_, "SELECT text FROM sources WHERE file = ?");
    query.bind(1, file);
    return query.executeStep() ? std::optional(query.getColumn(0).getString()) : std::nullopt;
}

} // namespace upset::store
