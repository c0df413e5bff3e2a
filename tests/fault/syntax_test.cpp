#include "common/error.hpp"
#include "fault/episodes.hpp"
#include "fault/random.hpp"
#include "fault/syntax.hpp"

#include <gtest/gtest.h>

namespace upset::fault {
namespace {

TEST(Syntax, ReadsEveryField) {
    const Fault expected{
        {"l1d", "3.1+40"}, {Kind::stuck1, 0x10}, {Clock::cycle, 1000, ""}, {500, 800}, 2};
    EXPECT_EQ(parse_fault("target=l1d:3.1+40,kind=stuck1,mask=0x10,at=cycle:1000,for=500,"
                          "period=800,cpu=2"),
              expected);
}

TEST(Syntax, StuckIsPermanentAndFlipTransientByDefault) {
    EXPECT_EQ(parse_fault("target=pc,mask=1,at=insn:0").duration.span, 0U);
    EXPECT_EQ(parse_fault("target=pc,kind=stuck0,mask=1,at=insn:0").duration.span,
              Duration::permanent);
    EXPECT_EQ(parse_fault("target=pc,kind=stuck0,mask=1,at=insn:0,for=0").duration.span, 0U);
}

TEST(Syntax, ReadsEachTrigger) {
    EXPECT_EQ(parse_trigger("time:10ms"), (Trigger{Clock::time, 10'000'000, ""}));
    EXPECT_EQ(parse_trigger("pc:main+4#3"), (Trigger{Clock::visit, 3, "main+4"}));
    EXPECT_EQ(parse_trigger("pc:main"), (Trigger{Clock::visit, 1, "main"}));
    EXPECT_EQ(parse_trigger("pc:0x100#*"), (Trigger{Clock::visit, Trigger::each_visit, "0x100"}));
}

TEST(Syntax, SpacesBesidePunctuationDoNotSeparateFaults) {
    EXPECT_EQ(to_string(parse_faults(" target = reg:s1, mask=1 ,at=insn: 5 \t target=pc,mask=2,"
                                     "at=insn:6 ")),
              "target=reg:s1,kind=flip,mask=0x1,at=insn:5 target=pc,kind=flip,mask=0x2,at=insn:6");
}

TEST(Syntax, RefusesWhatIsWrongOrAmbiguous) {
    for (const char* bad : {"", "mask=1,at=insn:1", "target=pc,at=insn:1", "target=pc,mask=1",
                            "target=reg:,mask=1,at=insn:1", "target=pc,mask=0,at=insn:1",
                            "target=pc,mask=1,at=100", "target=pc,mask=1,at=pc:main#0"}) {
        EXPECT_THROW(parse_fault(bad), InputError) << bad;
    }
    for (const char* bad : {"mask=2", "colour=red", "kind=random", "for=5,period=5", "for=5",
                            "for=5ms,period=5ms", "kind=stuck0,period=9ms", "cpu=4294967296"}) {
        EXPECT_THROW(parse_fault(std::string("target=pc,mask=1,at=time:1s,") + bad), InputError)
            << bad;
    }
}

Fault random_fault(Random& random) {
    const auto number = [&] { return 1 + (random.below(999) << random.below(48)) * 1000; };
    const std::array<Site, 3> sites{{{"pc", ""}, {"l2.tag", "7.1"}, {"var", "a::b+3"}}};
    Fault fault;
    fault.site = sites.at(random.below(sites.size()));
    fault.effect = {static_cast<Kind>(random.below(3)), random.next() | 1U};
    fault.trigger = {static_cast<Clock>(random.below(4)), number() - random.below(2), ""};
    fault.trigger.location = fault.trigger.clock == Clock::visit ? "main+0x10" : "";
    const std::array<Duration, 5> durations{
        {{}, {Duration::permanent, 0}, {number(), 0}, {0, number()}, {1000, 1000 + number()}}};
    fault.duration = durations.at(random.below(durations.size()));
    fault.cpu = static_cast<unsigned>(random.below(3));
    return fault;
}

TEST(Syntax, ReadsBackWhatItPrints) {
    for (std::uint64_t i = 0; i < 5000; ++i) {
        Random random(1, "syntax", i);
        const std::vector<Fault> faults{random_fault(random), random_fault(random)};
        ASSERT_EQ(parse_faults(to_string(faults)), faults) << to_string(faults);
    }
}

TEST(Episodes, RecurFromEachStart) {
    const Duration duration{10, 100};
    const Episode second = next_episode(duration, first_episode(duration, 7));
    EXPECT_EQ(second.start, 107U);
    EXPECT_EQ(second.end, 117U);
    EXPECT_EQ(next_episode({10, 0}, {7, 17}).start, never);
}

TEST(Episodes, DoNotWrapAround) {
    EXPECT_EQ(first_episode({Duration::permanent, 0}, 7).end, never);
    EXPECT_EQ(next_episode({1, never - 1}, {7, 8}).start, never);
}

} // namespace
} // namespace upset::fault
