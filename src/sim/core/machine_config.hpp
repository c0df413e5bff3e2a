// A machine's model and figures, as users name them.
#pragma once

#include "sim/memory/config.hpp"

#include <string>
#include <vector>

namespace upset::sim {

using Figures = std::vector<std::pair<std::string, std::string>>;

struct MachineConfig {
    MemoryConfig memory;
    std::uint64_t misprediction_penalty = 3;

    /// `model` is `inorder` or `functional`. Throws InputError for anything impossible.
    static MachineConfig make(const std::string& model, const Figures& settings = {});

    [[nodiscard]] bool has_timing() const { return memory.has_caches; }
    [[nodiscard]] Figures figures() const;
};

/// `l1i`, `l1d`, `l2` or `mem`.
std::string_view name_of(Level level);

} // namespace upset::sim
