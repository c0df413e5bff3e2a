#include "backend/embedded/attribution.hpp"

#include "backend/embedded/frame_scan.hpp"
#include "backend/embedded/libraries.hpp"
#include "backend/embedded/peek.hpp"
#include "sim/isa/riscv_calls.hpp"

namespace upset::embedded {
namespace {

using campaign::Holder;
using campaign::Holding;
using program::Relative;
namespace riscv = sim::riscv;

/// Beyond these, a byte is just on the stack. It keeps deep recursion from slowing a campaign.
constexpr unsigned most_frames = 512;

} // namespace

/// What holds at one instruction, whoever called its function.
struct Attribution::Frame {
    struct Local {
        const Holder* holder;
        std::uint64_t offset;
        std::uint64_t size;
        bool is_in_register;
        Relative place;
    };

    std::optional<program::Unwinding> unwinding;
    std::vector<Local> locals;
    std::string function;
    const Holder* rest = nullptr;
};

/// Goes from the running function outwards. The caller holds the lock.
class Attribution::Walk {
public:
    Walk(const Attribution& attribution, sim::Machine& machine)
        : attribution_(attribution), machine_(machine),
          frame_(&attribution.frame_at(machine.cpu().pc & ~std::uint64_t{1}, false, machine)) {
        for (sim::Register index = 0; index < sim::first_float_register; ++index) {
            registers_[index] = register_value(machine.cpu(), index, attribution.isa_);
        }
        find_frame_address();
    }

    [[nodiscard]] const Frame& frame() const { return *frame_; }
    [[nodiscard]] std::optional<std::uint64_t> frame_address() const { return frame_address_; }

    [[nodiscard]] std::optional<std::uint64_t> address_of(Relative place) const {
        if (place.base == Relative::frame_address) {
            return frame_address_ ? std::optional(*frame_address_ + place.offset) : std::nullopt;
        }
        return knows(place.base) ? std::optional(registers_.at(place.base) + place.offset)
                                 : std::nullopt;
    }

    /// Returns whether the caller could be found.
    bool leave() {
        if (!frame_address_ || ++depth_ == most_frames) {
            return false;
        }
        std::array<std::optional<std::uint64_t>, sim::register_count> slots;
        const auto& saved = frame_->unwinding.value().saved;
        for (const auto& [index, slot] : saved) {
            slots.at(index) = slot ? address_of(*slot) : std::nullopt;
        }
        for (const auto& [index, slot] : saved) {
            const auto& address = slots.at(index);
            const auto value = address ? peek_word(machine_.memory(), *address,
                                                   riscv::word_size(attribution_.isa_))
                                       : std::nullopt;
            registers_.at(index) = value.value_or(0);
            known_ = value ? known_ | bit(index) : known_ & ~bit(index);
        }
        const std::uint64_t pc = registers_[riscv::return_address];
        if (!knows(riscv::return_address) || pc % 2 != 0 ||
            !machine_.memory().permissions(VirtualAddress(pc))) {
            return false;
        }
        registers_[riscv::stack_pointer] = *frame_address_;
        known_ = (known_ & riscv::preserved_registers) | bit(riscv::stack_pointer);
        frame_ = &attribution_.frame_at(pc, true, machine_);
        find_frame_address();
        return true;
    }

    /// The variable in a byte of the register, here or in the callers that still have it there.
    Holding variable_in(unsigned index, std::uint64_t byte) {
        while (depth_ == 0 || riscv::is_preserved(index)) {
            for (const Frame::Local& local : frame_->locals) {
                if (local.is_in_register && local.place.base == index) {
                    return {local.holder, local.offset + std::min(byte, local.size - 1)};
                }
            }
            if (!riscv::is_preserved(index) || has_saved(index) || !leave()) {
                break;
            }
        }
        return {};
    }

private:
    static sim::RegisterSet bit(unsigned index) { return sim::RegisterSet{1} << index; }
    [[nodiscard]] bool knows(unsigned index) const {
        return index < sim::register_count && (known_ & bit(index)) != 0;
    }
    [[nodiscard]] bool has_saved(unsigned index) const {
        return frame_->unwinding && std::ranges::count(frame_->unwinding->saved, index,
                                                       &program::Unwinding::Saved::index) != 0;
    }
    void find_frame_address() {
        frame_address_.reset();
        if (frame_->unwinding) {
            const auto address = address_of(frame_->unwinding->frame_address);
            if (address >= registers_[riscv::stack_pointer] && address <= sim::os::stack_top) {
                frame_address_ = address;
            }
        }
    }

