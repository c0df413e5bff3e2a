#include "common/error.hpp"
#include "store/results.hpp"
#include "store/scratch_database.hpp"

#include <SQLiteCpp/Database.h>

#include <fstream>
#include <sstream>

namespace upset::store {
namespace {

using campaign::Outcome;

class Store : public ScratchDatabase {
protected:
    /// A line a row, with a bar after each cell.
    [[nodiscard]] std::string select(const std::string& what) const {
        const SQLite::Database database(path);
        SQLite::Statement query(database, "SELECT " + what);
        std::string text;
        for (; query.executeStep(); text += '\n') {
            for (int column = 0; column < query.getColumnCount(); ++column) {
                text += query.getColumn(column).getString() + '|';
            }
        }
        return text;
    }
};

std::string content(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path).rdbuf();
    return bytes.str();
}

void patch(const std::string& path, std::streamoff offset, char byte) {
    std::fstream(path, std::ios::in | std::ios::out).seekp(offset).put(byte);
}

TEST_F(Store, KeepsEveryFieldInOrderOfRun) {
    const campaign::Holder holder{campaign::Holder::Kind::local, "i", "main", 4};
    const campaign::Place reader{0x100, "inner", "main", folder + "/a.c", 7};
    const campaign::Place end{~0ULL, "check", "check", "", 0};
    std::ofstream(reader.file) << "int \xff;\n";
    const campaign::RunRecord full{
        {Outcome::sdc,
         campaign::Ending::exit,
         3,
         11,
         "check",
         ~0ULL,
         40,
         0xab,
         5,
         {{"mcycle", 9}},
         1.5,
         true,
         "vote",
         6,
         0.25,
         campaign::Severity::egregious,
         {}},
        2,
        "reg",
        "f",
        77,
        {{10, 20, 30, 50}, {11, 21, 31, {}}, campaign::Part::in_flight, {&holder, 3}, &reader},
        &end,
        "x"};
    store({full, record(0, Outcome::not_injected)});
    EXPECT_EQ(
        select("run, target, outcome, ending, exit_status, signal, detector, pc, latency, "
               "output_digest, changed_bytes, counters, weight, decided_by, faults FROM runs"),
        "0|reg|not-injected|||||||||||||\n"
        "2|reg|sdc|exit|3|11|check|0xffffffffffffffff|40|0x00000000000000ab|5|"
        "{\"mcycle\":9}|77|x|f|\n");
    EXPECT_EQ(
        select("injected_at, first_access, first_effect, ended_at, injected_cycle, "
               "first_access_cycle, first_effect_cycle, part, counter_variation, wrong_output, "
               "corrected_by, correction_latency, score, severity FROM runs"),
        "||||||||||||||\n10|20|30|50|11|21|31|in-flight|1.5|1|vote|6|0.25|egregious|\n");
    EXPECT_EQ(select("holder_kind, holder_name, holder_function, holder_size, holder_offset, "
                     "read_pc, function, outer_function, line, end_function, end_line "
                     "FROM attributed_runs"),
              "|||||||||||\nlocal|i|main|4|3|0x100|inner|main|7|check||\n");
    EXPECT_EQ(select("* FROM sources"), reader.file + "|int \xff;\n|\n");
}

TEST_F(Store, ResumesAndExtendsButNeverShrinks) {
    store({record(0, Outcome::masked), record(3, Outcome::crash)});
    for (const std::uint64_t planned : {10, 2}) {
        description.targets[0].planned = planned;
        EXPECT_EQ(Database(path, description).runs_done(), (std::vector{true, false, false, true}));
        EXPECT_EQ(Results(path).description().targets[0].planned, 10U);
    }
}

TEST_F(Store, AReaderSeesOneMomentAndBlocksNoCommit) {
    Database database(path, description);
    database.commit(std::vector{record(0, Outcome::masked)});
    const Results early(path);
    database.commit(std::vector{record(1, Outcome::masked)});
    EXPECT_EQ(early.count().targets.at("reg").runs[0], 1U);
    EXPECT_EQ(Results(path).count().targets.at("reg").runs[0], 2U);
}

TEST_F(Store, LeavesOneFileOrNone) {
    store({});
    EXPECT_TRUE(std::filesystem::is_empty(folder));
    store({record(0, Outcome::masked)});
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

TEST_F(Store, RefusesAnotherCampaignAndSaysWhatDiffers) {
    store({record(0, Outcome::masked)});
    const std::string before = content(path);
    description.identity[1].second = "2";
    try {
        store({});
        FAIL();
    } catch (const InputError& error) {
        EXPECT_NE(std::string(error.what()).find("seed was '1', is now '2'"), std::string::npos);
    }
    EXPECT_EQ(content(path), before);
}

TEST_F(Store, RefusesOtherFilesAndLeavesThemIntact) {
    constexpr std::streamoff user_version = 63;
    constexpr std::streamoff application_id = 68;
    const std::vector<std::function<void()>> spoilers{
        [&] { std::ofstream(path) << "my notes"; },
        [&] { patch(path, user_version, 2); },
        [&] { patch(path, application_id, 0); },
        [&] { std::filesystem::resize_file(path, 5000); },
    };
    for (const auto& spoil : spoilers) {
        std::filesystem::remove(path);
        store({record(0, Outcome::masked)});
        spoil();
        const std::string before = content(path);
        EXPECT_THROW(store({}), InputError);
        EXPECT_THROW(Results{path}, InputError);
        EXPECT_EQ(content(path), before);
    }
}

} // namespace
} // namespace upset::store
