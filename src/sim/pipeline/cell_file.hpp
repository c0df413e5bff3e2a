// The values in the pipeline's cells, and what faults have done to them.
#pragma once

#include "common/forcing.hpp"
#include "sim/pipeline/config.hpp"

#include <bit>
#include <map>
#include <vector>

namespace upset::sim {

/// Hears what happens to the watched cells of a fault-free pipeline.
class CellObserver {
public:
    virtual ~CellObserver() = default;
    virtual void read(PipelineCell cell, std::uint64_t bits) = 0;
    /// The value is overwritten, or its register or entry is given up.
    virtual void replaced(PipelineCell cell) = 0;
};

class CellFile {
public:
    static constexpr std::uint64_t all_bits = ~std::uint64_t{0};

    explicit CellFile(std::size_t cells) : values_(cells), marks_(cells) {}

    /// Sets `has_misread` if a fault has changed any of `bits`.
    std::uint64_t read(PipelineCell cell, bool& has_misread, std::uint64_t bits = all_bits) {
        if (is_marked(cell)) [[unlikely]] {
            has_misread = read_marked(cell, bits) || has_misread;
        }
        return values_[index_of(cell)];
    }
    void write(PipelineCell cell, std::uint64_t value) {
        values_[index_of(cell)] = value;
        if (is_marked(cell)) [[unlikely]] {
            replace_marked(cell, true);
        }
    }
    void release(PipelineCell cell) {
        if (is_marked(cell)) [[unlikely]] {
            replace_marked(cell, false);
        }
    }
    /// Is no read.
    [[nodiscard]] std::uint64_t peek(PipelineCell cell) const { return values_[index_of(cell)]; }

    /// Changes a cell once, or whatever is written to it from now on.
    void strike(PipelineCell cell, Forcing forcing);
    void hold(PipelineCell cell, Forcing forcing);
    /// The bits that differ from what was last written.
    [[nodiscard]] std::uint64_t error(PipelineCell cell) const;
    [[nodiscard]] bool has_faults() const { return !faults_.empty(); }
    [[nodiscard]] bool has_held_cells() const;

    /// Stops all watching.
    void set_observer(CellObserver* observer);
    void watch(PipelineCell cell, bool on);
    void watch_all();

private:
    struct Marks {
        bool is_watched = false;
        bool has_fault = false;
    };
    struct Fault {
        Forcing held;
        std::uint64_t error = 0;
    };

    [[nodiscard]] bool is_marked(PipelineCell cell) const {
        return std::bit_cast<std::uint16_t>(marks_[index_of(cell)]) != 0;
    }
    bool read_marked(PipelineCell cell, std::uint64_t bits);
    void replace_marked(PipelineCell cell, bool is_written);
    void update(PipelineCell cell, Fault fault);
    [[nodiscard]] Fault fault_in(PipelineCell cell) const;

    std::vector<std::uint64_t> values_;
    std::vector<Marks> marks_;
    std::map<PipelineCell, Fault> faults_;
    CellObserver* observer_ = nullptr;
};

} // namespace upset::sim
