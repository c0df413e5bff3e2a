// Loads and stores.
#include "sim/exec/jit/emitter.hpp"

#include <bit>

namespace upset::sim::jit {
namespace {

/// Those that a four-byte displacement from the base register is sure to reach.
constexpr std::uint64_t nearby_addresses = 1 << 30;

} // namespace

/// Goes to `refused` unless the line at an offset from `pointer` has a grant. With a `size`, the
/// address must also be inside the address space, and a multiple of the size.
void Translator::Emitter::check_grant(const x86::Gp& pointer, std::int32_t offset, Access access,
                                      std::optional<unsigned> size, const Label& refused) {
    const x86::Gp address = offset == 0 ? pointer : rax;
    if (offset != 0) {
        a_.lea(rax, x86::ptr(pointer, offset));
    }
    if (size) {
        a_.test(at(&runtime_.forbidden_address_bits[std::countr_zero(*size)]), address);
        a_.jnz(refused);
    }
    if (offset == 0) {
        a_.shrx(rax, pointer, base);
    } else {
        a_.shr(rax, line_bits);
    }
    a_.cmp(x86::byte_ptr(base, rax, 0, distance_to(context_.memory->arena().grants(access))),
           base.r8());
    a_.jb(refused);
}

/// The one seam between guest addresses and the host's. An access that is aligned, inside the
/// address space and granted goes to the arena; any other is interpreted. The result may use rdx.
x86::Mem Translator::Emitter::checked_address(const Operation& operation, Access access) {
    const Arena& arena = context_.memory->arena();
    const std::int32_t guest = distance_to(arena.host(VirtualAddress(0)));
    const bool is_checked_alone = !step_->covers && !step_->is_covered;
    const auto constant = constant_in(operation.a);
    const VirtualAddress fixed(constant ? address_from(operation, *constant) : nearby_addresses);
    if (is_checked_alone && fixed.value < nearby_addresses && fixed.value % operation.width == 0) {
        a_.cmp(at(arena.grants(access) + line_of(fixed).value, 1), base.r8());
        a_.jb(interpret());
        return at(arena.host(fixed), operation.width);
    }

    x86::Gp pointer = in_register(operation.a, rdx);
    std::int32_t offset = operation.immediate;
    if (operation.is_narrow) {
        a_.lea(x86::edx, x86::ptr(pointer, std::exchange(offset, 0)));
        pointer = rdx;
    }
    const std::int32_t added = operation.immediate - offset;
    if (is_checked_alone) {
        check_grant(pointer, offset, access, operation.width, interpret());
    } else if (const auto span = step_->covers) {
        // The second line is at most the next, which the tables have room for.
        const Label checked = a_.newLabel();
        const Label refused = slow_path(*step_, CallSite::Request::interpret_block, checked);
        check_grant(pointer, span->from - added, access, 1, refused);
        check_grant(pointer, span->to - 1 - added, access, std::nullopt, refused);
        a_.bind(checked);
    }
    return x86::ptr(base, pointer, 0, guest + offset, operation.width);
}

/// What the C library's locks use.
void Translator::Emitter::emit_atomic(const Operation& operation) {
    const Opcode code = operation.code;
    const x86::Mem reservation = at(&context_.cpu.reservation);
    const x86::Gp value = sized(rax, operation.width);
    if (code == Opcode::load_reserved) {
        a_.mov(value, checked_address(operation, Access::load));
        a_.mov(reservation, in_register(operation.a, rdx));
        commit_word(operation.destination, rax, operation.width);
    } else if (code == Opcode::store_conditional) {
        a_.cmp(reservation, in_register(operation.a, rdx));
        a_.jne(interpret());
        emit_store(operation);
        a_.mov(reservation, static_cast<std::int64_t>(CpuState::no_reservation));
        commit_constant(operation.destination, 0);
    } else if (code == Opcode::atomic_swap) {
        checked_address(operation, Access::load);
        const x86::Mem place = checked_address(operation, Access::store);
        a_.vmovq(x86::xmm0, in_register(operation.b, rax));
        a_.mov(value, place);
        a_.emit(operation.width == 4 ? Inst::kIdVmovd : Inst::kIdVmovq, place, x86::xmm0);
        commit_word(operation.destination, rax, operation.width);
    } else {
        a_.jmp(interpret());
    }
}

void Translator::Emitter::emit_load(const Operation& operation) {
    const x86::Mem source = checked_address(operation, Access::load);
    if (const x86::Xmm& copy = copies_[operation.destination]; copy.isValid()) {
        if (operation.width == 4) {
            a_.vpcmpeqd(copy, copy, copy);
            a_.vpinsrd(copy, copy, source, 0);
        } else {
            a_.vmovq(copy, source);
        }
        commit_float_bits(operation.destination, copy);
        return;
    }
    const x86::Gp result = result_register(operation.destination);
    if (operation.width == 8 || (operation.width == 4 && operation.code != Opcode::load)) {
        a_.mov(sized(result, operation.width), source);
    } else if (operation.code != Opcode::load) {
        a_.movzx(result.r32(), source);
    } else {
        a_.emit(operation.width == 4 ? Inst::kIdMovsxd : x86::Inst::kIdMovsx, result, source);
    }
    if (operation.code == Opcode::load_float) {
        commit_boxed(operation.destination, operation.width);
    } else {
        commit(operation.destination, result);
    }
}

void Translator::Emitter::emit_store(const Operation& operation) {
    const x86::Mem target = checked_address(operation, Access::store);
    if (operation.b == zero_register) {
        a_.mov(target, 0);
    } else if (is_held(operation.b)) {
        a_.mov(target, sized(held_[operation.b], operation.width));
    } else if (has_fresh_copy(operation.b)) {
        a_.emit(operation.width == 4 ? Inst::kIdVmovd : Inst::kIdVmovq, target,
                copies_[operation.b]);
    } else {
        const unsigned size = std::max<unsigned>(operation.width, 4);
        a_.mov(sized(rax, size), home(operation.b, size));
        a_.mov(target, sized(rax, operation.width));
    }
}

} // namespace upset::sim::jit
