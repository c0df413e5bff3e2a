// All that the out-of-order core holds, as a value.
#pragma once

#include "sim/pipeline/access_queue.hpp"
#include "sim/pipeline/cell_file.hpp"
#include "sim/pipeline/functional_units.hpp"
#include "sim/pipeline/miss_timing.hpp"
#include "sim/pipeline/rename_map.hpp"
#include "sim/pipeline/slot_sets.hpp"
#include "sim/pipeline/store_sets.hpp"
#include "sim/pipeline/wait_lists.hpp"
#include "sim/prediction/speculative_predictor.hpp"

namespace upset::sim {

struct PipelineState {
    struct Fetch {
        std::uint64_t pc = 0;
        std::uint64_t resumes_at = 0;
        VirtualLine line{~std::uint64_t{0}}; ///< the one that the L1I has given last
        /// Of an instruction that goes on in `line`.
        std::optional<std::uint16_t> first_half;
    };
    struct Squash {
        std::uint64_t cycle = no_cycle; ///< at whose end it happens
        Sequence first = 0;             ///< that it removes
        bool is_misprediction = false;  ///< or else a load ran too early
    };

    PipelineState(const PipelineConfig& config, const MemoryConfig& memory,
                  const PredictorConfig& prediction);

    std::uint64_t now = 0;
    std::uint32_t commits_in_cycle = 0;

    /// One ring holds the reorder buffer, up to `renamed`, and the front end's queues after it.
    std::vector<MicroOp> ring;
    std::vector<SpeculativePredictor::Guess> guesses; ///< by slot, for branches and jumps
    Sequence oldest = 1;
    Sequence dispatched = 1;
    Sequence renamed = 1;
    Sequence fetched = 1;

    /// Those that were issued in the last cycle and take only one, oldest first. They bypass the
    /// wheel, and have 0 for their cycle.
    std::array<Sequence, widest_pipeline> quick{};
    std::uint32_t quick_count = 0;
    std::uint64_t busy_spokes = 0; ///< a bit for each of the wheel's sets that may have members
    bool has_blocked_loads = false;

    Fetch fetch;
    Squash squash;
    std::uint64_t stalled_until = 0; ///< by a squash or an atomic access: commit and dispatch
    std::uint64_t stores_done_at = 0;
    Sequence last_barrier = 0;
    Sequence last_serializing = 0;
    std::uint32_t issue_queue_size = 0;
    /// Instructions before this one may have used values that a fault has changed since, or bytes
    /// that memory would not give again.
    Sequence suspect_until = 0;
    std::uint64_t mispredictions = 0;

    CellFile cells;
    RenameMap map;
    WaitLists wait_lists;
    SlotSets sets;
    FunctionalUnits units;
    AccessQueue loads;
    AccessQueue stores;
    StoreSets store_sets;
    MissTiming misses;
    SpeculativePredictor predictor;
};

} // namespace upset::sim
