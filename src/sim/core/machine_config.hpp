// A machine's model and figures, as users name them.
#pragma once

#include "sim/isa/riscv.hpp"
#include "sim/pipeline/config.hpp"
#include "sim/prediction/config.hpp"

#include <string>
#include <vector>

namespace upset::sim {

namespace board {
struct Setup;
}

using Figures = std::vector<std::pair<std::string, std::string>>;

enum class Model : std::uint8_t { functional, in_order, out_of_order };

struct MachineConfig {
    Model model = Model::in_order;
    riscv::Variant isa;
    MemoryConfig memory;
    PredictorConfig prediction;
    std::uint64_t misprediction_penalty = 3; ///< in order
    PipelineConfig pipeline;

    /// `model` is `functional`, `inorder` or `o3`. Throws InputError for anything impossible.
    static MachineConfig make(const std::string& model, const Figures& settings = {});

    /// A board decides the processor's width, and how far physical addresses go.
    void put_on(const board::Setup& setup);

    [[nodiscard]] bool has_timing() const { return memory.has_caches; }
    [[nodiscard]] bool has_pipeline() const { return model == Model::out_of_order; }
    [[nodiscard]] Figures figures() const;
};

/// `l1i`, `l1d`, `l2` or `mem`.
std::string_view name_of(Level level);

} // namespace upset::sim
