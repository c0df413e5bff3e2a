// The translator's inside, which the emit_*.cpp files share.
//
// r15 points into the Context, r14 holds the budget of instructions, and rax and rdx are scratch.
// The low byte of r15 is `line_bits`. It serves as a shift count, and as a number that every grant
// is above, both of which make for shorter code than a constant.
// xmm0 and xmm1 are scratch, and the others copy floating-point registers. The Context gets every
// write too, so leaving a trace needs no spill.
// An operation's fast case changes nothing until it cannot fail, and otherwise calls `serve`.
#pragma once

#include "sim/exec/jit/translator.hpp"
#include "sim/exec/softfloat/softfloat.hpp"
#include "sim/isa/values.hpp"

#include <asmjit/x86.h>

namespace upset::sim::jit {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

class Translator::Emitter {
public:
    Emitter(Context& context, Runtime& runtime);

    [[nodiscard]] Runtime::Entry entry() const { return entry_; }
    [[nodiscard]] bool is_full() const;
    void clear();
    Translation translate(const Trace& trace, const Variant& variant, const JumpTable& table);

private:
    using Label = asmjit::Label;

    struct SlowPath {
        Label start;
        Label resume;
        std::uint32_t site;
    };
    struct SideExit {
        Label start;
        std::uint64_t pc;
    };
    struct PendingLink {
        Label unlinked;
        std::size_t end;
        std::uint64_t pc;
    };

    static constexpr x86::Gp base = x86::r15;
    static constexpr x86::Gp budget = x86::r14;
    static constexpr x86::Gp rax = x86::rax;
    static constexpr x86::Gp rdx = x86::rdx;

    // translator.cpp: whole traces, and the ways in and out
    void begin();
    std::byte* finish();
    void emit_prelude();
    void emit_service_call();
    /// Returns how many steps it has dealt with.
    std::size_t emit_step(const Step& step, std::size_t index);
    void emit_block_start(std::size_t index);
    void emit_fetch_check(const Step& step, std::uint64_t address, CallSite::Request request);
    void emit_cold_code();
    void forget_values();
    void count(const Operation& operation);
    Label slow_path(const Step& step, CallSite::Request request, const Label& resume);
    /// Where to jump to have the current instruction interpreted.
    Label interpret();

    // emit_registers.cpp: where guest registers are
    void use_registers(const RegisterMap& map);
    void change_registers(const RegisterMap& from, const RegisterMap& to, RegisterSet written);
    void spill_registers();
    void reload_registers();
    [[nodiscard]] std::int32_t distance_to(const void* address) const;
    [[nodiscard]] x86::Mem at(const void* address, unsigned size = 8) const;
    [[nodiscard]] x86::Mem home(Register index, unsigned size = 8) const;
    [[nodiscard]] bool is_held(Register index) const { return held_[index].isValid(); }
    [[nodiscard]] bool is_forced(Register index) const;
    [[nodiscard]] asmjit::Operand operand(Register index, unsigned size = 8) const;
    static x86::Gp sized(const x86::Gp& host, unsigned size);
    x86::Gp in_register(Register index, const x86::Gp& scratch);
    /// Its host register, or rax if that still has its value, or its place in the Context.
    [[nodiscard]] asmjit::Operand nearest(Register index, unsigned size) const;
    void copy_to(const x86::Gp& host, Register index);
    /// A place for a result that reads nothing after its first write.
    [[nodiscard]] x86::Gp result_register(Register destination) const;
    void commit(Register destination, const x86::Gp& value);
    [[nodiscard]] std::optional<std::uint64_t> constant_in(Register index) const;
    void commit_word(Register destination, const x86::Gp& value, unsigned width);
    void commit_constant(Register destination, std::uint64_t value);
    void use_float_copies(std::span<const Register> copied);
    void reload_float_copies();
    [[nodiscard]] bool has_fresh_copy(Register index) const;
    /// These three move all 64 bits, with the box of a 4-byte value.
    x86::Xmm in_float_register(Register index, const x86::Xmm& scratch);
    asmjit::Operand float_operand(Register index, unsigned width);
    void commit_float_bits(Register destination, const x86::Xmm& value);

    // emit_integer.cpp
    void emit_integer(const Operation& operation);
    bool emit_shift_pair(const Operation& first, const Operation& second);
    bool emit_in_place(const Operation& operation, asmjit::InstId instruction);
    void emit_addition(const Operation& operation);
    void emit_binary(const Operation& operation, asmjit::InstId instruction);
    void emit_shift(const Operation& operation, asmjit::InstId by_constant,
                    asmjit::InstId by_register);
    void emit_comparison(Register a, Register b, std::int32_t immediate);
    void emit_division(const Operation& operation);

    // emit_memory.cpp
    x86::Mem checked_address(const Operation& operation, Access access);

    void check_grant(const x86::Gp& pointer, std::int32_t offset, Access access,
                     std::optional<unsigned> size, const Label& refused);
    void emit_atomic(const Operation& operation);
    void emit_load(const Operation& operation);
    void emit_store(const Operation& operation);

    // emit_float.cpp
    void emit_float(const Operation& operation);
    void check_boxes(const Operation& operation, unsigned width);
    void box_in_xmm0();
    void commit_boxed(Register destination, unsigned width);
    void emit_rounded(const Operation& operation);
    void emit_sign_injection(const Operation& operation);
    void emit_float_comparison(const Operation& operation);
    void emit_to_integer(const Operation& operation, softfloat::Rounding rounding);
    void emit_from_integer(const Operation& operation, bool is_nearest);
    void emit_float_control(const Operation& operation);

    // emit_control.cpp
    void emit_branch(const Step& step);
    void emit_selection(const Step& step);
    void emit_jump(const Step& step);
    void emit_indirect_jump(const Step& step);
    void emit_transfer(asmjit::InstId instruction, const Step& step);
    void emit_leave(std::uint64_t pc);
    void emit_link(asmjit::InstId instruction, std::uint64_t pc);
    void push_return(std::uint64_t pc);
    x86::Mem log_branch(const Step& step);

    Context& context_;
    Runtime& runtime_;
    const std::byte* base_address_;
    Reservation buffer_;
    std::size_t used_ = 0;
    std::size_t prelude_size_ = 0;
    std::vector<CallSite> sites_;
    Runtime::Entry entry_ = nullptr;
    const std::byte* leave_to_rdx_ = nullptr;
    const std::byte* leave_spilled_ = nullptr;
    const std::byte* usual_service_ = nullptr;

    asmjit::CodeHolder code_;
    x86::Assembler a_;

    // The trace being translated.
    const Trace* trace_ = nullptr;
    const Step* step_ = nullptr;
    Variant variant_;
    const JumpTable* table_ = nullptr;
    RegisterMap map_{};
    RegisterSet written_ = 0;
    std::array<x86::Gp, register_count + 1> held_{};
    std::array<x86::Xmm, register_count + 1> copies_{};
    RegisterSet copied_ = 0;
    RegisterSet fresh_ = 0; ///< whose copies hold their values
    std::array<std::optional<std::uint64_t>, register_count + 1> constants_{};
    RegisterSet boxed_ = 0; ///< known to hold a 4-byte value under its box
    /// The register whose value is still in rax, if no code has followed `forwarded_at_`.
    Register forwarded_ = discard_register;
    std::size_t forwarded_at_ = 0;
    std::vector<Label> labels_;
    Label interpret_;
    Label step_end_;
    std::optional<VirtualLine> fetched_;
    std::vector<SlowPath> slow_paths_;
    std::vector<SideExit> side_exits_;
    std::vector<PendingLink> links_;
};

} // namespace upset::sim::jit
