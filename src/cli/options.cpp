#include "cli/options.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <array>

namespace upset::cli {
namespace {

constexpr unsigned with_program = in_run | in_sim | in_targets;
constexpr unsigned with_runs = in_run | in_sim;
constexpr unsigned with_rules = in_run | in_classify;
constexpr unsigned with_stored = in_replay | in_classify;

constexpr std::string_view machine = "Machine";
constexpr std::string_view program = "Program";
constexpr std::string_view where = "Where faults strike";
constexpr std::string_view what = "What a fault does";
constexpr std::string_view when = "When faults strike";
constexpr std::string_view count = "How many runs";
constexpr std::string_view listed = "Listed faults";
constexpr std::string_view observed = "What is observed";
constexpr std::string_view rules = "What counts as wrong output";
constexpr std::string_view lossy = "Shortcuts that can change outcomes";
constexpr std::string_view execution = "Execution";
constexpr std::string_view results = "Results";

constexpr auto table = std::to_array<Option>({
    {machine, "backend", "", Value::text, "NAME", in_run | in_targets,
     "embedded (default) or gem5"},
    {machine, "gem5", "", Value::path, "BINARY", in_run | in_targets | with_stored,
     "A gem5 built with our modules"},
    {machine, "gem5-config", "", Value::path, "SCRIPT", in_run | in_targets,
     "Your own gem5 system, in place of a preset"},
    {machine, "gem5-arg", "", Value::list, "ARG", in_run | in_targets,
     "An argument for that script"},
    {machine, "machine", "", Value::name_or_toml, "NAME", with_program,
     "inorder (default), functional, o3, or a FILE.toml; on gem5 o3 (default), minor, timing, "
     "atomic"},
    {machine, "board", "", Value::name_or_toml, "NAME", with_program,
     "For firmware: virt, or a FILE.toml. The machine is then functional by default"},
    {machine, "set", "", Value::assignments, "KEY=VALUE", with_program,
     "Change one figure, as in l1d.size=32KiB"},

    {program, "stdin", "", Value::path, "FILE", with_runs, "Its standard input (default: ours)"},
    {program, "stdin", "", Value::path, "FILE", with_stored, "Where its standard input is now"},
    {program, "sysroot", "", Value::path, "DIR", with_stored, "Where its shared libraries are now"},
    {program, "folder", "", Value::path, "DIR", with_stored,
     "Where to run it (default: where the campaign ran)"},
    {program, "env", "", Value::assignments, "NAME=VALUE", with_runs,
     "Add to its environment, which starts empty"},
    {program, "sysroot", "", Value::path, "DIR", with_program,
     "Where its shared libraries are (default: Debian's)"},
    {program, "detect", "", Value::list, "SYMBOL", with_runs,
     "Reaching this symbol counts as detected"},
    {program, "corrected", "", Value::list, "SYMBOL", in_run,
     "Reaching this symbol counts as a recovery, and the run goes on"},
    {program, "detect-within", "", Value::text, "N", in_run | in_report,
     "Only a detection within N instructions, or for firmware a time, counts towards coverage"},
    {program, "until", "", Value::list, "END", with_runs,
     "When firmware is done: SYMBOL, SYMBOL#K, text:TEXT or time:10ms"},
    {program, "output-var", "", Value::list, "NAME,...", with_runs,
     "Firmware's variables that count as output at its end"},
    {program, "max-instructions", "", Value::text, "N", with_runs,
     "Limit on the fault-free run (default: 10^11)"},
    {program, "timeout-factor", "", Value::text, "X", with_runs,
     "Time limit, in golden runs (default: 4)"},

    {where, "target", "", Value::list, "NAME,...", in_run,
     "Each is sampled by itself; see `upset targets`"},
    {where, "pairs", "", Value::list, "SITE,SITE,...", in_run,
     "One bit in each of two sites, for every pair"},
    {where, "per-field", "", Value::flag, "", in_run,
     "Sample each field of a variable or of a kernel's group by itself"},
    {where, "class-first", "", Value::flag, "", in_run,
     "Draw the register class first, as CHAOS does"},
    {where, "valid-only", "", Value::flag, "", in_run, "Hit only valid cache blocks"},

    {what, "kind", "", Value::list, "KIND", in_run,
     "flip (default), stuck0, stuck1, random, or flip=9,stuck0=1"},
    {what, "bits", "", Value::text, "N|random", in_run, "Different bits of a cell (default: 1)"},
    {what, "mask", "", Value::text, "M", in_run, "Exactly these bits of a cell"},
    {what, "bytes", "", Value::text, "N", in_run, "Different bytes of a block (default: 1)"},
    {what, "duration", "", Value::text, "N|permanent", in_run,
     "How long it lasts (default: a flip 0, a stuck bit permanent)"},
    {what, "period", "", Value::text, "N", in_run, "Start again this long after each start"},

    {when, "window", "", Value::text, "FROM..TO", in_run,
     "Between two triggers, or in a function of this name"},
    {when, "at", "", Value::text, "TRIGGER", in_run,
     "insn:N, cycle:N, time:10ms, pc:SYMBOL#K or pc:SYMBOL#*"},
    {when, "faults-per-run", "", Value::text, "N", in_run, "At independent sites and moments"},
    {when, "probability", "", Value::text, "P", in_run,
     "Of a fault in each cycle (on functional: instruction, or nanosecond on a board)"},

    {count, "tier", "", Value::text, "TIER", in_run,
     "low (384 a target), medium (663, default) or high (16,587)"},
    {count, "runs", "n", Value::text, "N", in_run, "This many a target"},
    {count, "margin", "", Value::text, "E", in_run, "Enough for this margin, as in 1%"},
    {count, "confidence", "", Value::text, "C", in_run, "Of margin and intervals (default: 99%)"},
    {count, "exhaustive", "", Value::flag, "", in_run,
     "Cover every single bit flip, for exact rates"},
    {count, "seed", "", Value::text, "N", in_run, "Decides which faults are drawn (default: 1)"},

    {listed, "fault", "", Value::list, "FAULT", with_runs,
     "As in target=reg:s1,kind=flip,mask=0x10,at=insn:1000"},
    {listed, "faults", "", Value::path, "FILE", in_run, "A line a run, or an exported CSV"},

    {observed, "observe", "", Value::text, "WHAT", in_run,
     "output (default), or program-flow for the hardware's vulnerability"},
    {observed, "observe-timing", "", Value::flag, "", in_run,
     "With program-flow: a change of timing counts too"},

    {rules, "only-output", "", Value::list, "NAME", with_rules,
     "Only this counts: stdout, stderr, a file, or a pattern like *.pgm"},
    {rules, "ignore-output", "", Value::list, "NAME", with_rules, "This does not count"},
    {rules, "ignore-lines", "", Value::list, "REGEX", with_rules,
     "Nor do the lines that match, as for grep -E"},
    {rules, "relative-tolerance", "", Value::text, "X", with_rules,
     "Numbers may be off by this share, as in 1e-6 or 0.1%"},
    {rules, "absolute-tolerance", "", Value::text, "X", with_rules, "And by this much"},
    {rules, "score", "", Value::path, "PROGRAM", with_rules,
     "Gets two folders of output, and prints the quality of an SDC"},
    {rules, "min-score", "", Value::text, "X", with_rules, "An SDC below this is egregious"},
    {rules, "max-score", "", Value::text, "X", with_rules, "An SDC above this is egregious"},

    {lossy, "idle-limit", "", Value::text, "CYCLES", in_run,
     "Give up on a fault that is not accessed for this long"},
    {lossy, "manifestation-limit", "", Value::text, "CYCLES", in_run,
     "Give up on one that has no effect this long after an access"},
    {lossy, "early-switch", "", Value::flag, "", in_run,
     "Go on without the microarchitecture, at the first effect or a limit"},
    {lossy, "gefin", "", Value::text, "NAME", in_run,
     "One of GeFIN's configurations: baseline, early, early-fwd or early-fwd-sw"},

    {execution, "accel", "", Value::text, "MODE", with_runs,
     "exact (default), or none to skip nothing"},
    {execution, "verify", "", Value::text, "P", in_run,
     "Check this share of the runs against --accel none"},
    {execution, "jobs", "j", Value::text, "N", in_run | in_classify,
     "Threads (default: all cores)"},
    {execution, "gdb", "", Value::text, "PORT", in_replay,
     "Wait on loopback for GDB, just before the fault; 0 takes a free port"},
    {execution, "shard", "", Value::text, "I/N", in_run, "Only part I of N, counted from 0"},

    {results, "output", "o", Value::path, "DB", in_run,
     "The database, or a sweep's folder (default: named after the campaign)"},
    {results, "output", "o", Value::path, "DB", in_classify, "The new database"},
    {results, "output", "o", Value::path, "FILE", in_export | in_report | in_compare,
     "Write here, not to standard output"},
    {results, "format", "", Value::text, "FORMAT", in_run | in_classify | in_report | in_compare,
     "text (default), json, html or svg"},
    {results, "details", "", Value::flag, "", in_run | in_classify | in_report,
     "Also tell what to protect, and what failures have in common"},
    {results, "rank-by", "", Value::list, "OUTCOME,...", in_run | in_report,
     "Rank what to protect by these (default: all failures)"},
    {results, "tolerance", "", Value::text, "P", in_run | in_report,
     "How far firmware's timing may stray and be silent (default: 5%)"},
    {results, "predict", "", Value::flag, "", in_run | in_report,
     "Predict undecided runs by GeFIN's rules"},
    {results, "max-rate", "", Value::assignments, "OUTCOME=RATE", in_run | in_classify | in_report,
     "Exit with 1 if an upper bound passes this, as in sdc=2%"},
    {results, "fit-per-mbit", "", Value::text, "X", in_run | in_report,
     "The raw upset rate, from which to give FIT"},
    {results, "counters", "", Value::flag, "", in_run,
     "Keep the performance counters of each run that exits"},
    {results, "stats", "", Value::path, "FILE", in_sim, "Write counters and figures as JSON"},
    {results, "files", "", Value::path, "DIR", in_sim, "Put the files that it writes here"},
});

constexpr auto rivals = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tier", "runs"},
    {"tier", "margin"},
    {"tier", "confidence"},
    {"runs", "margin"},
    {"mask", "bits"},
    {"at", "window"},
    {"at", "probability"},
    {"probability", "faults-per-run"},
    {"pairs", "target"},
    {"pairs", "per-field"},
    {"pairs", "mask"},
    {"pairs", "bits"},
    {"pairs", "bytes"},
    {"pairs", "probability"},
    {"pairs", "faults-per-run"},
    {"fault", "faults"},
    {"exhaustive", "tier"},
    {"exhaustive", "runs"},
    {"exhaustive", "margin"},
    {"gem5-config", "machine"},
    {"gem5-config", "set"},
    {"exhaustive", "detect-within"},
    {"max-rate", "shard"},
    {"gefin", "accel"},
    {"gefin", "idle-limit"},
    {"gefin", "manifestation-limit"},
    {"gefin", "early-switch"},
});

