#include "common/error.hpp"
#include "store/results.hpp"
#include "store/scratch_database.hpp"

#include <fstream>
#include <sstream>

namespace upset::store {
namespace {

using campaign::Outcome;
using Store = ScratchDatabase;

std::string content(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path).rdbuf();
    return bytes.str();
}

void patch(const std::string& path, std::streamoff offset, char byte) {
    std::fstream(path, std::ios::in | std::ios::out).seekp(offset).put(byte);
}

TEST_F(Store, KeepsEveryFieldInOrderOfRun) {
    const campaign::RunRecord full{
        {Outcome::sdc, campaign::Ending::exit, 3, 11, "check", ~0ULL, 40, 0xab, 5, {{"mcycle", 9}}},
        2,
        "reg",
        "f",
        77,
        {10, 20, 30, 50},
        "x"};
    store({full, record(0, Outcome::not_injected)});
    std::string text;
    Results(path).each_row([&](auto cells) {
        for (const std::string_view cell : cells) {
            text.append(cell).append("|");
        }
        text += '\n';
    });
    EXPECT_EQ(text, "run|target|outcome|ending|exit_status|signal|detector|pc|latency|"
                    "output_digest|changed_bytes|injected_at|first_access|first_effect|ended_at|"
                    "counters|weight|decided_by|faults|\n"
                    "0|reg|not-injected|||||||||||||||||\n"
                    "2|reg|sdc|exit|3|11|check|0xffffffffffffffff|40|0x00000000000000ab|5|"
                    "10|20|30|50|{\"mcycle\":9}|77|x|f|\n");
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
