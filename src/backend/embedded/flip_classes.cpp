#include "backend/embedded/flip_classes.hpp"

#include "backend/embedded/injector.hpp"
#include "backend/embedded/program_data.hpp"
#include "backend/embedded/targets.hpp"
#include "campaign/timeline.hpp"
#include "common/error.hpp"
#include "sim/pipeline/pipeline.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

using sim::ByteMask;
using sim::Level;
using sim::PhysicalLine;

constexpr std::size_t most_classes = 10'000'000;
constexpr ByteMask all_bytes = ~ByteMask{0};

/// Hears each access of the golden run, and closes the class of each cell that it reaches. It
/// numbers the target's cells from `origin`, the first one.
class Classifier final : public sim::RegisterObserver,
                         public sim::MemoryObserver,
                         public sim::CellObserver {
public:
    Classifier(sim::Machine& machine, const campaign::Timeline& timeline, const Location& origin,
               std::uint64_t cells)
        : machine_(machine), timeline_(timeline), origin_(origin), cells_(cells),
          open_since_(cells * sizeof(std::uint64_t)) {
        if (const auto* cell = std::get_if<sim::Cell>(&origin)) {
            level_ = cell->place.level;
        }
        const bool is_word = std::holds_alternative<sim::Register>(origin) ||
                             std::holds_alternative<sim::PipelineCell>(origin);
        if (!is_word) {
            machine.memory().set_observer(this);
        } else if (machine.pipeline() == nullptr) {
            machine.observe_registers(this);
            machine.watched_registers() = ~sim::RegisterSet{0};
        } else {
            machine.observe_cells(this);
            machine.pipeline()->cells().watch_all();
        }
    }
    ~Classifier() override {
        machine_.observe_registers(nullptr);
        machine_.observe_cells(nullptr);
        machine_.memory().set_observer(nullptr);
    }
    Classifier(const Classifier&) = delete;
    Classifier& operator=(const Classifier&) = delete;

    /// Runs the next instruction or cycle, before which the faults up to `moment` fire.
    void step(std::uint64_t moment) {
        reached_ = timeline_.count_up_to(moment);
        if (std::holds_alternative<ProgramCounter>(origin_) ||
            std::holds_alternative<sim::board::Csr>(origin_)) {
            for (std::uint64_t cell = 0; cell < cells_; ++cell) {
                close(cell, true);
            }
        }
        if (machine_.pipeline() != nullptr) {
            machine_.run({.cycle = Cycle(moment + 1)});
        } else {
            machine_.step();
        }
    }

    /// After the window, leaves it to runs to decide whatever the golden run may still access.
    void close_all(const Golden& golden) {
        const std::size_t from = golden.checkpoint_before(machine_.current_instruction());
        if (!level_ || is_tag(origin_)) {
            for (std::uint64_t cell = 0; cell < cells_; ++cell) {
                close(cell, true);
            }
            return;
        }
        for (const PhysicalLine line : golden.touched_lines()) {
            if (machine_.pipeline() != nullptr ||
                golden.next_access(sim::FrameLines::of(line), from) < golden.checkpoints().size()) {
                close_bytes(line, *level_, all_bytes, true);
            }
        }
    }

    [[nodiscard]] std::size_t size() const { return classes_.size(); }
    campaign::FlipClasses take() { return {std::move(classes_), reached_}; }

    void used(sim::RegisterSet read, sim::RegisterSet written) override {
        for (sim::RegisterSet rest = read | written; rest != 0; rest &= rest - 1) {
            const auto index = static_cast<std::uint64_t>(std::countr_zero(rest));
            close(index - std::get<sim::Register>(origin_), (read >> index & 1) != 0);
        }
    }

    void read(sim::PipelineCell cell, std::uint64_t /*bits*/) override { close(cell, true); }
    void replaced(sim::PipelineCell cell) override { close(cell, false); }

    [[nodiscard]] ByteMask watched(PhysicalLine /*line*/, Level /*level*/) const override {
        return all_bytes;
    }

    void read(PhysicalLine line, Level level, ByteMask bytes) override {
        close_bytes(line, level_ ? level : Level::memory, bytes, true);
    }

    /// What a store leaves stale below is overwritten before anything can read it.
    void written(PhysicalLine line, ByteMask bytes, bool /*everywhere*/) override {
        close_bytes(line, level_.value_or(Level::memory), bytes, false);
    }

    void copied(PhysicalLine line, Level from, Level to) override {
        if (level_) {
            close_bytes(line, from, all_bytes, true);
            close_bytes(line, to, all_bytes, false);
        }
    }

    void evicted(PhysicalLine line, Level level) override {
        if (level_) {
            close_bytes(line, level, all_bytes, false);
        }
    }

private:
    void close(std::uint64_t cell, bool may_matter) {
        if (cell >= cells_) {
            return;
        }
        std::uint64_t& since = open_since_.at<std::uint64_t>()[cell];
        if (may_matter && reached_ > since) {
            classes_.push_back({cell, timeline_.moment(reached_ - 1), reached_ - since});
        }
        since = reached_;
    }

    /// A register is given up just before the commit map moves on from it.
    void close(sim::PipelineCell cell, bool may_matter) {
        if (const auto* first = std::get_if<sim::PipelineCell>(&origin_)) {
            close(index_of(cell) - index_of(*first), may_matter);
        } else if (const auto index = machine_.pipeline()->register_in(cell)) {
            close(std::uint64_t{*index} - std::get<sim::Register>(origin_), may_matter);
        }
    }

    void close_bytes(PhysicalLine line, Level level, ByteMask bytes, bool may_matter) {
        if (is_tag(origin_)) {
            close_set(line);
        } else if (const auto first = first_cell(line, level)) {
            for (; bytes != 0; bytes &= bytes - 1) {
                close(*first + std::countr_zero(bytes), may_matter);
            }
        }
    }

    /// Whatever happens to a line, at any level, may look it up in this cache.
    void close_set(PhysicalLine line) {
        const sim::TagArray& tags = machine_.memory().hierarchy().tags(level_.value());
        for (std::uint64_t way = 0; way < tags.shape().ways; ++way) {
            close((std::uint64_t{tags.set_of(line)} * tags.shape().ways) + way, true);
        }
    }

    /// The number of the line's first byte, which wraps around if it lies before the target.
    [[nodiscard]] std::optional<std::uint64_t> first_cell(PhysicalLine line, Level level) const {
        const sim::MemorySystem& memory = machine_.memory();
        if (const auto* variable = std::get_if<VirtualAddress>(&origin_)) {
            const auto owner = memory.space().owner(line);
            return owner ? std::optional(sim::start_of(*owner) - *variable) : std::nullopt;
        }
        if (level != level_) {
            return std::nullopt;
        }
        if (level == Level::memory) {
            const auto& first = std::get<sim::Cell>(origin_);
            return ((line.value - first.place.index) * sim::line_size) - first.byte;
        }
        const sim::Slot slot = memory.hierarchy().tags(level).find(line);
        return slot == sim::no_slot ? std::nullopt : std::optional(slot * sim::line_size);
    }

    sim::Machine& machine_;
    const campaign::Timeline& timeline_;
    Location origin_;
    std::optional<Level> level_; ///< of a target that is a cache or main memory
    std::uint64_t cells_;
    sim::Reservation open_since_; ///< for each cell, how many of the moments are in closed classes
    std::uint64_t reached_ = 0;
    std::vector<campaign::FlipClass> classes_;
};

