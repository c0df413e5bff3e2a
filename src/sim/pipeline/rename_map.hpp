// Maps the architectural registers onto physical ones, as of rename and as of commit.
#pragma once

#include "sim/isa/cpu_state.hpp"
#include "sim/pipeline/config.hpp"

#include <bit>
#include <vector>

namespace upset::sim {

/// First in, first out, so that all registers take their turn.
class FreeList {
public:
    explicit FreeList(std::size_t capacity)
        : ring_(std::bit_ceil(capacity)), mask_(ring_.size() - 1) {}

    [[nodiscard]] bool empty() const { return first_ == end_; }
    PipelineCell take() { return ring_[first_++ & mask_]; }
    void add(PipelineCell cell) { ring_[end_++ & mask_] = cell; }

private:
    std::vector<PipelineCell> ring_;
    std::uint32_t mask_;
    std::uint32_t first_ = 0;
    std::uint32_t end_ = 0;
};

struct RenameMap {
    std::array<PipelineCell, register_count + 1> latest{};
    std::array<PipelineCell, register_count + 1> committed{};
    std::array<FreeList, 2> free;

    explicit RenameMap(const PipelineConfig& config)
        : free{FreeList(config.integer_registers), FreeList(config.float_registers)} {
        const CellNumbers cells(config);
        for (PipelineCell cell = cells.first_integer; cell < cells.first_store; cell = cell + 1) {
            free[cell < cells.first_float ? 0 : 1].add(cell);
        }
        for (Register index = 1; index < register_count; ++index) {
            latest[index] = free_list(index).take();
        }
        latest[discard_register] = PipelineCell::discard;
        committed = latest;
    }

    FreeList& free_list(Register index) { return free[index / first_float_register]; }
};

} // namespace upset::sim
