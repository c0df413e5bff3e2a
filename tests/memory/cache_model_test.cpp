// Random accesses and faults give the same values and misses in the model as in plain caches.
#include "memory/plain_caches.hpp"
#include "sim/memory/line_pieces.hpp"
#include "sim/memory/memory_system.hpp"

#include <gtest/gtest.h>
#include <random>

namespace upset::test {
namespace {

using sim::Access;
using sim::Level;

constexpr VirtualAddress base(0x10000);
constexpr std::uint64_t mapped_size = 2 * sim::page_size;

struct Mix {
    bool tags = false;
    bool held = false;
    bool has_caches = true;
};

class Comparison {
public:
    Comparison(unsigned seed, Mix mix)
        : random_(seed), mix_(mix), config_(draw_config()), model_(config_),
          plain_(config_, mapped_size), lines_(4 + below(mapped_size / sim::line_size - 4)) {
        EXPECT_TRUE(
            model_.map(base, mapped_size, sim::may_read | sim::may_write | sim::may_execute));
    }

    void run() {
        std::optional<std::pair<sim::MemorySystem::Image, PlainCaches>> saved;
        for (int step = 0; step < 1500 && !testing::Test::HasFailure(); ++step) {
            if (const auto choice = below(200); choice < 4) {
                inject();
            } else if (choice == 4) {
                saved.emplace(model_.snapshot(), plain_);
            } else if (choice == 5 && saved) {
                model_.restore(saved->first);
                plain_ = saved->second;
            } else {
                access();
            }
        }
        for (const Level level : sim::cache_levels) {
            EXPECT_EQ(model_.hierarchy().counters().misses[level], plain_.misses(level));
        }
        // With no further fault, values must stay right without the timing model.
        model_.stop_timing();
        for (int step = 0; step < 1500 && !testing::Test::HasFailure(); ++step) {
            access();
        }
    }

private:
    std::uint64_t below(std::uint64_t bound) { return random_() % bound; }

    sim::MemoryConfig draw_config() {
        sim::MemoryConfig config;
        config.has_caches = mix_.has_caches;
        config.size = 16 << 20;
        config.tlb_entries = 4;
        for (sim::CacheConfig& cache : config.caches) {
            cache.ways = 1 + below(4);
            cache.size = (cache.ways * sim::line_size) << below(4);
        }
        return config;
    }

    void inject() {
        const auto level = mix_.has_caches ? static_cast<Level>(below(4)) : Level::memory;
        const std::uint64_t places =
            level == Level::memory ? lines_ : config_.caches[level].size / sim::line_size;
        sim::Cell cell{{level, below(places)}, static_cast<std::uint8_t>(below(16))};
        std::uint64_t mask = 1 + below(255);
        if (mix_.tags && level != Level::memory && below(2) == 0) {
            cell.byte = sim::Cell::tag;
            mask = std::uint64_t{1}
                   << (below(2) == 0 ? below(6) : plain_.entry_bits(level) - 1 - below(2));
        }
        const Forcing forcing =
            std::array{Forcing::flip(mask), Forcing::clear(mask), Forcing::set(mask)}.at(below(3));
        if (mix_.held && below(3) == 0) {
            hold(cell, forcing);
            last_held_ = cell;
        } else if (last_held_ && below(3) == 0) {
            hold(*last_held_, {});
        }
        model_.strike(cell, forcing);
        plain_.strike(cell, forcing);
    }

    void hold(sim::Cell cell, Forcing forcing) {
        model_.hold(cell, forcing);
        plain_.hold(cell, forcing);
    }

    /// Mostly aligned, and at the start of a line, where the faults are.
    void access() {
        const unsigned size = 1U << below(4);
        const std::uint64_t offset =
            below(10) == 0 ? below(sim::line_size) : below(16) / size * size;
        line_ = below(3) == 0 ? line_ : below(lines_ - 1);
        const VirtualAddress physical((line_ * sim::line_size) + offset);
        const VirtualAddress address = base + physical.value;
        std::uint64_t value = random_();
        const auto bytes = std::as_writable_bytes(std::span(&value, 1)).first(size);
        const auto kind = below(10);
        if (kind < 4) {
            EXPECT_TRUE(kind == 0 ? model_.write(address, bytes)
                                  : model_.store(address, size, value));
            sim::for_each_piece(physical, bytes,
                                [&](sim::VirtualLine line, std::size_t at, auto piece) {
                                    kind == 0 ? plain_.poke(line.value, at, piece)
                                              : plain_.write(line.value, at, piece);
                                });
            return;
        }
        value = 0;
        const Level l1 = kind < 7 ? Level::l1i : Level::l1d;
        sim::for_each_piece(physical, bytes,
                            [&](sim::VirtualLine line, std::size_t at, auto piece) {
                                const sim::Line data = kind == 4 ? plain_.peek(line.value)
                                                                 : plain_.read(l1, line.value);
                                std::copy_n(&data[at], piece.size(), piece.begin());
                            });
        EXPECT_EQ(read_model(kind == 4, l1, address, size), value) << "kind " << kind;
    }

    std::uint64_t read_model(bool by_kernel, Level l1, VirtualAddress address, unsigned size) {
        std::uint64_t value = 0;
        if (by_kernel) {
            EXPECT_TRUE(
                model_.read(address, std::as_writable_bytes(std::span(&value, 1)).first(size)));
        } else {
            EXPECT_TRUE(l1 == Level::l1i ? model_.load<Access::fetch>(address, size, value)
                                         : model_.load<Access::load>(address, size, value));
        }
        return value;
    }

    std::mt19937_64 random_;
    Mix mix_;
    sim::MemoryConfig config_;
    sim::MemorySystem model_;
    PlainCaches plain_;
    std::uint64_t lines_;
    std::uint64_t line_ = 0;
    std::optional<sim::Cell> last_held_;
};

void compare(Mix mix) {
    for (unsigned seed = 0; seed < 300 && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Comparison(seed, mix).run();
    }
}

TEST(CacheModel, FollowsTransientFaultsInData) {
    compare({});
}

TEST(CacheModel, FollowsFaultsInTagsValidAndDirtyBits) {
    compare({.tags = true});
}

TEST(CacheModel, HoldsBitsInData) {
    compare({.held = true});
}

TEST(CacheModel, HoldsBitsInTags) {
    compare({.tags = true, .held = true});
}

TEST(CacheModel, HoldsBitsInMemoryWithoutCaches) {
    compare({.held = true, .has_caches = false});
}

} // namespace
} // namespace upset::test