    const Attribution& attribution_;
    sim::Machine& machine_;
    std::array<std::uint64_t, sim::register_count + 1> registers_{};
    sim::RegisterSet known_ = ~sim::RegisterSet{0};
    const Frame* frame_;
    std::optional<std::uint64_t> frame_address_;
    unsigned depth_ = 0;
};

Attribution::Attribution(const Subject& subject, sim::Machine& ended)
    : isa_(subject.config().isa), is_on_board_(subject.board() != nullptr),
      unnamed_(catalog_.keep(is_on_board_ ? Holder{Holder::Kind::data, "unnamed memory", "", 0}
                                          : Holder{Holder::Kind::heap, "heap", "", 0})),
      stack_(catalog_.keep({Holder::Kind::stack, "stack", "", 0})),
      unused_stack_(catalog_.keep({Holder::Kind::stack, "unused stack", "", 0})) {
    catalog_.add(subject.program(), sim::load_bias(subject.program()));
    for (const Library& library : loaded_libraries(subject, ended.memory())) {
        catalog_.add(program::Program::read(library.path, program::Role::library), library.bias);
    }
}

Attribution::~Attribution() = default;

const Attribution::Frame& Attribution::frame_at(std::uint64_t pc, bool is_after_call,
                                                sim::Machine& machine) const {
    // A call may be its function's last instruction, so the caller is looked up within it.
    const std::uint64_t within = is_after_call ? pc - 1 : pc;
    std::unique_ptr<Frame>& frame = frames_[within];
    if (frame) {
        return *frame;
    }
    frame = std::make_unique<Frame>();
    frame->unwinding = catalog_.unwinding_at(within, sim::register_count);
    if (!frame->unwinding) {
        frame->unwinding = scan_unwinding(machine.memory(), isa_, pc, is_after_call);
    }
    for (const program::LocalPiece& piece : catalog_.locals_at(within)) {
        frame->locals.push_back(
            {catalog_.keep({Holder::Kind::local, piece.name, piece.function, piece.variable_size}),
             piece.offset, piece.size, piece.is_in_register, piece.place});
    }
    const campaign::Place* place = catalog_.place_of(within);
    if (place == nullptr) {
        return *frame;
    }
    frame->function = place->outer_function;
    const auto [code, offset] = catalog_.holder_at(within);
    const auto [size, is_new] = frame_sizes_.try_emplace(code);
    if (is_new && code->kind == Holder::Kind::code && !frame->function.starts_with('[')) {
        size->second = scan_frame_size(machine.memory(), isa_, within - offset, code->size);
    }
    frame->rest = catalog_.keep({Holder::Kind::frame, "frame", frame->function, size->second});
    return *frame;
}

Holding Attribution::holder_of(sim::Register index, std::uint64_t mask,
                               sim::Machine& machine) const {
    const std::scoped_lock lock(mutex_);
    return Walk(*this, machine).variable_in(index, std::countr_zero(mask) / 8);
}

Holding Attribution::holder_of(VirtualAddress address, sim::Machine& machine) const {
    if (!machine.memory().permissions(address)) {
        return {};
    }
    // On a board a stack can be anywhere, even in an array, and only its frames give it away.
    const std::uint64_t stack_pointer = register_value(machine.cpu(), riscv::stack_pointer, isa_);
    const bool is_stack =
        !is_on_board_ && sim::os::stack_top - 1 - address.value < sim::os::stack_size;
    if ((is_stack || is_on_board_) && address.value - stack_pointer < sim::os::stack_size) {
        if (const Holding framed = holder_in_stack(address.value, machine);
            framed.holder != nullptr) {
            return framed;
        }
    }
    if (is_stack) {
        return {address.value < stack_pointer ? unused_stack_ : stack_, address.value};
    }
    if (const Holding fixed = catalog_.holder_at(address.value); fixed.holder != nullptr) {
        return fixed;
    }
    return {unnamed_, address.value};
}

Holding Attribution::holder_of(sim::Cell cell, sim::Machine& machine) const {
    sim::PhysicalLine line(cell.place.index);
    if (cell.place.level != sim::Level::memory) {
        const sim::TagArray& tags = machine.memory().hierarchy().tags(cell.place.level);
        const auto slot = static_cast<sim::Slot>(cell.place.index);
        if (!tags.is_valid(tags.entry(slot))) {
            return {};
        }
        line = tags.line_in(slot / tags.shape().ways, tags.entry(slot));
    }
    const std::optional<sim::VirtualLine> owner = machine.memory().space().owner(line);
    return owner ? holder_of(sim::start_of(*owner) + (cell.byte % sim::line_size), machine)
                 : Holding{};
}

Holding Attribution::holder_in_stack(std::uint64_t address, sim::Machine& machine) const {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t word = riscv::word_size(isa_);
    Walk walk(*this, machine);
    const auto offset_from = [&](Relative place) {
        const std::optional<std::uint64_t> start = walk.address_of(place);
        return start ? address - *start : ~std::uint64_t{0};
    };
    for (;;) {
        for (const Frame::Local& local : walk.frame().locals) {
            if (!local.is_in_register && offset_from(local.place) < local.size) {
                return {local.holder, local.offset + offset_from(local.place)};
            }
        }
        if (walk.frame_address() > address) {
            break;
        }
        if (!walk.leave()) {
            return {};
        }
    }
    const Frame& frame = walk.frame();
    if (frame.rest == nullptr) {
        return {};
    }
    for (const auto& [index, slot] : frame.unwinding.value().saved) {
        const std::uint64_t byte = slot ? offset_from(*slot) : word;
        if (byte >= word) {
            continue;
        }
        if (const Holding variable = walk.leave() ? walk.variable_in(index, byte) : Holding{};
            variable.holder != nullptr) {
            return variable;
        }
        const std::string name = index == riscv::return_address
                                     ? "return address"
                                     : "saved " + std::string(riscv::register_name(index));
        return {catalog_.keep({Holder::Kind::frame, name, frame.function, word}), byte};
    }
    const std::uint64_t depth = walk.frame_address().value() - address;
    return {frame.rest, frame.rest->size - std::min(frame.rest->size, depth)};
}

} // namespace upset::embedded