/// A list of faults leaves nothing to draw.
bool makes_idle(std::string_view list, std::string_view other) {
    const Option* first = find_option(in_run, list);
    const Option* second = find_option(in_run, other);
    constexpr std::array drawing{where, what, when, count};
    return first != nullptr && second != nullptr && first->section == listed && other != "seed" &&
           std::ranges::count(drawing, second->section) != 0;
}

} // namespace

bool Option::takes_as_path(std::string_view text) const {
    return value == Value::path || (value == Value::name_or_toml && is_toml_name(text));
}

std::span<const Option> options() {
    return table;
}

const Option* find_option(CommandBit command, std::string_view name) {
    const auto* option = std::ranges::find_if(table, [&](const Option& candidate) {
        return (candidate.commands & command) != 0 && !name.empty() &&
               (candidate.name == name || candidate.letter == name);
    });
    return option == table.end() ? nullptr : option;
}

bool are_rivals(std::string_view first, std::string_view second) {
    const auto in_order = [](std::string_view a, std::string_view b) {
        return makes_idle(a, b) || std::ranges::count(rivals, std::pair(a, b)) != 0;
    };
    return in_order(first, second) || in_order(second, first);
}

bool is_toml_name(std::string_view text) {
    return lower_case(text).ends_with(".toml");
}

} // namespace upset::cli
