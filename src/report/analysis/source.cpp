// The source lines that first consumed the faults of failing runs: ranked, and in their files.
#include "common/text.hpp"
#include "report/analysis/names.hpp"
#include "report/analysis/outcomes.hpp"
#include "report/analysis/scope.hpp"

#include <set>
#include <sstream>

namespace upset::report {
namespace {

constexpr std::size_t most_annotated = 40;
constexpr std::uint64_t context_lines = 2;
constexpr std::size_t longest_line = 200;

using Line = std::pair<std::string, std::uint64_t>;

std::vector<std::string> lines_in(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string raw; std::getline(stream, raw);) {
        std::string& line = lines.emplace_back();
        raw.erase(raw.find_last_not_of(white_space) + 1);
        for (const char letter : raw.substr(0, longest_line)) {
            const bool is_tab = letter == '\t';
            line.append(is_tab ? 4 - (line.size() % 4) : 1, is_tab ? ' ' : letter);
        }
    }
    return lines;
}

class Source : public Analysis {
public:
    explicit Source(const Inputs& inputs)
        : results_(&inputs.results), targets_(inputs.summary.targets.size()) {}

    void add(const Run& run) override {
        if (run.fails() && run.reader && run.reader->line != 0) {
            targets_[run.target][{run.reader->file, run.reader->line}].add(run);
        }
    }

    void finish(Summary& summary) override {
        Table ranked{"lines",
                     "By source line",
                     {{"target", "target"},
                      {"name", "first read at"},
                      {"file", "", Audience::json},
                      {"line", "", Audience::json},
                      {"failures", "failures"},
                      {"share_of_failures", "share of failures"},
                      {"outcomes", "outcomes", Audience::page}}};
        Table listing{"source",
                      "Annotated source",
                      {{"target", "target"},
                       {"name", "line"},
                       {"share_of_failures", "share of failures"},
                       {"text", "source"}}};
        ranked.is_long = listing.is_long = true;
        listing.audience = Audience::page;
        for (const Scope& scope : scopes_of(summary)) {
            add_rows(ranked, listing, scope, scope.failures(summary));
        }
        listing.notes = {"The lines that first read the most faults of failing runs, as the files "
                         "were when the campaign ran."};
        summary.tables.push_back(std::move(ranked));
        summary.tables.push_back(std::move(listing));
    }

private:
    void add_rows(Table& ranked, Table& listing, const Scope& scope, const Count& all) {
        const std::map<Line, Outcomes> totals = scope.totals(targets_);
        std::vector<std::pair<Line, Outcomes>> lines(totals.begin(), totals.end());
        std::ranges::stable_sort(lines, std::greater(),
                                 [](const auto& line) { return line.second.failures().weight; });
        std::vector<std::string> files; // the worst first
        std::map<std::string, std::set<std::uint64_t>> shown;
        std::size_t annotated = 0;
        for (const auto& [place, outcomes] : lines) {
            const auto& [file, line] = place;
            ranked.rows.push_back({scope.name, line_name(file, line), file, line,
                                   outcomes.failures().runs, scope.share(outcomes.failures(), all),
                                   outcomes.split()});
            const std::uint64_t length = text_of(file).size();
            if (line > length || annotated++ >= most_annotated) {
                continue;
            }
            files.insert(files.end(), shown.contains(file) ? 0 : 1, file);
            for (std::uint64_t near = line - std::min(line - 1, context_lines);
                 near <= std::min(line + context_lines, length); ++near) {
                shown[file].insert(near);
            }
        }
        for (const std::string& file : files) {
            for (const std::uint64_t line : shown[file]) {
                const auto hit = totals.find({file, line});
                const bool follows = shown[file].contains(line - 1);
                listing.rows.push_back(
                    {scope.name, follows ? std::to_string(line) : line_name(file, line),
                     hit == totals.end() ? Cell() : scope.share(hit->second.failures(), all),
                     text_of(file)[line - 1]});
            }
        }
    }

    const std::vector<std::string>& text_of(const std::string& file) {
        const auto [text, is_new] = texts_.try_emplace(file);
        if (is_new) {
            text->second = lines_in(results_->source(file));
        }
        return text->second;
    }

    const store::Results* results_;
    std::vector<std::map<Line, Outcomes>> targets_;
    std::map<std::string, std::vector<std::string>> texts_;
};

} // namespace

std::unique_ptr<Analysis> analyse_source(const Inputs& inputs) {
    return std::make_unique<Source>(inputs);
}

} // namespace upset::report
