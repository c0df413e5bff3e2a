// What a program runs on: Linux, or a board. Firmware keeps its console and the host's files in a
// process too, one that has no program.
#pragma once

#include "sim/platform/board/board.hpp"
#include "sim/platform/process.hpp"

namespace upset::sim {

class Platform : public Process {
public:
    Platform(const program::Program& program, const Launch& launch, std::shared_ptr<HostFiles> host,
             CpuState& cpu, BusMemory& memory);

    Handling handle(const Trap& trap, const TrappedOperation& trapped, CpuState& cpu,
                    BusMemory& memory);

    /// The guest time at which `take_event` must come before the next instruction.
    [[nodiscard]] std::uint64_t next_event() const {
        return board_ ? board_->next_event() : board::never;
    }
    Handling take_event(CpuState& cpu, BusMemory& memory);
    Handling take_refused_exception(CpuState& cpu, BusMemory& memory);
    /// To be called before the instruction at `end_address`.
    void visit_end(CpuState& cpu, BusMemory& memory);
    [[nodiscard]] std::optional<std::uint64_t> end_address() const {
        return board_ ? board_->setup().until.pc : std::nullopt;
    }

    /// Null under Linux.
    [[nodiscard]] const board::Board* board() const { return board_ ? &*board_ : nullptr; }
    [[nodiscard]] bool has_floats() const { return !board_ || board_->has_floats(); }
    void strike(board::Csr csr, Forcing forcing, CpuState& cpu, BusMemory& memory);
    void hold(board::Csr csr, Forcing forcing) { board_.value().hold(csr, forcing); }
    /// Makes whatever only a fault can cause on a board end the run; see Board::expect_like.
    void expect_like(const Platform& golden);

    [[nodiscard]] std::string missing_feature() const;

    bool operator==(const Platform& other) const {
        return board_ == other.board_ && Process::operator==(other);
    }
    [[nodiscard]] bool equal_but_for_output(const Platform& other) const {
        return board_ == other.board_ && Process::equal_but_for_output(other);
    }

private:
    board::Call call_with(CpuState& cpu, BusMemory& memory) {
        return {{state(), cpu, memory}, memory};
    }

    std::optional<board::Board> board_;
};

} // namespace upset::sim
