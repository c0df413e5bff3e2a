// A fixture that builds a campaign run by run, and looks up the cells of its report.
#pragma once

#include "report/analysis/analyse.hpp"
#include "store/scratch_database.hpp"

namespace upset::report {

using campaign::Outcome;
using Record = campaign::RunRecord;

class MadeCampaign : public store::ScratchDatabase {
protected:
    MadeCampaign() { description.identity.emplace_back("backend", "embedded"); }

    /// Runs of the last target. Add even numbers, and both halves get the same.
    void add(int count, Outcome outcome, const std::function<void(Record&)>& change = {}) {
        for (int made = 0; made < count; ++made) {
            Record& run = records.emplace_back(record(records.size(), outcome));
            run.target = description.targets.back().name;
            run.faults = "target=reg:s1,mask=1,at=insn:5";
            if (outcome != Outcome::masked && outcome != Outcome::undecided) {
                run.history.epochs.first_effect = 9;
            }
            if (change) {
                change(run);
            }
        }
    }

    /// Stores the runs as a finished campaign.
    const Summary& finish(const Wishes& wishes = {.details = true}) {
        for (campaign::TargetPlan& target : description.targets) {
            target.planned = std::ranges::count(records, target.name, &Record::target);
        }
        std::filesystem::remove(path);
        store(records);
        return summary = analyse(path, wishes);
    }

    static const Cell& cell_in(const std::vector<Table>& tables, const std::string& key,
                               std::size_t row, const std::string& column) {
        const Table& table =
            tables.at(std::ranges::find(tables, key, &Table::key) - tables.begin());
        return table.rows.at(row).at(std::ranges::find(table.columns, column, &Column::key) -
                                     table.columns.begin());
    }
    std::string text(const std::string& key, std::size_t row, const std::string& column) const {
        return to_string(cell_in(summary.tables, key, row, column));
    }
    stats::Estimate figure(const std::string& key, std::size_t row,
                           const std::string& column) const {
        return std::get<Figure>(cell_in(summary.tables, key, row, column)).estimate;
    }
    bool has_table(const std::string& key) const {
        return std::ranges::count(summary.tables, key, &Table::key) != 0;
    }

    std::vector<Record> records;
    Summary summary;
};

} // namespace upset::report
