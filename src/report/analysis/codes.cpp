// What parity or SECDED on each 64-bit word of a structure would leave of the campaign's failures.
#include "report/analysis/analysis.hpp"
#include "report/analysis/position.hpp"
#include "report/analysis/scope.hpp"

#include <bit>

namespace upset::report {
namespace {

/// From best to worst.
enum class Fate : std::uint8_t { corrected, detected, left };

struct Word {
    std::uint64_t bits = 0;
    /// Whether all of `bits` are wrong whenever any is. Otherwise any subset may be.
    bool is_all_or_none = true;
    fault::Trigger trigger;
};

Fate under_parity(const Word& word) {
    const int count = std::popcount(word.bits);
    return count == 1 || (count % 2 == 1 && word.is_all_or_none) ? Fate::detected : Fate::left;
}

Fate under_secded(const Word& word) {
    const int count = std::popcount(word.bits);
    if (count > 2) {
        return Fate::left;
    }
    return count == 2 ? Fate::detected : Fate::corrected;
}

constexpr std::array codes{std::pair("parity", &under_parity), std::pair("SECDED", &under_secded)};

using Words =
    std::map<std::tuple<std::string_view, std::string_view, unsigned, std::uint64_t>, Word>;

void add_fault(Words& words, const fault::Fault& fault) {
    const auto [block, byte] = position_of(fault.site);
    const unsigned shift = 8 * (byte % 8);
    const std::uint64_t mask = fault.effect.mask;
    const std::array parts{mask << shift, shift == 0 ? 0 : mask >> (64 - shift)};
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts.at(part) == 0) {
            continue;
        }
        Word& word = words[{fault.site.structure, block, fault.cpu, (byte / 8) + part}];
        const bool joins =
            word.bits == 0 || (word.trigger == fault.trigger && (word.bits & parts.at(part)) == 0);
        word.is_all_or_none =
            word.is_all_or_none && joins && fault.effect.kind == fault::Kind::flip;
        word.bits |= parts.at(part);
        word.trigger = fault.trigger;
    }
}

class Codes : public Analysis {
public:
    explicit Codes(std::size_t targets) : targets_(targets) {}

    void add(const Run& run) override {
        if (!run.has_effect() && !run.is_undecided()) {
            return;
        }
        Words words;
        for (const fault::Fault& fault : run.parsed_faults) {
            add_fault(words, fault);
        }
        for (std::size_t code = 0; code < codes.size(); ++code) {
            // Any of the words may be the cause, and the only one that is read.
            Fate worst = Fate::corrected;
            for (const auto& [place, word] : words) {
                worst = std::max(worst, codes.at(code).second(word));
            }
            Fates& own = targets_[run.target].at(code);
            const auto fate = static_cast<std::size_t>(worst);
            own.failures.at(fate) += run.count_if(run.fails());
            own.undecided.at(fate) += run.count_if(run.is_undecided());
            own.needless_stops +=
                run.count_if(worst == Fate::detected && run.outcome == campaign::Outcome::masked);
        }
    }

    void finish(Summary& summary) override {
        Table table{"codes",
                    "Failures under parity or SECDED on each 64-bit word",
                    {{"target", "target"},
                     {"code", "code"},
                     {"corrected", "corrected"},
                     {"detected", "detected"},
                     {"left", "left"},
                     {"needless_stops", "needless stops"}}};
        for (const Scope& scope : target_scopes(summary)) {
            const std::size_t index = scope.members.front().target;
            const TargetSummary& target = summary.targets[index];
            for (std::size_t code = 0; code < codes.size(); ++code) {
                const Fates& own = targets_[index].at(code);
                Row& row = table.rows.emplace_back(Row{scope.name, codes.at(code).first});
                for (std::size_t fate = 0; fate < own.failures.size(); ++fate) {
                    row.push_back(
                        target.cell(target.rate(own.failures.at(fate), own.undecided.at(fate))));
                }
                row.push_back(knows_effects(summary) && !summary.observes_flow()
                                  ? target.cell(target.rate(own.needless_stops))
                                  : Cell());
            }
        }
        table.notes = {"Each is a share of all faults in the target, worked out from the bits that "
                       "a run hit in one word. A needless stop is a detection of a fault that "
                       "software would have masked."};
        summary.tables.push_back(std::move(table));
    }

private:
    /// The arrays are indexed by Fate.
    struct Fates {
        std::array<Count, 3> failures;
        std::array<Count, 3> undecided;
        Count needless_stops;
    };

    std::vector<std::array<Fates, codes.size()>> targets_;
};

} // namespace

std::unique_ptr<Analysis> analyse_codes(const Inputs& inputs) {
    return std::make_unique<Codes>(inputs.summary.targets.size());
}

} // namespace upset::report
