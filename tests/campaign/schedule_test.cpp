#include "campaign/sampled_plan.hpp"
#include "campaign/schedule.hpp"
#include "campaign/toy_backend.hpp"
#include "fault/syntax.hpp"

#include <gtest/gtest.h>

#include <map>

namespace upset::campaign {
namespace {

class Scheduling : public testing::Test {
protected:
    Scheduling() { model.targets = {"reg", "mem"}; }

    void run() {
        execute(backend, sampled_plan(backend, model, 50), schedule, [this](auto records) {
            for (const RunRecord& record : records) {
                EXPECT_TRUE(rows.emplace(record.run, record).second) << "twice: " << record.run;
                schedule_after.done.resize(100);
                schedule_after.done[record.run] = true;
            }
        });
    }

    void expect_whole_campaign() {
        const Plan plan = sampled_plan(backend, model, 50);
        ASSERT_EQ(rows.size(), 100U);
        for (const auto& [number, record] : rows) {
            const PlannedRun planned = plan.run(number);
            EXPECT_EQ(record.target, planned.target);
            EXPECT_EQ(record.faults, fault::to_string(planned.faults));
            EXPECT_EQ(record.outcome,
                      planned.faults[0].trigger.count < 500 ? Outcome::crash : Outcome::masked);
        }
    }

    ToyBackend backend;
    FaultModel model;
    Schedule schedule;
    Schedule schedule_after; ///< with all that was committed marked as done
    std::map<std::uint64_t, RunRecord> rows;
};

TEST_F(Scheduling, ThreadsAndBlocksChangeNoRow) {
    schedule.workers = 4;
    schedule.block_runs = 30;
    run();
    expect_whole_campaign();
    EXPECT_EQ(backend.batch_sizes, (std::vector<std::size_t>{30, 30, 30, 10}));
}

TEST_F(Scheduling, VerifiesTheShareThatIsAskedFor) {
    schedule.verified_share = 0.5;
    run();
    expect_whole_campaign();
    EXPECT_NEAR(static_cast<double>(backend.plain_runs), 50, 15);
}

TEST_F(Scheduling, ARunWithTwoResultsEndsTheCampaignAndIsNotKept) {
    schedule.verified_share = 1;
    const FaultList wrong = sampled_plan(backend, model, 50).run(7).faults;
    backend.misjudged = [&](const FaultList& faults) { return faults == wrong; };
    EXPECT_THROW(run(), std::runtime_error);
    EXPECT_FALSE(rows.contains(7));
}

TEST_F(Scheduling, ManyFaultsMakeSmallerBlocks) {
    model.faults_per_run = 10;
    schedule.block_faults = 400;
    run();
    EXPECT_EQ(backend.batch_sizes, (std::vector<std::size_t>{40, 40, 20}));
}

TEST_F(Scheduling, ShardsShareOutEveryTarget) {
    schedule.shard = {0, 2};
    run();
    EXPECT_EQ(rows.size(), 50U);
    EXPECT_NE(rows.at(0).target, rows.at(1).target);
    schedule.shard = {1, 2};
    EXPECT_EQ(count_pending(sampled_plan(backend, model, 50), schedule), 50U);
    run();
    expect_whole_campaign();
}

TEST_F(Scheduling, AStopLosesNothingAndResumes) {
    std::stop_source source;
    schedule.stop = source.get_token();
    int started = 0;
    backend.before_run = [&](const FaultList&) {
        if (++started == 17) {
            source.request_stop();
        }
    };
    EXPECT_THROW(run(), Interrupted);
    EXPECT_EQ(rows.size(), 17U);
    schedule = schedule_after;
    run();
    expect_whole_campaign();
}

TEST_F(Scheduling, AnExceptionInTheBackEndIsNoOutcome) {
    std::atomic<int> started = 0;
    backend.before_run = [&](const FaultList&) {
        if (++started > 20) {
            throw std::domain_error("broken");
        }
    };
    schedule.workers = 3;
    EXPECT_THROW(run(), std::domain_error);
    EXPECT_EQ(rows.size(), 20U);
}

TEST_F(Scheduling, AMissingResultIsAnError) {
    backend.loses_results = true;
    EXPECT_THROW(run(), std::logic_error);
}

TEST_F(Scheduling, AFailedCommitEndsTheCampaign) {
    schedule.block_runs = 1;
    const Commit full_disk = [](auto) { throw std::range_error("full"); };
    EXPECT_THROW(execute(backend, sampled_plan(backend, model, 5000), schedule, full_disk),
                 std::range_error);
    EXPECT_LE(backend.batch_sizes.size(), 2U);
}

TEST_F(Scheduling, ARunThatDrewNoFaultIsNotInjected) {
    model.probability = 0;
    run();
    EXPECT_EQ(rows.size(), 100U);
    EXPECT_EQ(rows.at(7).outcome, Outcome::not_injected);
    EXPECT_TRUE(backend.batch_sizes.empty());
}

} // namespace
} // namespace upset::campaign
