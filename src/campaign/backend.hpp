// What a back end gives a campaign: its fault space, the golden run, and faulty runs.
#pragma once

#include "campaign/attribution.hpp"
#include "common/error.hpp"
#include "fault/fault.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

namespace upset::campaign {

class Catalog;

/// One stream or written file. Equal pointers stand for equal bytes, which saves comparing them.
struct Output {
    std::string name; ///< `<stdout>`, `<stderr>` or the file's path
    std::shared_ptr<const std::string> bytes;
};

enum class Ending : std::uint8_t {
    exit,     ///< `code` is the exit status
    signal,   ///< `code` is the Linux signal number; SIGABRT is an abort
    detector, ///< reached the `--detect` symbol in `detector`
    time_limit,
    output_limit,
    simulator_failure, ///< gem5's own assertion
    divergence,        ///< under Observer::program_flow: left the golden run's flow
    idle_limit,        ///< cut off before any access to the fault
    manifestation_limit,
};

/// Stands in `RunResult::detector` for a board's watchdog.
inline constexpr const char* watchdog_name = "watchdog";

/// The events that divide a run into GeFIN's epochs. Each is absent if it did not happen, or if the
/// back end cannot tell.
struct Epochs {
    std::optional<std::uint64_t> injection;
    std::optional<std::uint64_t> first_access; ///< a faulty bit is read, overwritten or discarded
    std::optional<std::uint64_t> first_effect; ///< the program flow differs
    std::optional<std::uint64_t> end;          ///< absent after a timeout

    bool operator==(const Epochs&) const = default;
};

/// What a run's first fault hit, where a structure's cells serve different ends.
enum class Part : std::uint8_t {
    none,
    unused,        ///< a free register or queue entry, or an invalid block
    architectural, ///< a physical register in the commit map
    in_flight,     ///< a physical register or a queue entry of an instruction in the pipeline
    instructions,  ///< an L2 block that a fetch brought in
    data,
};

/// By the names of CHAOS's table II.
using Counters = std::map<std::string, std::uint64_t>;

/// How a run of firmware kept time. The figures are shares of the golden run.
struct Timing {
    double deviation = 0; ///< of the run's length or of any task's progress, whichever is largest
    double stall = 0;     ///< the longest time without a change of task, beyond the golden run's
    std::string task;     ///< the one that deviated most, if any did

    bool operator==(const Timing&) const = default;
};

/// What a run did. No field but `decided_by` may depend on how the run was accelerated.
struct RunResult {
    bool injected = false; ///< at least one of its faults fired, on a site that existed
    Ending ending = Ending::exit;
    int code = 0;
    std::string detector;
    std::optional<std::uint64_t> pc; ///< where a signal or a detector ended it
    /// From the first injection to that point: instructions, or for firmware nanoseconds.
    std::optional<std::uint64_t> latency;
    std::vector<Output> outputs; ///< sorted by name; only after an exit, or at a detector
    std::string decided_by;      ///< the step that settled the run
    Epochs epochs;               ///< in retired instructions
    Epochs epoch_cycles;         ///< on a machine that counts them, and without the end
    Part part = Part::none;
    Counters counters;             ///< only under `Workload::counters`, and when the run exited
    Holding holding;               ///< of the first fault's lowest byte, at its injection
    const Place* reader = nullptr; ///< the first instruction that consumed a faulty bit
    std::string corrector;         ///< the first `--corrected` symbol that it reached
    std::optional<std::uint64_t> correction_latency; ///< counted like `latency`
    std::optional<Timing> timing;                    ///< only of firmware
};

struct InputDigest {
    std::string name;
    std::string digest;
};

struct GoldenRun {
    RunResult result;
    std::uint64_t instructions = 0;
    std::uint64_t duration = 0;      ///< on the back end's sampling clock
    std::vector<InputDigest> inputs; ///< the program and everything that it read
    /// No output is ever changed or removed, so at any moment each is a start of its final bytes.
    bool only_appends = false;
};

struct TargetDescription {
    std::string name;
    std::uint64_t bits = 0;
    std::string summary;
    bool is_default = false;
};

/// Cells of one width, such as the integer registers or the bytes of a cache.
struct CellGroup {
    std::uint64_t cells = 0;
    unsigned cell_bits = 0; ///< 1 to 64
    /// Cells [k * n, (k + 1) * n) are the k-th cache block, within which `--bytes` draws.
    std::uint64_t cells_per_block = 1;
    std::function<fault::Site(std::uint64_t)> site; ///< thread-safe
};

struct FaultSpace {
    std::vector<CellGroup> groups; ///< `reg` has two, one for each class
    /// The bits of the whole target. The groups hold fewer only under `touched_only`, and then
    /// every single fault in the rest is masked. Under `valid_only` they hold a larger, virtual
    /// range that the back end folds onto the valid blocks at the moment of injection.
    std::uint64_t bits = 0;
    bool touched_only = false; ///< whether each wish below applied to this target
    bool valid_only = false;
    std::string condition{}; ///< if its sites exist only at times: what its rates hold for
};

struct SpaceOptions {
    bool touched_only = false; ///< memory: leave out what the golden run never touches
    bool valid_only = false;   ///< caches: hit valid blocks only
};

/// Moments `from` to `to`, the last excluded, on the sampling clock.
struct TimeSpan {
    std::uint64_t from = 0;
    std::uint64_t to = 0;
};

/// Flips of one cell at `weight` moments, `moment` among them. For each bit they have one outcome.
struct FlipClass {
    std::uint64_t cell = 0; ///< counted through the target's groups, whose cells have one width
    std::uint64_t moment = 0;
    std::uint64_t weight = 0;
};

struct FlipClasses {
    std::vector<FlipClass> classes; ///< every flip outside them is masked
    std::uint64_t moments = 0;      ///< at which a fault fires: not those in the last instruction
};

struct TriggerWindow {
    std::optional<fault::Trigger> from;
    std::optional<fault::Trigger> to;
};
struct FunctionWindow {
    std::string name;
};
using Window = std::variant<TriggerWindow, FunctionWindow>;

using FaultList = std::vector<fault::Fault>;

/// Takes the result of the run at an index of the batch. Each task calls its own, from its own
/// thread.
using ResultSink = std::function<void(std::size_t, RunResult)>;

/// Runs that a back end has studied together, and split into tasks.
class Batch {
public:
    virtual ~Batch() = default;
    [[nodiscard]] virtual std::size_t tasks() const = 0;
    /// Tasks are best started in order. No two concurrent calls share a `worker`, which is below
    /// the `workers` given to `prepare`. After a stop request, results may be missing.
    virtual void run(std::size_t task, unsigned worker, const ResultSink& sink) = 0;
};

/// Whatever the user can put right is thrown as InputError.
class Backend {
public:
    virtual ~Backend() = default;

