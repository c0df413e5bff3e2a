// The branch predictor's figures, by default gem5's. Sizes are powers of two.
#pragma once

#include <cstdint>

namespace upset::sim {

struct PredictorConfig {
    std::uint64_t local_entries = 2048;
    std::uint64_t global_entries = 8192;
    std::uint64_t targets = 4096;
    std::uint64_t returns = 16;
    /// 1 or 0. After a misprediction gem5 v24.0 takes every branch for 4 bytes long, and so learns
    /// that a compressed one which fell through was taken. The pipeline's predictor does the same.
    std::uint64_t mistakes_length = 1;
};

} // namespace upset::sim
