#include "store/run_scanner.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <charconv>

namespace upset::store {
namespace {

using campaign::Holder;

// `next` and `read_details` take these in order.
constexpr std::string_view few_columns = "target, outcome, weight, first_effect, decided_by";
constexpr int decided_by_column = 4;
constexpr std::string_view other_columns =
    ", run, faults, ending, exit_status, signal, detector, latency, injected_at, first_access, "
    "injected_cycle, first_access_cycle, first_effect_cycle, part, holder, holder_offset, read_pc, "
    "pc, wrong_output, corrected_by, correction_latency, severity, counter_variation, counters, "
    "deviation, stall, deviating_task";

Holder::Kind kind_named(std::string_view name) {
    auto kind = Holder::Kind::variable;
    while (kind != Holder::Kind::data && name_of(kind) != name) {
        kind = static_cast<Holder::Kind>(static_cast<int>(kind) + 1);
    }
    return kind;
}

} // namespace

std::uint64_t StoredRun::counter(std::string_view name) const {
    // The store writes a flat object without spaces, so this needs no parser.
    const std::string key = '"' + std::string(name) + "\":";
    std::uint64_t value = 0;
    if (const std::size_t start = counters.find(key); start != std::string_view::npos) {
        std::from_chars(&counters[start] + key.size(), &counters.back() + 1, value);
    }
    return value;
}

RunScanner::RunScanner(Connection& connection, std::span<const campaign::TargetPlan> targets,
                       Columns columns)
    : connection_(&connection), columns_(columns), query_(nullptr, &sqlite3_finalize) {
    for (std::size_t index = 0; index < targets.size(); ++index) {
        targets_[targets[index].name] = index;
    }
    std::string text = "SELECT " + std::string(few_columns);
    if (columns == Columns::all) {
        text += other_columns;
        read_attribution();
    }
    text += " FROM runs ORDER BY run";
    // SQLiteCpp counts a reference for each cell, which would double the time.
    sqlite3_stmt* prepared = nullptr;
    connection.check(
        sqlite3_prepare_v2(connection.getHandle(), text.c_str(), -1, &prepared, nullptr));
    query_.reset(prepared);
}

void RunScanner::read_attribution() {
    SQLite::Statement places(*connection_,
                             "SELECT pc, function, outer_function, file, line FROM places");
    while (places.executeStep()) {
        const std::string pc = places.getColumn(0).getString();
        places_[pc] = {std::strtoull(pc.c_str(), nullptr, 16), places.getColumn(1).getString(),
                       places.getColumn(2).getString(), places.getColumn(3).getString(),
                       count_in(places.getColumn(4))};
    }
    SQLite::Statement holders(*connection_,
                              "SELECT holder, kind, name, function, size FROM holders");
    while (holders.executeStep()) {
        holders_[count_in(holders.getColumn(0))] = {
            kind_named(holders.getColumn(1).getString()), holders.getColumn(2).getString(),
            holders.getColumn(3).getString(), count_in(holders.getColumn(4))};
    }
}

const StoredRun* RunScanner::next() {
    const int status = sqlite3_step(query_.get());
    if (status == SQLITE_DONE) {
        return nullptr;
    }
    if (status != SQLITE_ROW) {
        throw SQLite::Exception(connection_->getHandle(), status);
    }
    const auto target = targets_.find(text(0));
    const auto* const outcome =
        std::ranges::find(campaign::outcomes, text(1), &campaign::OutcomeInfo::name);
    const std::uint64_t weight = number(2).value_or(1);
    if (target == targets_.end() || outcome == campaign::outcomes.end() || weight == 0) {
        throw SQLite::Exception("a run has an unknown target or outcome, or no weight");
    }
    run_.target = target->second;
    run_.outcome = outcome->outcome;
    run_.weight = static_cast<double>(weight);
    run_.epochs.first_effect = number(3);
    if (columns_ == Columns::all) {
        read_details();
    }
    return &run_;
}

void RunScanner::read_details() {
    int column = decided_by_column;
    run_.number = number(++column).value_or(0);
    run_.faults = text(++column);
    run_.ending = text(++column);
    run_.exit_status = number(++column);
    run_.signal = number(++column);
    run_.detector = text(++column);
    run_.latency = number(++column);
    run_.epochs.injection = number(++column);
    run_.epochs.first_access = number(++column);
    run_.epoch_cycles.injection = number(++column);
    run_.epoch_cycles.first_access = number(++column);
    run_.epoch_cycles.first_effect = number(++column);
    run_.part = text(++column);
    const std::optional<std::uint64_t> key = number(++column);
    const auto holder = key ? holders_.find(*key) : holders_.end();
    run_.holding = {holder == holders_.end() ? nullptr : &holder->second,
                    number(++column).value_or(0)};
    run_.reader = place(++column);
    run_.end = place(++column);
    run_.wrong_output = number(++column) == 1U;
    run_.corrector = text(++column);
    run_.correction_latency = number(++column);
    run_.severity = text(++column);
    run_.counter_variation.reset();
    if (sqlite3_column_type(query_.get(), ++column) != SQLITE_NULL) {
        run_.counter_variation = sqlite3_column_double(query_.get(), column);
    }
    run_.counters = text(++column);
    run_.deviation = sqlite3_column_double(query_.get(), ++column);
    run_.stall = sqlite3_column_double(query_.get(), ++column);
    run_.deviating_task = text(++column);
}

std::string_view RunScanner::decided_by() const {
    return text(decided_by_column);
}

std::string_view RunScanner::text(int column) const {
    const void* const bytes = sqlite3_column_blob(query_.get(), column);
    if (bytes == nullptr) {
        return {};
    }
    return {static_cast<const char*>(bytes),
            static_cast<std::size_t>(sqlite3_column_bytes(query_.get(), column))};
}

std::optional<std::uint64_t> RunScanner::number(int column) const {
    if (sqlite3_column_type(query_.get(), column) == SQLITE_NULL) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(sqlite3_column_int64(query_.get(), column));
}

const campaign::Place* RunScanner::place(int column) const {
    const std::string_view pc = text(column);
    const auto found = pc.empty() ? places_.end() : places_.find(pc);
    return found == places_.end() ? nullptr : &found->second;
}

} // namespace upset::store
