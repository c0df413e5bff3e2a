// A fixture with a place for a database, and a campaign to put there.
#pragma once

#include "store/database.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

namespace upset::store {

class ScratchDatabase : public testing::Test {
public:
    ScratchDatabase() { std::filesystem::create_directory(folder); }
    ~ScratchDatabase() override { std::filesystem::remove_all(folder); }

protected:
    static campaign::RunRecord record(std::uint64_t run, campaign::Outcome outcome) {
        campaign::RunRecord made;
        made.run = run;
        made.target = "reg";
        made.outcome = outcome;
        return made;
    }

    void store(const std::vector<campaign::RunRecord>& records) const {
        Database(path, description).commit(records);
    }

    std::string folder = testing::TempDir() + "upset-store-" + std::to_string(getpid());
    std::string path = folder + "/results.db";
    campaign::Description description{{{campaign::key::program, "./toy"},
                                       {campaign::key::seed, "1"},
                                       {campaign::key::instructions, "1000"},
                                       {campaign::key::exit_status, "0"}},
                                      {{campaign::key::confidence, "0.99"}},
                                      {{"reg", 4, 64, 64, 1000, ""}}};
};

} // namespace upset::store
