// `upset run`: one campaign, or those of a sweep.
#include "cli/campaign_run.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/interruption.hpp"
#include "cli/reporting.hpp"
#include "cli/sweep.hpp"
#include "common/text.hpp"

#include <fmt/core.h>

namespace upset::cli {
namespace {

namespace fs = std::filesystem;

/// What is to be run, with paths that hold in the working folder.
struct Job {
    std::vector<Variant> variants;
    fs::path start; ///< the folder in which we were started, if we have left it
    std::optional<fs::path> sweep_folder;
};

Job job_of(Settings settings) {
    if (settings.operands.empty() || !is_toml_name(settings.operands.front())) {
        return {{{"", std::move(settings)}}, {}, {}};
    }
    const fs::path path = settings.operands.front();
    settings.operands.erase(settings.operands.begin());
    const CampaignFile file = read_campaign_file(path);
    Job job{variants_of(settings, file), {}, {}};
    // Only the program knows which of its arguments are paths, so it must run beside the file.
    if (settings.program.empty() && path.has_parent_path()) {
        job.start = fs::current_path();
        for (Variant& variant : job.variants) {
            variant.settings.change_paths(
                [&](const std::string& name) { return (job.start / name).string(); });
        }
        fs::current_path(path.parent_path());
    }
    if (!file.axes.empty()) {
        job.sweep_folder = job.variants.front().settings.text("output").value_or(
            job.start / (path.stem().string() + "-results"));
    }
    return job;
}

/// Puts the variant's name before the message of an InputError.
template <class Action>
void for_each_variant(std::vector<Variant>& variants, const Action& action) {
    for (Variant& variant : variants) {
        try {
            action(variant);
        } catch (const InputError& error) {
            throw InputError(variant.name + ": " + error.what());
        }
    }
}

/// A mistake in the last campaign is found before the first one runs.
void run_sweep(Job& job, const std::stop_token& stop, std::vector<std::string>& paths) {
    const fs::path& folder = job.sweep_folder.value();
    std::error_code error;
    const bool is_new = fs::create_directories(folder, error);
    if (error) {
        throw InputError(fmt::format("cannot make the folder {}: {}; name another one with -o",
                                     folder.string(), error.message()));
    }
    try {
        for_each_variant(job.variants, [&](Variant& variant) {
            const std::string suffix = suffix_of(schedule_of(variant.settings).shard);
            variant.settings.replace("output", folder / (variant.name + suffix + ".db"));
            const CampaignRun checked(variant.settings, stop, variant.name);
        });
        for_each_variant(job.variants, [&](const Variant& variant) {
            tell(fmt::format("campaign {} of {}: {}", paths.size() + 1, job.variants.size(),
                             variant.name));
            CampaignRun(variant.settings, stop, variant.name).run({}, paths.emplace_back());
        });
    } catch (...) {
        if (is_new) {
            fs::remove(folder, error); // only if it is empty
        }
        throw;
    }
}

} // namespace

int run_command(Settings& settings) {
    const Interruption interruption;
    Job job = job_of(settings);
    const Settings& first = job.variants.front().settings;
    const Reporter reporter(first);
    std::vector<std::string> paths;
    try {
        if (job.sweep_folder) {
            run_sweep(job, interruption.token(), paths);
        } else {
            CampaignRun(first, interruption.token()).run(job.start, paths.emplace_back());
        }
    } catch (const campaign::Interrupted&) {
        const std::string place = job.sweep_folder ? job.sweep_folder->string() : paths.at(0);
        tell(fs::exists(place) ? "interrupted; the finished runs are in " + place +
                                     ", and the same command resumes"
                               : "interrupted before any run had finished");
        return Interruption::exit_status();
    }
    const int status = reporter.print(paths);
    if (paths.size() > 1) {
        paths.insert(paths.begin(), {"upset", "compare"});
        tell("to compare them: " + as_shell_words(paths));
    }
    return status;
}

} // namespace upset::cli
