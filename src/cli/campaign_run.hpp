// One campaign: checks all that is cheap to check, makes the golden run, then runs the plan.
#pragma once

#include "campaign/schedule.hpp"
#include "cli/backends.hpp"
#include "cli/sampling.hpp"

#include <filesystem>

namespace upset::cli {

class CampaignRun {
public:
    /// Throws InputError for whatever can be refused without the golden run, and changes no file.
    /// `variant` is its name in a sweep.
    CampaignRun(const Settings& settings, const std::stop_token& stop,
                std::optional<std::string> variant = {});

    /// Without `--output`, the database goes into `folder`. Sets `path` once it is open.
    void run(const std::filesystem::path& folder, std::string& path);

private:
    void choose_faults(const Settings& settings, const std::optional<campaign::Facts>& stored);
    void add_notes(const Settings& settings);

    campaign::Workload workload_;
    campaign::Schedule schedule_;
    SampleSize size_;
    std::optional<std::string> output_;
    std::optional<std::string> variant_;
    bool is_exhaustive_;
    std::unique_ptr<campaign::Backend> backend_;
    campaign::Description description_;
    std::function<campaign::Plan()> plan_; ///< needs the golden run
};

} // namespace upset::cli