    /// The clock on which moments are sampled: `cycle` or `instruction`.
    [[nodiscard]] virtual fault::Clock clock() const = 0;
    /// The machine's figures as keys and values, which are part of a campaign's identity.
    [[nodiscard]] virtual std::vector<std::pair<std::string, std::string>> figures() const = 0;
    /// Needs no golden run.
    [[nodiscard]] virtual std::vector<TargetDescription> targets() const = 0;
    /// Refuses a fault that cannot be honoured. Needs no golden run.
    virtual void check(const fault::Fault& fault) const = 0;

    /// Makes the golden run at the first call.
    virtual const GoldenRun& golden() = 0;
    /// Makes the golden run only if `touched_only` applies.
    virtual FaultSpace space(const std::string& target, SpaceOptions options) = 0;
    /// A target for each field of one that is the program's data. Any other stays as it is.
    [[nodiscard]] virtual std::vector<std::string> fields_of(const std::string& /*target*/) const {
        throw InputError("this back end knows no fields; leave out --per-field");
    }
    /// The part of the golden run that `window` covers: sorted, disjoint and not empty.
    virtual std::vector<TimeSpan> spans(const Window& window) = 0;
    /// `runs` must outlive the batch. Only one batch exists at a time.
    virtual std::unique_ptr<Batch> prepare(std::span<const FaultList> runs, unsigned workers) = 0;
    /// The same without any acceleration, whatever the workload says.
    virtual std::unique_ptr<Batch> prepare_plainly(std::span<const FaultList> /*runs*/,
                                                   unsigned /*workers*/) {
        throw InputError("this back end cannot check itself; leave out --verify");
    }
    /// All single flips of a target within `spans`.
    virtual FlipClasses flip_classes(const std::string& /*target*/,
                                     std::span<const TimeSpan> /*spans*/) {
        throw InputError("this back end cannot enumerate faults; leave out --exhaustive");
    }
    /// What names the program's code, if anything does. Makes the golden run.
    virtual const Catalog* catalog() { return nullptr; }
};

/// Each takes the exact shortcuts of the one before, and more.
enum class Acceleration : std::uint8_t {
    none,
    prune,      ///< a fault that nothing reads costs no run; the others run from the start
    start_late, ///< and those branch off the golden run
    exact,
};

enum class Observer : std::uint8_t {
    output,
    program_flow,       ///< a run ends at the first instruction that differs
    timed_program_flow, ///< or that retires in another cycle
};

/// GeFIN's ways to save time that can change an outcome. Limits are in cycles.
struct LossyModes {
    std::optional<std::uint64_t> idle_limit;          ///< from the injection to the first access
    std::optional<std::uint64_t> manifestation_limit; ///< from there to the first effect
    /// Goes on without the microarchitecture at the first effect, and at a limit in place of
    /// stopping there.
    bool early_switch = false;

    bool operator==(const LossyModes&) const = default;
};

/// The program under test and the limits on it, which mean the same to every back end.
struct Workload {
    std::vector<std::string> command;      ///< the program's path, then its arguments
    std::vector<std::string> environment;  ///< NAME=VALUE; nothing is inherited from the host
    std::optional<std::string> stdin_file; ///< by default our own stdin, if the program reads it
    std::string sysroot = "/usr/riscv64-linux-gnu";
    std::vector<std::string> detectors;
    std::vector<std::string> correctors; ///< symbols that a run notes, and goes on from
    double timeout_factor = 4;
    std::uint64_t max_instructions = 100'000'000'000; ///< of a fault-free run
    Acceleration acceleration = Acceleration::exact;
    bool counters = false;
    Observer observer = Observer::output;
    LossyModes lossy;
    /// After a request, `golden`, `spans` and `prepare` throw Interrupted, and tasks return early.
    std::stop_token stop;
};

struct Interrupted : std::exception {};

} // namespace upset::campaign
