// Weighted classes give what trying every bit at every moment gives.
#include "campaign/exhaustive_plan.hpp"
#include "embedded/harness.hpp"

#include <gtest/gtest.h>

namespace upset::test {
namespace {

using campaign::Outcome;
using Weights = std::map<Outcome, std::uint64_t>;

/// Without latencies a cycle is nearly an instruction, which keeps the space small.
const embedded::MachineChoice tiny{"inorder",
                                   {{"l1i.size", "128"},
                                    {"l1i.ways", "1"},
                                    {"l1i.latency", "0"},
                                    {"l1d.size", "128"},
                                    {"l1d.ways", "1"},
                                    {"l1d.latency", "0"},
                                    {"l2.size", "512"},
                                    {"l2.ways", "2"},
                                    {"l2.latency", "1"},
                                    {"mem.latency", "1"},
                                    {"branch.penalty", "1"}}};

Weights by_classes(campaign::Backend& backend, const campaign::FaultModel& model) {
    const campaign::Plan plan = campaign::exhaustive_plan(backend, model);
    std::vector<campaign::FaultList> runs;
    runs.reserve(plan.runs);
    for (std::uint64_t run = 0; run < plan.runs; ++run) {
        runs.push_back(plan.run(run).faults);
    }
    const campaign::TargetPlan& target = plan.targets.front();
    Weights weights{
        {Outcome::masked, target.bits * target.exhausted_moments.value()},
        {Outcome::not_injected, target.bits * (target.exposure - *target.exhausted_moments)}};
    const auto results = run_all(backend, runs);
    for (std::uint64_t run = 0; run < plan.runs; ++run) {
        const std::uint64_t weight = plan.run(run).weight.value();
        weights[Outcome::masked] -= weight;
        weights[classify(backend.golden(), results[run])] += weight;
    }
    return weights;
}

Weights by_enumeration(campaign::Backend& backend, const campaign::FaultModel& model) {
    const campaign::TimeSpan span = backend.spans(model.window).front();
    Weights weights{{Outcome::masked, 0}, {Outcome::not_injected, 0}};
    for (const campaign::CellGroup& group : backend.space(model.targets.front(), {}).groups) {
        std::vector<campaign::FaultList> runs;
        for (std::uint64_t bit = 0; bit < group.cells * group.cell_bits; ++bit) {
            for (std::uint64_t moment = span.from; moment < span.to; ++moment) {
                runs.push_back({{group.site(bit / group.cell_bits),
                                 {fault::Kind::flip, std::uint64_t{1} << (bit % group.cell_bits)},
                                 {backend.clock(), moment, ""},
                                 {}}});
            }
        }
        for (const campaign::RunResult& result : run_all(backend, runs)) {
            ++weights[classify(backend.golden(), result)];
        }
    }
    return weights;
}

void compare(const embedded::MachineChoice& machine, const std::vector<std::string>& targets,
             const std::string& window) {
    campaign::Workload workload = guest("tiny_loop");
    const auto fast = embedded::make_backend(workload, machine);
    workload.acceleration = campaign::Acceleration::none;
    const auto plain = embedded::make_backend(workload, machine);
    for (const std::string& target : targets) {
        campaign::FaultModel model;
        model.targets = {target};
        model.window = campaign::parse_window(window);
        const Weights expected = by_enumeration(*plain, model);
        EXPECT_EQ(by_classes(*fast, model), expected) << target;
        EXPECT_GT(expected.size(), 2) << "nothing fails in " << target;
    }
}

TEST(Exhaustive, EqualsEnumerationOverTheWholeRun) {
    compare({"functional", {}}, {"reg", "pc", "mem:0x1044-0x10ff", "var:table"}, "insn:0..");
    compare(tiny,
            {"reg:t1", "l1i", "l1d", "l2", "l1i.tag", "l1d.tag", "mem:0x1000-0x10ff", "var:table"},
            "insn:0..");
    // Only an L2 that evicts has tags that matter.
    embedded::MachineChoice evicting = tiny;
    evicting.settings.emplace_back("l2.size", "128");
    compare(evicting, {"l2.tag"}, "insn:0..");
}

TEST(Exhaustive, EqualsEnumerationOutOfOrder) {
    embedded::MachineChoice small = tiny;
    small.model = "o3";
    small.settings.back() = {"prf.int.entries", "36"};
    small.settings.insert(small.settings.end(), {{"lq.entries", "2"}, {"sq.entries", "2"}});
    compare(small, {"reg:t1", "lsq", "l1d", "l1i.tag", "var:table"}, "insn:0..");
    compare(small, {"prf.int", "reg.int", "pc", "l1i"}, "insn:12..insn:18");
}

TEST(Exhaustive, EqualsEnumerationInAWindow) {
    compare(tiny, {"reg.int", "pc", "l1d", "l2", "l1d.tag", "mem:0x1000-0x11ff"},
            "insn:9..cycle:37");
}

} // namespace
} // namespace upset::test
