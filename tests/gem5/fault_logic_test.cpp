#include "common/error.hpp"
#include "fault/agenda.hpp"
#include "fault/chaos.hpp"
#include "fault/holds.hpp"
#include "fault/layout.hpp"
#include "fault/syntax.hpp"

#include <bit>
#include <gtest/gtest.h>

namespace upset::fault {
namespace {

/// Notes each start as its moment, and each end as the negative of it.
struct Diary {
    void add(Clock clock, std::uint64_t count, Duration duration) {
        agenda.add({clock, count, 0x100, duration, [this] { notes.push_back(now); },
                    [this] { notes.push_back(-now); }});
    }
    void run_to(int end) {
        for (; now <= end; ++now) {
            agenda.catch_up();
        }
    }

    int now = 0;
    std::vector<int> notes;
    Agenda agenda{[this](Clock) { return now; }};
};

TEST(Agenda, AnIntermittentFaultStartsAndEndsInEachPeriod) {
    Diary diary;
    diary.add(Clock::cycle, 5, {2, 10});
    diary.run_to(20);
    EXPECT_EQ(diary.notes, (std::vector{5, -7, 15, -17}));
    EXPECT_EQ(diary.agenda.next(Clock::cycle), 25);
}

TEST(Agenda, APermanentFaultLeavesNothingToWaitFor) {
    Diary diary;
    diary.add(Clock::instruction, 3, {Duration::permanent, 0});
    diary.run_to(5);
    EXPECT_EQ(diary.notes, std::vector{3});
    EXPECT_EQ(diary.agenda.next(Clock::instruction), never);
}

TEST(Agenda, AnEntryAddedLateCountsEarlierVisits) {
    Diary diary;
    diary.agenda.visit(0x100);
    diary.add(Clock::visit, 3, {});
    for (diary.now = 2; diary.now < 6; ++diary.now) {
        diary.agenda.visit(0x100);
    }
    EXPECT_EQ(diary.notes, std::vector{3});
}

TEST(Agenda, AFurtherVisitProlongsAFaultThatStillLasts) {
    Diary diary;
    diary.add(Clock::visit, Trigger::each_visit, {5, 0});
    for (const int end : {0, 3, 20}) {
        diary.run_to(end);
        diary.agenda.visit(0x100);
    }
    EXPECT_EQ(diary.notes, (std::vector{1, -9, 21}));
}

TEST(Holds, TheLaterStuckBitWinsUntilItIsReleased) {
    Holds holds;
    const int owner = 0;
    holds.add(7, Holds::nobody, Forcing::set(0b011));
    holds.add(7, &owner, Forcing::clear(0b110));
    EXPECT_EQ(holds.at(7).apply(0b100), 0b001);
    holds.release(7, &owner);
    EXPECT_EQ(holds.at(7).apply(0b100), 0b111);
    EXPECT_TRUE(holds.at(8).is_none());
}

TEST(Layout, EveryCellIsFoundByItsSpelling) {
    const std::vector<Layout> layouts{CacheCells{4, 3, 16}, AddressedCells{{{0, 192}}}};
    for (const Layout& layout : layouts) {
        for (std::uint64_t cell = 0; cell < 192; ++cell) {
            EXPECT_EQ(find_position(layout, Site{"x", spell_position(layout, cell)}).cell, cell);
        }
    }
    EXPECT_EQ(spell_position(layouts[0], (((2 * 3) + 1) * 16) + 5), "2.1+5");
}

TEST(Layout, SitesAndMasksOutsideItAreRefused) {
    for (const char* site : {"4.0+0", "0.3+0", "0.0+16", "0.0", "0+0"}) {
        EXPECT_THROW(find_position(CacheCells{4, 3, 16}, Site{"l1d", site}), InputError) << site;
    }
    const Layout registers = NamedCells{{{"s1", "x9", 32, false}}};
    EXPECT_NO_THROW(find_position(registers, parse_fault("target=reg:X9,mask=1,at=insn:0")));
    EXPECT_THROW(find_position(registers, parse_fault("target=reg:s1,mask=0x100000000,at=insn:0")),
                 InputError);
}

TEST(Chaos, MasksOfZerosAndOnesAreBinary) {
    EXPECT_EQ(parse_chaos_mask("00001111"), 15);
    EXPECT_EQ(parse_chaos_mask("10"), 2);
    EXPECT_EQ(parse_chaos_mask("12"), 12);
    EXPECT_EQ(parse_chaos_mask("0x10"), 16);
    EXPECT_THROW(parse_chaos_mask("ten"), InputError);
}

TEST(Chaos, NoFaultFallsOutsideTheClocks) {
    ChaosSource source({.probability = 1, .first_clock = 10, .last_clock = 11}, 8, {1, "x", 0});
    EXPECT_EQ(source.draw_cycle(0), 10);
    EXPECT_EQ(source.draw_cycle(11), 11);
    EXPECT_EQ(source.draw_cycle(12), never);
}

TEST(Chaos, AMaskHasAsManyBitsAsAsked) {
    ChaosSource source({.bits = 7}, 8, {1, "x", 0});
    for (int draw = 0; draw < 100; ++draw) {
        EXPECT_EQ(std::popcount(source.draw_mask(8)), 7);
    }
}

TEST(Chaos, SettingsOutOfRangeAreRefused) {
    for (const ChaosSettings& settings : std::vector<ChaosSettings>{
             {.probability = -0.1},
             {.first_clock = 2, .last_clock = 1},
             {.type = "flip"},
             {.weights = {2, 0, 0}},
             {.mask = 256},
             {.bits = 9},
             {.bits = 0},
             {.type = "bit_flip", .span = 5},
             {.span = 5, .period = 5},
         }) {
        EXPECT_THROW(ChaosSource(settings, 8, {1, "x", 0}), InputError);
    }
}

} // namespace
} // namespace upset::fault
