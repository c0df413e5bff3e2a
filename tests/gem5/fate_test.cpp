#include "fault/fate.hpp"
#include "fault/random.hpp"

#include <array>
#include <gtest/gtest.h>

namespace upset::fault {
namespace {

TEST(CellFates, AWriteEndsAFlipButNoStuckBit) {
    CellFates fates;
    bool flip = false;
    bool stuck = false;
    fates.add(1, {&flip, false});
    fates.add(1, {&stuck, true});
    fates.read(2);
    EXPECT_FALSE(stuck);
    fates.overwrite(1);
    fates.read(1);
    EXPECT_FALSE(flip);
    EXPECT_TRUE(stuck);
}

TEST(Tripwires, EachSoundsOnceAndOnlyForItsOwnCell) {
    Tripwires wires;
    std::vector<int> sounded;
    for (const int cell : {7, 8, 8, 11, 12}) {
        wires.add(cell, [&sounded, cell] { sounded.push_back(cell); });
    }
    wires.touch(8, 4);
    wires.touch(8, 4);
    EXPECT_EQ(sounded, (std::vector{8, 8, 11}));
}

TEST(CopyFates, AReadUnderWaySeesWhatEscapes) {
    CopyFates fates;
    const int memory = 0;
    bool is_live = false;
    fates.begin(&fates, {8, 4}, true, false);
    fates.add(&memory, 10, {&is_live, false});
    EXPECT_FALSE(is_live);
    fates.escape(&memory, {0, 64});
    EXPECT_TRUE(is_live);
}

TEST(CopyFates, AWriteThatBeganBeforeTheFaultDoesNotEndIt) {
    CopyFates fates;
    bool is_live = false;
    fates.begin(&fates, {8, 4}, false, true);
    fates.add(CopyFates::anywhere, 10, {&is_live, false});
    fates.complete(&fates, 8, true);
    fates.begin(&fates, {10, 1}, true, false);
    EXPECT_TRUE(is_live);
}

/// A write-back cache of one line of two bytes, in which each byte says whether it is wrong.
class OneLine {
public:
    void flip(bool in_cache, unsigned address) {
        const bool is_there = in_cache && line_ == address / 2;
        (is_there ? data_.at(address % 2) : memory_.at(address)) = true;
        const void* const home = is_there ? static_cast<void*>(&data_) : &memory_;
        fates_.add(is_there && is_dirty_ ? CopyFates::anywhere : home, address, {&is_live, false});
    }

    void access(unsigned address, bool writes) {
        fates_.begin(this, {address, 1}, !writes, writes);
        if (line_ != address / 2) {
            replace(address / 2);
        }
        if (writes) {
            fates_.escape(&data_, {2 * line_, 2});
            data_.at(address % 2) = false;
            is_dirty_ = true;
        } else {
            fates_.escape(&data_, {address, 1});
            was_read |= data_.at(address % 2);
        }
        fates_.complete(this, address, true);
    }

    bool is_live = false;
    bool was_read = false;

private:
    void replace(unsigned line) {
        if (is_dirty_) {
            memory_.at(2 * line_) = data_[0];
            memory_.at((2 * line_) + 1) = data_[1];
            fates_.discard(&memory_, {2 * line_, 2});
        }
        fates_.discard(&data_, {2 * line_, 2});
        fates_.escape(&memory_, {2 * line, 2});
        data_ = {memory_.at(2 * line), memory_.at((2 * line) + 1)};
        line_ = line;
        is_dirty_ = false;
    }

    CopyFates fates_;
    std::array<bool, 6> memory_{};
    std::array<bool, 2> data_{};
    unsigned line_ = 0;
    bool is_dirty_ = false;
};

TEST(CopyFates, AFlipIsLiveJustIfACacheThatHoldsDataReadsIt) {
    int live = 0;
    for (unsigned trial = 0; trial < 5000; ++trial) {
        Random random(1, "fates", trial);
        OneLine cache;
        for (int step = 0; step < 14; ++step) {
            if (step == 4) {
                const bool in_cache = random.below(2) == 0;
                cache.flip(in_cache, random.below(6));
            }
            const bool writes = random.below(3) == 0;
            cache.access(random.below(6), writes);
        }
        ASSERT_EQ(cache.is_live, cache.was_read) << trial;
        live += cache.is_live ? 1 : 0;
    }
    EXPECT_GT(live, 1000);
    EXPECT_LT(live, 4000);
}

} // namespace
} // namespace upset::fault
