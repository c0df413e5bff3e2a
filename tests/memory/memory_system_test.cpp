#include "sim/memory/memory_system.hpp"

#include <gtest/gtest.h>

namespace upset::sim {
namespace {

constexpr VirtualAddress base(0x10000);
constexpr std::uint64_t l1d_way_size = 32 << 10;

class DefaultMemory : public testing::Test {
protected:
    DefaultMemory() { EXPECT_TRUE(memory.map(base, 1 << 20, may_read | may_write)); }

    std::uint64_t load(VirtualAddress address) {
        std::uint64_t value = 0;
        EXPECT_TRUE(memory.load<Access::load>(address, 8, value));
        return value;
    }
    void store(VirtualAddress address, std::uint64_t value) {
        EXPECT_TRUE(memory.store(address, 8, value));
    }
    void evict_first_line_from_l1d() {
        load(base + l1d_way_size);
        load(base + (2 * l1d_way_size));
    }

    // The first line that is used is the first of physical memory, and takes way 0 of set 0.
    static constexpr Cell first_byte{{Level::l1d, 0}, 0};
    MemorySystem memory{MemoryConfig{}};
};

TEST_F(DefaultMemory, EvictingACleanLineEndsItsFault) {
    load(base);
    memory.strike(first_byte, Forcing::flip(4));
    EXPECT_EQ(load(base), 4);
    evict_first_line_from_l1d();
    EXPECT_EQ(load(base), 0);
    EXPECT_FALSE(memory.is_disturbed());
}

TEST_F(DefaultMemory, ADirtyLineTakesItsFaultDown) {
    store(base, 1);
    memory.strike(first_byte, Forcing::flip(4));
    EXPECT_FALSE(memory.is_disturbed());
    evict_first_line_from_l1d();
    EXPECT_EQ(load(base), 5);
}

TEST_F(DefaultMemory, LosingTheDirtyBitLosesTheStore) {
    store(base, 1);
    const unsigned dirty_bit = memory.hierarchy().tags(Level::l1d).shape().tag_bits + 1;
    memory.strike({first_byte.place, Cell::tag}, Forcing::flip(1U << dirty_bit));
    EXPECT_EQ(load(base), 1);
    evict_first_line_from_l1d();
    EXPECT_EQ(load(base), 0);
}

TEST_F(DefaultMemory, AStuckBitBelongsToItsCellAndNotToAnAddress) {
    memory.hold(first_byte, Forcing::set(8));
    EXPECT_EQ(load(base), 8);
    EXPECT_EQ(load(base + l1d_way_size), 0);
    EXPECT_EQ(load(base + (2 * l1d_way_size)), 8);
    EXPECT_EQ(load(base), 0);
}

TEST_F(DefaultMemory, AMissCostsTheLatenciesOfTheLevelsThatItPasses) {
    load(base);
    EXPECT_EQ(memory.stall_cycles(), 2 + 20 + 60);
    evict_first_line_from_l1d();
    load(base);
    EXPECT_EQ(memory.stall_cycles(), (3 * (2 + 20 + 60)) + 2 + 20);
}

TEST_F(DefaultMemory, ANewPageIsZeroEvenIfItsFrameHadAFault) {
    store(base, 7);
    memory.strike({{Level::memory, 1}, 0}, Forcing::flip(1));
    memory.unmap(base, page_size);
    ASSERT_TRUE(memory.map(base, page_size, may_read));
    EXPECT_EQ(load(base), 0);
    EXPECT_EQ(load(base + line_size), 0);
}

TEST_F(DefaultMemory, RestoringUndoesStoresAndMappings) {
    store(base, 1);
    const auto image = memory.snapshot();
    store(base, 2);
    memory.unmap(base + page_size, page_size);
    ASSERT_TRUE(memory.map(VirtualAddress(1 << 30), page_size, may_read));
    EXPECT_FALSE(memory.equals(image));
    memory.restore(image);
    EXPECT_TRUE(memory.equals(image));
    EXPECT_EQ(load(base), 1);
    EXPECT_EQ(load(base + page_size), 0);
    EXPECT_FALSE(memory.permissions(VirtualAddress(1 << 30)));
}

TEST_F(DefaultMemory, WildAddressesAreRefused) {
    std::uint64_t value = 0;
    for (const std::uint64_t address :
         {std::uint64_t{0}, address_space_size - 4, address_space_size,
          base.value + address_space_size, ~std::uint64_t{3}}) {
        EXPECT_FALSE(memory.load<Access::load>(VirtualAddress(address), 8, value));
        EXPECT_FALSE(memory.store(VirtualAddress(address), 8, value));
    }
    EXPECT_FALSE(memory.load<Access::fetch>(base, 2, value));
    EXPECT_FALSE(memory.map(VirtualAddress(1 << 30), std::uint64_t{512} << 20, may_read));
}

} // namespace
} // namespace upset::sim
