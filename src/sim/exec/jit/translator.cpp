#include "sim/exec/jit/emitter.hpp"

#include <stdexcept>

namespace upset::sim::jit {
namespace {

using Request = CallSite::Request;

constexpr std::size_t buffer_size = std::size_t{48} << 20;
constexpr std::size_t largest_translation = 256 << 10;
constexpr std::size_t code_alignment = 32;
constexpr std::array<x86::Gp, 6> callee_saved{x86::rbx, x86::rbp, x86::r12,
                                              x86::r13, x86::r14, x86::r15};

class ThrowingHandler final : public asmjit::ErrorHandler {
public:
    void handleError(asmjit::Error /*error*/, const char* message,
                     asmjit::BaseEmitter* /*origin*/) override {
        throw std::logic_error(std::string("cannot assemble: ") + message);
    }
};

} // namespace

Translator::Emitter::Emitter(Context& context, Runtime& runtime)
    : context_(context), runtime_(runtime),
      base_address_(reinterpret_cast<const std::byte*>(&context.cpu.registers[16]) + line_bits),
      buffer_(buffer_size, Reservation::Use::code) {
    emit_prelude();
    prelude_size_ = used_;
}

bool Translator::Emitter::is_full() const {
    return used_ + largest_translation > buffer_size;
}

void Translator::Emitter::clear() {
    used_ = prelude_size_;
    sites_.clear();
}

void Translator::Emitter::begin() {
    static ThrowingHandler handler;
    code_.reset();
    code_.init(asmjit::Environment::host(), reinterpret_cast<std::uintptr_t>(buffer_.at(used_)));
    code_.setErrorHandler(&handler);
    code_.attach(&a_);
}

/// The code has one section and knew its address, so it needs no relocation.
std::byte* Translator::Emitter::finish() {
    std::byte* start = buffer_.at(used_);
    std::memcpy(start, a_.bufferData(), a_.offset());
    used_ += (a_.offset() + code_alignment - 1) / code_alignment * code_alignment;
    return start;
}

/// Below each host return address lies the guest's. At the bottom lies one that never matches.
void Translator::Emitter::emit_prelude() {
    begin();
    use_registers(usual_registers());
    for (const x86::Gp& saved : callee_saved) {
        a_.push(saved);
    }
    a_.push(1);
    a_.push(1);
    a_.push(1);
    a_.mov(base, base_address_);
    a_.mov(at(&runtime_.entry_stack), x86::rsp);
    a_.mov(rax, x86::rdi);
    reload_registers();
    a_.jmp(rax);

    leave_to_rdx_ = buffer_.at(a_.offset());
    a_.mov(at(&context_.cpu.pc), rdx);
    spill_registers();
    leave_spilled_ = buffer_.at(a_.offset());
    a_.mov(x86::rsp, at(&runtime_.entry_stack));
    a_.add(x86::rsp, 24);
    for (std::size_t index = callee_saved.size(); index-- > 0;) {
        a_.pop(callee_saved[index]);
    }
    a_.ret();

    usual_service_ = buffer_.at(a_.offset());
    emit_service_call();
    entry_ = reinterpret_cast<Runtime::Entry>(finish());
}

/// Is called with the site's index in eax.
void Translator::Emitter::emit_service_call() {
    spill_registers();
    a_.lea(x86::rdi, at(&runtime_));
    a_.mov(x86::esi, x86::eax);
    a_.push(rax);
    a_.mov(rax, &serve);
    a_.call(rax);
    a_.pop(rdx);
    a_.test(x86::al, x86::al);
    a_.jnz(asmjit::imm(leave_spilled_));
    reload_registers();
    reload_float_copies();
    a_.ret();
}

Translation Translator::Emitter::translate(const Trace& trace, const Variant& variant,
                                           const JumpTable& table) {
    begin();
    trace_ = &trace;
    variant_ = variant;
    table_ = &table;
    written_ = 0;
    forwarded_ = discard_register;
    labels_.clear();
    slow_paths_.clear();
    side_exits_.clear();
    links_.clear();
    for (const Step& step : trace.steps) {
        written_ |= step.operation.writes();
        labels_.push_back(step.jumps_to_it != 0 ? a_.newLabel() : Label());
    }

    change_registers(usual_registers(), trace.registers, ~RegisterSet{0});
    use_registers(trace.registers);
    use_float_copies(trace.copied_floats);
    if (trace.is_loop_without_calls) {
        reload_float_copies();
    }
    for (std::size_t index = 0; index < trace.steps.size();) {
        index += emit_step(trace.steps[index], index);
    }
    if (falls_through(trace.steps.back().operation)) {
        emit_leave(trace.steps.back().next_pc());
    }
    emit_cold_code();
    runtime_.sites = sites_.data();

    std::byte* start = finish();
    Translation translation{start, {}};
    for (const PendingLink& link : links_) {
        translation.links.push_back(
            {link.pc, start + link.end, start + code_.labelOffset(link.unlinked)});
    }
    return translation;
}

std::size_t Translator::Emitter::emit_step(const Step& step, std::size_t index) {
    const Operation& operation = step.operation;
    step_ = &step;
    interpret_.reset();
    if (step.starts_block) {
        emit_block_start(index);
    }
    if (variant_.checks_fetches) {
        emit_fetch_check(step, step.pc, Request::fetch);
        emit_fetch_check(step, step.next_pc() - 1, Request::fetch_rest);
    }

    const Group group = group_of(operation.code);
    if (group == Group::branch) {
        count(operation);
        step.skips == 0 ? emit_branch(step) : emit_selection(step);
        return 1 + step.skips;
    }
    if (operation.code == Opcode::jump || operation.code == Opcode::jump_register) {
        count(operation);
        emit_jump(step);
        fetched_.reset();
        forget_values();
        return 1;
    }
    if (variant_.takes_shortcuts() && step.remaining > 1 &&
        emit_shift_pair(operation, trace_->steps[index + 1].operation)) {
        return 2;
    }

    if (group == Group::integer) {
        emit_integer(operation);
    } else if (operation.code == Opcode::store) {
        emit_store(operation);
    } else if (group == Group::memory) {
        emit_load(operation);
    } else if (group == Group::floating) {
        emit_float(operation);
    } else if (operation.code == Opcode::pc_relative) {
        commit_constant(operation.destination, address_in_register(operation, step.target_pc()));
    } else if (group == Group::atomic && !operation.is_narrow) {
        emit_atomic(operation);
    } else if (group == Group::control) {
        emit_float_control(operation);
    } else if (operation.code != Opcode::fence) {
        a_.jmp(interpret());
    }
    count(operation);
    if (interpret_.isValid()) {
        constants_[operation.destination].reset();
        forwarded_ = discard_register;
        a_.bind(step_end_);
    }
    const bool boxes = operation.width == 4 && operation.destination >= first_float_register &&
                       !is_forced(operation.destination);
    boxed_ = (boxed_ & ~operation.writes()) | (boxes ? operation.writes() : 0);
    return 1;
}

void Translator::Emitter::emit_block_start(std::size_t index) {
    const Step& step = trace_->steps[index];
    forwarded_ = discard_register;
    if (step.jumps_to_it != 0) {
        if (index == 0) {
            a_.align(asmjit::AlignMode::kCode, code_alignment);
        }
        a_.bind(labels_[index]);
    }
    if (step.jumps_to_it != 0 || index == 0) {
        forget_values();
    }
    // An observer judges each block by the bytes that it takes from a line.
    if (step.jumps_to_it != 0 || index == 0 || variant_.is_observed) {
        fetched_.reset();
    }
    const Label paid = a_.newLabel();
    a_.sub(budget, step.remaining);
    a_.jl(slow_path(step, Request::refill, paid));
    a_.bind(paid);
    if (variant_.is_observed) {
        RegisterSet used = 0;
        for (const Step& member : std::span(&step, step.remaining)) {
            used |= member.operation.reads() | member.operation.writes();
        }
        a_.mov(rax, used);
        a_.test(at(&context_.watched_registers), rax);
        a_.jnz(slow_path(step, Request::interpret_block, paid));
    }
}

/// Fetching the line that was fetched last changes nothing, so one check serves a whole line.
void Translator::Emitter::emit_fetch_check(const Step& step, std::uint64_t address,
                                           Request request) {
    const VirtualLine line = line_of(VirtualAddress(address));
    if (std::exchange(fetched_, line) == line) {
        return;
    }
    const Label granted = a_.newLabel();
    a_.cmp(at(context_.memory->arena().grants(Access::fetch) + line.value, 1), base.r8());
    a_.jb(slow_path(step, request, granted));
    a_.bind(granted);
}

void Translator::Emitter::forget_values() {
    constants_.fill(std::nullopt);
    boxed_ = 0;
    // Each write keeps its copy fresh, so only a call or another trace can spoil one.
    fresh_ = trace_->is_loop_without_calls ? copied_ : 0;
}

void Translator::Emitter::count(const Operation& operation) {
    if (variant_.counts_classes) {
        a_.inc(at(&context_.mix[class_of(operation)]));
    }
}

asmjit::Label Translator::Emitter::slow_path(const Step& step, Request request,
                                             const Label& resume) {
    slow_paths_.push_back({a_.newLabel(), resume, static_cast<std::uint32_t>(sites_.size())});
    const std::uint64_t block_end = std::span(&step, step.remaining).back().next_pc();
    sites_.push_back({step.pc, step.operation, static_cast<std::uint8_t>(step.remaining),
                      static_cast<std::uint8_t>(block_end - step.pc), request});
    return slow_paths_.back().start;
}

asmjit::Label Translator::Emitter::interpret() {
    if (!interpret_.isValid()) {
        step_end_ = a_.newLabel();
        interpret_ = slow_path(*step_, Request::execute, step_end_);
    }
    return interpret_;
}

void Translator::Emitter::emit_cold_code() {
    for (const SideExit& exit : side_exits_) {
        a_.bind(exit.start);
        emit_leave(exit.pc);
    }
    for (const PendingLink& link : links_) {
        a_.bind(link.unlinked);
        a_.mov(rdx, link.pc);
        a_.jmp(asmjit::imm(leave_to_rdx_));
    }
    asmjit::Operand service = asmjit::imm(usual_service_);
    if (map_ != usual_registers() || copied_ != 0) {
        const Label own_service = a_.newLabel();
        a_.bind(own_service);
        emit_service_call();
        service = own_service;
    }
    for (const SlowPath& path : slow_paths_) {
        a_.bind(path.start);
        a_.mov(x86::eax, path.site);
        a_.emit(Inst::kIdCall, service);
        a_.jmp(path.resume);
    }
}

void Link::point_to(const void* code) const {
    const auto distance = static_cast<std::int32_t>(static_cast<const std::byte*>(code) - end);
    std::memcpy(end - sizeof distance, &distance, sizeof distance);
}

Translator::Translator(Context& context, Runtime& runtime)
    : emitter_(std::make_unique<Emitter>(context, runtime)) {}

Translator::~Translator() = default;

bool Translator::supports_host() {
#ifdef __x86_64__
    return __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

Runtime::Entry Translator::entry() const {
    return emitter_->entry();
}

bool Translator::is_full() const {
    return emitter_->is_full();
}

void Translator::clear() {
    emitter_->clear();
}

Translation Translator::translate(const Trace& trace, const Variant& variant,
                                  const JumpTable& table) {
    return emitter_->translate(trace, variant, table);
}

} // namespace upset::sim::jit
