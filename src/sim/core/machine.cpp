#include "sim/core/machine.hpp"

#include "sim/exec/jit/jit.hpp"

#include "sim/pipeline/pipeline.hpp"
#include "sim/prediction/in_order_predictor.hpp"

namespace upset::sim {
namespace {

/// Translating an instruction costs about as much as interpreting it this often.
constexpr unsigned translation_threshold = 24;
/// These bound the host's stack and the branch logs, which should stay in the host's caches.
constexpr std::uint64_t largest_allowance = 131072;
constexpr std::uint64_t largest_timed_allowance = 8192;

std::uint64_t distance(std::uint64_t from, std::uint64_t to) {
    return to > from ? to - from : 0;
}

} // namespace

Machine::Machine(const MachineConfig& config, Engine engine)
    : config_(config), memory_(config.memory), context_(memory_),
      interpreter_(*context_, config.isa) {
    if (engine != Engine::interpreter && jit::Translator::supports_host()) {
        jit_ = std::make_unique<jit::Jit>(*context_, static_cast<Pacer&>(*this), interpreter_,
                                          engine == Engine::jit ? translation_threshold : 1);
    }
    if (config.model == Model::out_of_order) {
        pipeline_ = std::make_unique<Pipeline>(config.pipeline, config.memory, config.prediction,
                                               *context_, interpreter_);
    } else if (config.model == Model::in_order) {
        predictor_ = std::make_unique<InOrderPredictor>(config.prediction);
        branch_log_.resize(largest_timed_allowance);
        jump_log_.resize(largest_timed_allowance);
        start_logs(true);
    }
}

Machine::~Machine() = default;

void Machine::load(const program::Program& program, const Launch& launch,
                   std::shared_ptr<HostFiles> host) {
    process_.emplace(program, launch, std::move(host), cpu(), memory_);
    interpreter_.set_floats(process().has_floats());
    update_breakpoints();
    flush_pipeline();
}

Stop Machine::run(const Deadline& deadline) {
    deadline_ = deadline;
    while (!has_ended()) {
        if (divergence_ && register_errors_) {
            stop_watching_flow();
            return Stop::divergence;
        }
        const std::uint64_t instructions = allowance();
        if (instructions == 0) {
            if (has_reached(deadline)) {
                return Stop::deadline;
            }
            take_event();
            continue;
        }
        if (const std::uint64_t pc = cpu().pc; context_->is_breakpoint(pc)) {
            if (passed_ != pc && std::ranges::find(breakpoints_, pc) != breakpoints_.end()) {
                return Stop::breakpoint;
            }
            passed_ = pc;
            if (!pass_end()) {
                break;
            }
        }
        if (const Trap trap = pipeline() != nullptr
                                  ? run_pipeline(instructions, deadline.cycle.value)
                                  : run_engines(instructions)) {
            take(trap);
        } else if (passed_ && pipeline() == nullptr) {
            passed_.reset();
        }
    }
    return Stop::ended;
}

Trap Machine::run_pipeline(std::uint64_t instructions, std::uint64_t cycle) {
    const std::uint64_t retired = cpu().retired;
    const Trap trap = pipeline_->run(passed_ ? 1 : instructions, cycle);
    if (cpu().retired != retired) {
        passed_.reset();
    }
    return trap;
}

Trap Machine::run_engines(std::uint64_t allowance) {
    // Most flips are read at once, which is not worth code that is translated for watching.
    if (passed_ || last_strike_ == InstructionCount(cpu().retired)) {
        return interpreter_.run(1);
    }
    if (!jit_ || only_interprets_ || allowance < jit::longest_block ||
        !context_->pc_forcing.is_none()) {
        return interpreter_.run(allowance);
    }
    const jit::Exit exit = jit_->run(allowance);
    switch (exit.next) {
    case jit::Exit::Next::dispatch: return exit.trap;
    case jit::Exit::Next::interpret_one: return interpreter_.run(1);
    default:
        return interpreter_.run(std::min<std::uint64_t>(this->allowance(), jit::longest_block));
    }
}

void Machine::step() {
    update_predictor();
    if ((cpu().guest_time() >= process().next_event() && take_event()) || !pass_end()) {
        return;
    }
    if (const Trap trap =
            pipeline() != nullptr ? run_pipeline(1, Deadline::never) : interpreter_.run(1)) {
        take(trap);
    }
    passed_.reset();
}

void Machine::pass_breakpoint() {
    if (pipeline() != nullptr) {
        passed_ = cpu().pc;
    } else {
        step();
    }
}

void Machine::flush_pipeline() {
    if (pipeline() != nullptr) {
        pipeline_->resume();
    }
}

bool Machine::is_consistent() const {
    return pipeline() == nullptr || pipeline_->is_consistent();
}

Position Machine::position() {
    if (trapped_position_) {
        return *trapped_position_;
    }
    return {InstructionCount(cpu().retired), Cycle(pipeline() != nullptr ? pipeline_->now() : 0),
            cpu().guest_time()};
}

/// Half of the cycles that remain may go to stalls, and half to instructions that all mispredict.
std::uint64_t Machine::allowance() {
    const CpuState& state = cpu();
    std::uint64_t until_time =
        distance(state.guest_time(), std::min(deadline_.guest_time, process().next_event()));
    if (state.period != 1 && until_time != 0) {
        until_time = ((until_time - 1) / state.period) + 1;
    }
    const std::uint64_t instructions =
        std::min(distance(state.retired, deadline_.instruction.value), until_time);
    context_->stall_limit = Deadline::never;
    if (divergence_ && register_errors_) {
        return 0;
    }
    if (pipeline() != nullptr) {
        return pipeline_->now() < deadline_.cycle.value ? instructions : 0;
    }
    if (!memory_.is_timed()) {
        return std::min(
            {instructions, distance(state.retired, deadline_.cycle.value), largest_allowance});
    }
    const std::uint64_t cycles_left = distance(cycles().value, deadline_.cycle.value);
    if (cycles_left == 0) {
        return 0;
    }
    if (deadline_.cycle.value != Deadline::never) {
        context_->stall_limit = memory_.stall_cycles() + (cycles_left / 2);
    }
    const std::uint64_t safe = cycles_left / 2 / (1 + config_.misprediction_penalty);
    return std::min({instructions, std::max<std::uint64_t>(safe, 1), largest_timed_allowance});
}

void Machine::set_breakpoints(std::vector<std::uint64_t> addresses) {
    breakpoints_ = std::move(addresses);
    update_breakpoints();
}

void Machine::update_breakpoints() {
    context_->breakpoints = breakpoints_;
    if (const auto end = process_ ? process_->end_address() : std::nullopt) {
        context_->breakpoints.push_back(*end);
    }
    std::ranges::sort(context_->breakpoints);
}

void Machine::start_logs(bool are_kept) {
    context_->branch_log = are_kept ? branch_log_.data() : nullptr;
    context_->jump_log = are_kept ? jump_log_.data() : nullptr;
}

void Machine::update_predictor() {
    if (context_->branch_log != nullptr) {
        predictor_->process({branch_log_.data(), context_->branch_log},
                            {jump_log_.data(), context_->jump_log});
        start_logs(true);
    }
}

std::uint64_t Machine::mispredictions() {
    if (pipeline_) {
        return pipeline_->mispredictions();
    }
    update_predictor();
    return predictor_ ? predictor_->mispredictions() : 0;
}

Cycle Machine::cycles() {
    if (!memory_.is_timed()) {
        return Cycle(cpu().retired);
    }
    if (pipeline_) {
        return Cycle(pipeline_->now());
    }
    return Cycle(cpu().retired + cpu().sleep_cycles + memory_.stall_cycles() +
                 (mispredictions() * config_.misprediction_penalty));
}

bool Machine::has_reached(const Deadline& deadline) {
    return cpu().retired >= deadline.instruction.value ||
           cpu().guest_time() >= deadline.guest_time ||
           (deadline.cycle.value != Deadline::never && cycles() >= deadline.cycle);
}

void Machine::stop_timing() {
    if (pipeline() != nullptr && register_errors_) {
        for (Register index = 1; index < register_count; ++index) {
            if (const auto error = pipeline_->cells().error(pipeline_->committed_cell(index))) {
                register_errors_->invert(index, error);
            }
        }
    }
    memory_.stop_timing();
    start_logs(false);
}

void Machine::observe_registers(RegisterObserver* observer) {
    context_->register_observer = observer;
    context_->watched_registers = 0;
}

void Machine::observe_cells(CellObserver* observer) {
    if (pipeline_) {
        pipeline_->set_observer(observer);
    }
}

Snapshot Machine::snapshot() {
    const Context& context = *context_;
    const Cycle now = cycles();
    return {context.cpu,
            context.forcings,
            context.forced_registers,
            context.pc_forcing,
            context.mix,
            context.counter_reads,
            memory_.snapshot(),
            memory_.is_timed() && predictor_ ? std::make_shared<const InOrderPredictor>(*predictor_)
                                             : nullptr,
            pipeline() != nullptr ? std::make_shared<const PipelineState>(pipeline_->snapshot())
                                  : nullptr,
            process(),
            now};
}

void Machine::restore(const Snapshot& snapshot) {
    Context& context = *context_;
    stop_watching_flow();
    divergence_.reset();
    passed_.reset();
    context.cpu = snapshot.cpu;
    context.forcings = snapshot.forcings;
    context.forced_registers = snapshot.forced_registers;
    context.pc_forcing = snapshot.pc_forcing;
    context.mix = snapshot.mix;
    context.counter_reads = snapshot.counter_reads;
    memory_.restore(snapshot.memory);
    start_logs(snapshot.predictor != nullptr);
    if (snapshot.predictor) {
        *predictor_ = *snapshot.predictor;
    }
    if (snapshot.pipeline) {
        pipeline_->restore(*snapshot.pipeline);
    }
    const bool is_first = !process_;
    process_ = snapshot.process;
    interpreter_.set_floats(process().has_floats());
    if (is_first) {
        update_breakpoints();
    }
    only_interprets_ = false;
}

} // namespace upset::sim
