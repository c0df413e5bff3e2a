// The commands. Each returns its exit status.
#pragma once

#include "cli/settings.hpp"

#include <array>

namespace upset::cli {

int run_command(Settings& settings);
int sim_command(Settings& settings);
int targets_command(Settings& settings);
int report_command(Settings& settings);
int compare_command(Settings& settings);
int export_command(Settings& settings);
int replay_command(Settings& settings);
int classify_command(Settings& settings);

struct Command {
    std::string_view name;
    CommandBit bit;
    std::string_view usage; ///< after the name
    std::string_view help;
    bool takes_program;
    int (*action)(Settings&);
};

inline constexpr auto commands = std::to_array<Command>({
    {"run", in_run, "[FILE.toml] [options] [-- PROGRAM ARG...]",
     "Run a fault-injection campaign, and summarize it", true, &run_command},
    {"sim", in_sim, "[options] -- PROGRAM ARG...", "Run a program once, with or without faults",
     true, &sim_command},
    {"targets", in_targets, "[options] -- PROGRAM", "List what faults can hit", true,
     &targets_command},
    {"report", in_report, "DB... [options]", "Summarize campaigns, finished or not", false,
     &report_command},
    {"compare", in_compare, "DB DB... [options]", "Set variants beside the first", false,
     &compare_command},
    {"export", in_export, "DB [options]", "Write a campaign as CSV, a row a run", false,
     &export_command},
    {"replay", in_replay, "DB RUN [options]", "Tell the story of one run, or hand it to GDB", false,
     &replay_command},
    {"classify", in_classify, "DB [rules] -o OUT", "Judge the same runs by other rules for output",
     false, &classify_command},
});

} // namespace upset::cli