/// The cells of a target that is the program's data, by address. Empty for any other.
std::map<VirtualAddress, std::uint64_t>
cells_of_data(const std::string& target, const campaign::CellGroup& group, const Subject& subject) {
    std::map<VirtualAddress, std::uint64_t> cells;
    const auto fields = subject.data().fields_of(target);
    if (!fields) {
        return cells;
    }
    for (const program::Lvalue& field : *fields) {
        if (field.base || field.bits.width != 0) {
            throw InputError(fmt::format("--exhaustive needs whole bytes at fixed addresses, which "
                                         "{} lacks; name other data, or take a sample",
                                         field.text));
        }
    }
    for (std::uint64_t cell = 0; cell < group.cells; ++cell) {
        cells[std::get<VirtualAddress>(location_of(group.site(cell), subject))] = cell;
    }
    return cells;
}

/// Of the classes of all bytes from the first of `cells` on, keeps those that are among them.
void renumber(std::vector<campaign::FlipClass>& classes,
              const std::map<VirtualAddress, std::uint64_t>& cells) {
    const VirtualAddress first = cells.begin()->first;
    std::erase_if(classes, [&](const auto& each) { return !cells.contains(first + each.cell); });
    for (campaign::FlipClass& each : classes) {
        each.cell = cells.at(first + each.cell);
    }
}

} // namespace

campaign::FlipClasses find_flip_classes(const std::string& target,
                                        std::span<const campaign::TimeSpan> spans,
                                        const Subject& subject, const Golden& golden,
                                        sim::Machine& machine) {
    const campaign::FaultSpace space = space_of(target, {}, subject, {});
    const campaign::CellGroup& first = space.groups.front();
    const auto data = cells_of_data(target, first, subject);
    if (std::ranges::count(space.groups, first.cell_bits, &campaign::CellGroup::cell_bits) !=
        std::ssize(space.groups)) {
        throw InputError(
            fmt::format("the cells of {} differ in width; with --exhaustive, name its parts, "
                        "such as reg.int and reg.fp, or csr:mepc",
                        target));
    }
    const campaign::Timeline timeline({spans.begin(), spans.end()});

    machine.restore(golden.checkpoints().front().state);
    machine.set_breakpoints({});
    sim::Deadline start;
    tighten(start, subject.clock(), spans.front().from);
    subject.run(machine, start);

    Classifier classifier(machine, timeline,
                          data.empty() ? location_of(first.site(0), subject) : data.begin()->first,
                          data.empty() ? space.bits / first.cell_bits
                                       : data.rbegin()->first - data.begin()->first + 1);
    for (bool is_inside = true; is_inside && !machine.has_ended();) {
        const std::uint64_t moment = moment_on(subject.clock(), machine);
        is_inside = moment + 1 < spans.back().to;
        classifier.step(moment);
        if (classifier.size() > most_classes) {
            throw InputError(fmt::format("the flips of {} fall into more than {} classes; narrow "
                                         "--window or --target, or take a sample",
                                         target, most_classes));
        }
        if (subject.workload().stop.stop_requested()) {
            throw campaign::Interrupted();
        }
    }
    if (!machine.has_ended()) {
        classifier.close_all(golden);
    }
    campaign::FlipClasses found = classifier.take();
    if (!data.empty()) {
        renumber(found.classes, data);
    }
    return found;
}

} // namespace upset::embedded
