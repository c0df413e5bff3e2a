// Counts the functional units that can start an operation in a cycle.
#pragma once

#include "sim/pipeline/micro_op.hpp"

#include <algorithm>
#include <vector>

namespace upset::sim {

class FunctionalUnits {
public:
    explicit FunctionalUnits(const PipelineConfig& config) {
        std::ranges::copy(config.units, unblocked_.begin());
    }

    void start_cycle(std::uint64_t now) {
        if (!blocked_.empty()) {
            std::erase_if(blocked_, [&](const Blocked& blocked) {
                unblocked_[blocked.kind] += blocked.until <= now ? 1 : 0;
                return blocked.until <= now;
            });
        }
        free_ = unblocked_;
    }

    [[nodiscard]] bool take(Demand demand, std::uint64_t now) {
        const auto kind = static_cast<std::size_t>(demand.unit);
        if (free_[kind] == 0) {
            return false;
        }
        --free_[kind];
        if (demand.blocks_unit) {
            --unblocked_[kind];
            blocked_.push_back({kind, now + demand.latency});
        }
        return true;
    }

private:
    struct Blocked {
        std::size_t kind;
        std::uint64_t until;
    };

    std::array<std::uint32_t, unit_kinds> unblocked_{};
    std::array<std::uint32_t, unit_kinds> free_{};
    std::vector<Blocked> blocked_;
};

} // namespace upset::sim
