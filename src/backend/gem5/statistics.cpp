#include "backend/gem5/statistics.hpp"

#include "common/text.hpp"

#include <charconv>
#include <stdexcept>

namespace upset::gem5 {
namespace {

class Dump {
public:
    explicit Dump(std::string_view text) {
        const std::size_t start = text.rfind("Begin Simulation Statistics");
        for (const std::string_view line : split(text.substr(std::min(start, text.size())), '\n')) {
            const std::string_view name = line.substr(0, line.find(' '));
            const std::string_view rest = trim(line.substr(name.size()));
            std::uint64_t value = 0;
            if (std::from_chars(rest.begin(), rest.end(), value).ec == std::errc()) {
                values_.emplace(name, value);
            }
        }
    }

    [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

    /// gem5 leaves out many a statistic that is 0.
    [[nodiscard]] std::uint64_t operator[](const std::string& name) const {
        return has(name) ? values_.at(name) : 0;
    }

    [[nodiscard]] std::uint64_t sum(const std::string& prefix, std::string_view suffix = "") const {
        std::uint64_t total = 0;
        for (auto entry = values_.lower_bound(prefix);
             entry != values_.end() && entry->first.starts_with(prefix); ++entry) {
            total += entry->first.ends_with(suffix) ? entry->second : 0;
        }
        return total;
    }

private:
    std::map<std::string_view, std::uint64_t> values_;
};

struct Transfers {
    std::uint64_t all;
    std::uint64_t conditional;
    std::uint64_t indirect;
};

Transfers transfers_of(const Dump& dump, const std::string& cpu) {
    const std::string control = cpu + ".commitStats0.committedControl::";
    if (dump[control + "IsControl"] != 0) {
        return {dump[control + "IsControl"], dump[control + "IsCondControl"],
                dump[control + "IsIndirectControl"]};
    }
    // Minor counts them only in its branch predictor.
    const std::string branch = cpu + ".branchPred.committed_0::";
    return {dump[branch + "total"] - dump[branch + "NoBranch"],
            dump[branch + "DirectCond"] + dump[branch + "IndirectCond"],
            dump[branch + "Return"] + dump[branch + "CallIndirect"] +
                dump[branch + "IndirectUncond"]};
}

/// x86 has no total of its own.
std::uint64_t tlb_misses(const Dump& dump, const std::string& tlb) {
    return dump.has(tlb + ".misses") ? dump[tlb + ".misses"]
                                     : dump[tlb + ".rdMisses"] + dump[tlb + ".wrMisses"];
}

} // namespace

std::map<std::string, std::uint64_t> counters_in(std::string_view text,
                                                 const CounterSources& sources) {
    const Dump dump(text);
    const std::string& cpu = sources.cpu;
    if (!dump.has(cpu + ".numCycles") || dump["simFreq"] == 0) {
        throw std::runtime_error("gem5's statistics have nothing on " + cpu);
    }
    const std::string type = cpu + ".commitStats0.committedInstType::";
    const auto [transfers, conditional, indirect] = transfers_of(dump, cpu);
    const std::uint64_t float_accesses = dump.sum(type + "FloatMem");
    const std::string mispredictions =
        cpu + (dump.has(cpu + ".commit.branchMispredicts") ? ".commit.branchMispredicts"
                                                           : ".branchPred.condIncorrect");
    const auto less = [](std::uint64_t a, std::uint64_t b) { return a - std::min(a, b); };
    constexpr __uint128_t nanoseconds = 1'000'000'000;
    return {
        {"mcycle", dump[cpu + ".numCycles"]},
        {"mtime", static_cast<std::uint64_t>(nanoseconds * dump["simTicks"] / dump["simFreq"])},
        {"minstret", dump[cpu + ".commitStats0.numInsts"]},
        {"mhpmcounter4", dump[type + "MemRead"]},
        {"mhpmcounter5", dump[type + "MemWrite"]},
        {"mhpmcounter7", dump.sum(cpu + ".workload", ".numSyscalls")},
        {"mhpmcounter8", less(dump[type + "IntAlu"], transfers)},
        {"mhpmcounter9", conditional},
        {"mhpmcounter10", less(transfers, conditional + indirect)},
        {"mhpmcounter11", indirect},
        {"mhpmcounter12", dump[type + "IntMult"]},
        {"mhpmcounter13", dump[type + "IntDiv"]},
        {"mhpmcounter14", float_accesses},
        {"mhpmcounter15", dump.sum(type + "Float") - float_accesses + dump.sum(type + "SimdFloat")},
        {"mhpmcounter22", dump[mispredictions]},
        {"mhpmcounter27", dump[sources.l1i + ".overallMisses::total"]},
        {"mhpmcounter28", dump[sources.l1d + ".overallMisses::total"]},
        {"mhpmcounter29", dump[sources.l1d + ".writebacks::total"]},
        {"mhpmcounter30", tlb_misses(dump, cpu + ".mmu.itb")},
        {"mhpmcounter31", tlb_misses(dump, cpu + ".mmu.dtb")},
    };
}

} // namespace upset::gem5
