#include "backend/embedded/frame_scan.hpp"

#include "backend/embedded/peek.hpp"
#include "sim/isa/riscv_calls.hpp"

#include <unordered_set>

namespace upset::embedded {
namespace {

using program::Relative;
using sim::Opcode;
namespace riscv = sim::riscv;

constexpr std::size_t most_instructions = 20'000;

/// In terms of the registers and the memory where the scan began. Constants are relative to the
/// zero register.
struct Value {
    enum class Kind : std::uint8_t { unknown, sum, loaded };

    Kind kind = Kind::unknown;
    Relative sum; ///< for `loaded`, the address

    bool operator==(const Value&) const = default;
    [[nodiscard]] bool is_constant() const {
        return kind == Kind::sum && sum.base == sim::zero_register;
    }
    [[nodiscard]] Value plus(std::int64_t offset) const {
        const std::uint64_t wrapped = static_cast<std::uint64_t>(sum.offset) + offset;
        return kind == Kind::sum ? Value{kind, {sum.base, static_cast<std::int64_t>(wrapped)}}
                                 : Value{};
    }
};

Value initial(unsigned index) {
    return {Value::Kind::sum, {index, 0}};
}

class Path {
public:
    std::uint64_t pc;

    Path(std::uint64_t start, riscv::Variant isa) : pc(start), word_(riscv::word_size(isa)) {
        for (unsigned index = 0; index < sim::register_count; ++index) {
            registers_[index] = initial(index);
        }
    }

    [[nodiscard]] const Value& operator[](sim::Register index) const { return registers_[index]; }

    void forget_at_call() {
        for (unsigned index = 1; index < sim::register_count; ++index) {
            if (!riscv::is_preserved(index)) {
                registers_[index] = {};
            }
        }
    }

    /// All but its effect on the pc, which already stands after it.
    void execute(const sim::Operation& operation) {
        const Value& a = registers_[operation.a];
        const Value& b = registers_[operation.b];
        const Value address = a.plus(operation.immediate);
        const bool moves_word = operation.width >= word_ && address.kind == Value::Kind::sum;
        Value result;
        if (operation.code == Opcode::add && b.is_constant() &&
            (operation.width == word_ || a.is_constant())) {
            result = address.plus(b.sum.offset);
        } else if (operation.code == Opcode::subtract && b.is_constant() &&
                   b.sum.offset != INT64_MIN) {
            result = a.plus(-b.sum.offset);
        } else if (operation.code == Opcode::store && moves_word) {
            stores_.emplace_back(address.sum, b);
        } else if ((operation.code == Opcode::load || operation.code == Opcode::load_float) &&
                   moves_word) {
            result = {Value::Kind::loaded, address.sum};
            for (const auto& [place, value] : stores_) {
                result = place == address.sum ? value : result;
            }
        } else if (operation.code == Opcode::jump) {
            result = initial(sim::zero_register).plus(static_cast<std::int64_t>(pc));
        }
        registers_[operation.destination] = result;
    }

    /// If the function may return here. A path that has run on past a call that never returns has
    /// lost its return address, and so gives nothing.
    [[nodiscard]] std::optional<program::Unwinding> unwinding() const {
        const Value& stack = registers_[riscv::stack_pointer];
        const Value& link = registers_[riscv::return_address];
        if (stack.kind != Value::Kind::sum || stack.is_constant() ||
            (link.kind != Value::Kind::loaded && link != initial(riscv::return_address))) {
            return std::nullopt;
        }
        program::Unwinding found{stack.sum, {}};
        for (unsigned index = 1; index < sim::register_count; ++index) {
            const Value& value = registers_[index];
            if ((riscv::is_preserved(index) || index == riscv::return_address) &&
                index != riscv::stack_pointer && value != initial(index)) {
                found.saved.push_back({index, value.kind == Value::Kind::loaded
                                                  ? std::optional(value.sum)
                                                  : std::nullopt});
            }
        }
        return found;
    }

private:
    unsigned word_;
    std::array<Value, sim::register_count + 1> registers_;
    std::vector<std::pair<Relative, Value>> stores_;
};

bool returns_from_trap(const sim::Operation& operation) {
    constexpr std::int32_t mret = 0x3020'0073;
    return operation.code == Opcode::privileged && operation.immediate == mret;
}

} // namespace

std::optional<program::Unwinding> scan_unwinding(const sim::MemorySystem& memory,
                                                 sim::riscv::Variant isa, std::uint64_t pc,
                                                 bool is_after_call) {
    std::vector<Path> paths{Path(pc, isa)};
    if (is_after_call) {
        paths.back().forget_at_call();
    }
    std::unordered_set<std::uint64_t> seen;
    while (!paths.empty() && seen.size() < most_instructions) {
        Path& path = paths.back();
        const sim::Operation operation = peek_operation(memory, path.pc, isa);
        if (!seen.insert(path.pc).second || operation.code == Opcode::illegal ||
            operation.code == Opcode::breakpoint || returns_from_trap(operation)) {
            paths.pop_back();
            continue;
        }
        const std::uint64_t target = path.pc + operation.immediate;
        const bool jumps =
            operation.code == Opcode::jump || operation.code == Opcode::jump_register;
        const bool links = operation.destination != sim::discard_register;
        path.pc += operation.length;
        path.execute(operation);
        if (group_of(operation.code) == sim::Group::branch) {
            Path taken = path;
            taken.pc = target;
            paths.push_back(std::move(taken));
        } else if (jumps && operation.destination == riscv::return_address) {
            path.forget_at_call();
        } else if (operation.code == Opcode::jump) {
            path.pc = target;
        } else if (jumps && operation.hint() == sim::JumpHint::return_from_call &&
                   operation.a != riscv::return_address) {
            // The shared prologues of -msave-restore return through t0.
            if (path[operation.a].is_constant()) {
                path.pc = path[operation.a].sum.offset;
            } else {
                paths.pop_back();
            }
        } else if (jumps && (links || operation.a == riscv::return_address)) {
            // A return, or the procedure linkage table's jump.
            if (auto unwinding = path.unwinding()) {
                return unwinding;
            }
            paths.pop_back();
        }
        // What follows any other indirect jump has the same frame as its target: it is a case of
        // the same switch, or after a tail call another function.
    }
    return std::nullopt;
}

std::uint64_t scan_frame_size(const sim::MemorySystem& memory, sim::riscv::Variant isa,
                              std::uint64_t start, std::uint64_t size) {
    std::int64_t lowest = 0;
    for (Path path(start, isa); path.pc - start < std::min(size, 4 * most_instructions);) {
        const sim::Operation operation = peek_operation(memory, path.pc, isa);
        path.pc += operation.length;
        path.execute(operation);
        const Value& stack = path[riscv::stack_pointer];
        if (stack.kind != Value::Kind::sum || stack.sum.base != riscv::stack_pointer) {
            break;
        }
        lowest = std::min(lowest, stack.sum.offset);
    }
    return -static_cast<std::uint64_t>(lowest);
}

} // namespace upset::embedded
