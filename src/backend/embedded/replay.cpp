#include "backend/embedded/replay.hpp"

#include "backend/embedded/attribution.hpp"
#include "backend/embedded/debugged_run.hpp"
#include "backend/embedded/ending.hpp"
#include "backend/embedded/lockstep.hpp"
#include "backend/embedded/peek.hpp"
#include "gdb/stub.hpp"
#include "sim/isa/riscv.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

/// Two machines that take single steps do a few million a second.
constexpr std::uint64_t longest_comparison = 5'000'000;

campaign::Workload to_the_end(campaign::Workload workload) {
    workload.observer = campaign::Observer::output;
    workload.lossy = {};
    workload.counters = false;
    return workload;
}

/// From the golden run's value, as a fault at a visit has not fired yet.
void remark_on_register(const ArmedFault& fault, const sim::CpuState& golden,
                        sim::riscv::Variant isa, Scene& scene) {
    const auto* index = std::get_if<sim::Register>(&fault.location);
    if (index != nullptr || std::holds_alternative<ProgramCounter>(fault.location)) {
        const std::uint64_t value =
            index != nullptr ? register_value(golden, *index, isa) : golden.pc;
        sim::CpuState struck = golden;
        std::uint64_t& cell = index != nullptr ? struck.registers[*index] : struck.pc;
        cell = fault.effect.forcing().apply(cell);
        scene.remarks.push_back(
            fmt::format("{} goes from {:#x} to {:#x}",
                        index != nullptr ? sim::riscv::register_name(*index) : "the pc", value,
                        index != nullptr ? register_value(struck, *index, isa) : cell));
    }
}

void remark_on_csr(const ArmedFault& fault, sim::Machine& golden, sim::Machine& faulty,
                   Scene& scene) {
    if (const auto* csr = std::get_if<sim::board::Csr>(&fault.location)) {
        const std::uint64_t before = golden.process().board()->registers().peek(*csr);
        const std::uint64_t after = faulty.process().board()->registers().peek(*csr);
        if (before != after) {
            scene.remarks.push_back(
                fmt::format("{} goes from {:#x} to {:#x}", name_of(*csr), before, after));
        }
    }
}

/// The runs stand at the first effect.
void follow_effect(Lockstep& runs, Story& story) {
    const std::uint64_t limit = runs.moment() + longest_comparison;
    do {
        const Lockstep::Step step = runs.step();
        // An interrupt that both take may come before the instruction that is meant.
        if (!story.first_effect && (step.differs() || !step.faulty.interrupt)) {
            story.first_effect = step.scene();
        }
        if (step.parts()) {
            story.parting = step.scene();
        } else if (runs.moment() >= limit) {
            story.compared_until = limit;
        }
    } while (!runs.has_ended() && !story.parting && !story.compared_until);
}

} // namespace

struct Replay::Parts {
    Parts(campaign::Workload workload, const MachineChoice& choice)
        : subject(to_the_end(std::move(workload)), choice), machine(subject.config()),
          golden(subject, machine) {}

    Subject subject;
    sim::Machine machine;
    Golden golden;
};

Replay::Replay(campaign::Workload workload, const MachineChoice& machine)
    : parts_(std::make_unique<Parts>(std::move(workload), machine)) {}

Replay::~Replay() = default;

const campaign::GoldenRun& Replay::golden() const {
    return parts_->golden.summary();
}

const campaign::Catalog& Replay::catalog() const {
    return parts_->golden.attribution().catalog();
}

Story Replay::tell(const campaign::FaultList& faults, std::optional<std::uint64_t> first_access) {
    auto& [subject, machine, golden] = *parts_;
    const sim::riscv::Variant isa = subject.config().isa;
    const std::vector<ArmedFault> armed = arm(faults, subject);
    FaultyRun whole(subject, golden, at_start(golden, machine), all_pending(armed), true);
    whole.advance();
    Story story;
    story.is_firmware = subject.board() != nullptr;
    story.result = whole.end().complete();
    const campaign::Epochs& epochs = story.result.epochs;
    if (!epochs.injection) {
        return story;
    }
    if (story.result.ending != campaign::Ending::exit) {
        story.end = scene_with_operands(machine, isa);
    }
    if (story.result.ending == campaign::Ending::signal && subject.board() != nullptr) {
        story.crash = explain_ending(machine, subject);
    }

    Lockstep runs(subject, golden, machine, armed);
    runs.go_to(*epochs.injection);
    story.injection = scene_of(runs.golden_machine(), isa);
    if (armed.size() == 1) {
        remark_on_register(armed.front(), runs.golden_machine().cpu(), isa, *story.injection);
        remark_on_csr(armed.front(), runs.golden_machine(), machine, *story.injection);
    }
    if (first_access && *first_access < epochs.first_effect.value_or(sim::Deadline::never)) {
        runs.go_to(*first_access);
        story.first_access = scene_of(machine, isa);
    }
    if (epochs.first_effect) {
        runs.go_to(*epochs.first_effect);
        follow_effect(runs, story);
    }
    return story;
}

void Replay::debug(const campaign::FaultList& faults, std::uint64_t injection,
                   gdb::Connection& connection) {
    auto& [subject, machine, golden] = *parts_;
    FaultyRun run(subject, golden, at_start(golden, machine), all_pending(arm(faults, subject)),
                  false);
    DebuggedRun debugged(subject, machine, run);
    if (injection > 1) {
        run.advance(InstructionCount(injection - 1));
    }
    gdb::serve(connection, debugged);
}

std::vector<campaign::InputDigest> inputs_read(campaign::Workload workload,
                                               const MachineChoice& machine) {
    // A changed program may lack their symbols.
    workload.detectors.clear();
    workload.correctors.clear();
    const Subject subject(to_the_end(std::move(workload)), machine);
    sim::Machine running(subject.config());
    const auto host = subject.start(running);
    running.stop_timing();
    subject.run(running, {InstructionCount(subject.workload().max_instructions)});
    std::vector<campaign::InputDigest> inputs;
    for (auto& [name, digest] : host->digests()) {
        inputs.push_back({std::move(name), std::move(digest)});
    }
    return inputs;
}

} // namespace upset::embedded
