#include "cli/story.hpp"

#include "campaign/catalog.hpp"
#include "campaign/outcome.hpp"
#include "campaign/text_comparison.hpp"
#include "cli/output_difference.hpp"
#include "common/text.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace upset::cli {
namespace {

using campaign::Ending;
using embedded::Scene;
using report::with_commas;

std::string ending_in_words(const campaign::RunResult& result, const campaign::GoldenRun& golden) {
    switch (result.ending) {
    case Ending::exit:
        return fmt::format(
            "exits with status {}{}", result.code,
            result.code == golden.result.code ? "" : fmt::format(", not {}", golden.result.code));
    case Ending::signal:
        return fmt::format("dies of signal {} ({})", result.code, strsignal(result.code));
    case Ending::detector: return "reaches the detector " + result.detector;
    case Ending::time_limit: return "passes the time limit";
    case Ending::output_limit: return "passes the cap on output";
    default: return "makes the simulator fail";
    }
}

std::string holder_in_words(const store::KeptHolder& holder) {
    const std::string owner = holder.function.empty() ? "" : " of " + holder.function;
    if (!holder.size) {
        return fmt::format("the {}{}{}", holder.name, owner,
                           holder.function.empty() ? fmt::format(", at {:#x}", holder.offset) : "");
    }
    if (holder.kind == "frame") {
        return fmt::format("byte {} of the {}{}", holder.offset, holder.name, owner);
    }
    return fmt::format("byte {} of the {} {}{}{}", holder.offset, holder.kind,
                       holder.kind == "code" || holder.kind == "data" ? "in " : "", holder.name,
                       owner);
}

class Narrator {
public:
    Narrator(const campaign::Catalog* catalog, const SourceReader& read_source)
        : catalog_(catalog), read_source_(read_source) {}

    void heading(const std::string& line) {
        text_ += (text_.empty() ? "" : "\n") + report::printable(line) + '\n';
    }
    void detail(const std::string& line) { text_ += "  " + report::printable(line) + '\n'; }

    void scene(const std::string& title, const std::optional<Scene>& scene) {
        if (scene) {
            heading(fmt::format(
                "{}, after {} instructions{}", title, with_commas(scene->moment),
                scene->guest_time ? " and " + with_commas(*scene->guest_time) + " ns" : ""));
            show(*scene);
        }
    }

    void show(const Scene& scene) {
        if (const campaign::Place* place =
                catalog_ != nullptr ? catalog_->place_of(scene.pc) : nullptr) {
            show(*place);
        }
        detail(fmt::format("{:#x}{}{}", scene.pc, scene.instruction.empty() ? "" : ": ",
                           scene.instruction));
        for (const std::string& remark : scene.remarks) {
            detail(remark);
        }
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    void show(const campaign::Place& place) {
        const bool is_inlined = place.function != place.outer_function;
        detail(fmt::format(
            "in {}{}{}", place.function, is_inlined ? ", inlined into " + place.outer_function : "",
            place.line == 0 ? "" : fmt::format(", at {}:{}", place.file, place.line)));
        const std::string source = place.line == 0 ? "" : read_source_(place.file).value_or("");
        std::string_view rest = source;
        for (std::uint64_t number = 1; !rest.empty(); ++number) {
            const std::string_view line = campaign::take_line(rest);
            if (number == place.line) {
                constexpr std::size_t widest = 160;
                std::string shown(trim(line).substr(0, widest));
                std::ranges::replace(shown, '\t', ' ');
                detail("| " + shown);
            }
        }
    }

    const campaign::Catalog* catalog_;
    const SourceReader& read_source_;
    std::string text_;
};

void tell_course(const store::KeptRun& run, const embedded::Story& story, Narrator& narrator) {
    narrator.scene("Injection", story.injection);
    if (run.holder) {
        narrator.detail("it hits " + holder_in_words(*run.holder));
    }
    narrator.scene("First access", story.first_access);
    const bool parts_at_once =
        story.parting && story.first_effect && story.parting->moment == story.first_effect->moment;
    narrator.scene(story.first_access ? "First divergence" : "First read and divergence",
                   story.first_effect);
    narrator.scene("Another path", parts_at_once ? std::nullopt : story.parting);
    if (story.compared_until) {
        narrator.heading(fmt::format(
            "Still on the golden run's path after {} instructions, where the comparison stops",
            with_commas(*story.compared_until)));
    } else if (story.injection && !story.first_effect) {
        narrator.heading(
            "No divergence: no instruction that retires is changed, or takes a wrong value");
    }
}

} // namespace

std::string story_as_text(const store::KeptRun& run, const embedded::Story& story,
                          const campaign::GoldenRun& golden, const campaign::Catalog* catalog,
                          const SourceReader& read_source) {
    Narrator narrator(catalog, read_source);
    const campaign::RunResult& result = story.result;
    narrator.heading(fmt::format("Run {} on {}: {}{}{}", run.run, run.target, run.outcome,
                                 run.severity.empty() ? "" : ", " + run.severity,
                                 run.score.empty() ? "" : " with a score of " + run.score));
    constexpr std::size_t most_faults = 10;
    const std::vector<std::string_view> faults = split(run.faults, ' ');
    for (std::size_t index = 0; index < std::min(faults.size(), most_faults) && !run.faults.empty();
         ++index) {
        narrator.detail(std::string(faults[index]));
    }
    if (faults.size() > most_faults) {
        narrator.detail(
            fmt::format("and {} more faults", with_commas(faults.size() - most_faults)));
    }
    if (!result.injected) {
        narrator.heading("No fault fires, so this is the golden run");
        return narrator.text();
    }
    if (!story.injection && result.epochs.injection) {
        narrator.heading(
            fmt::format("Injection, after {} instructions", with_commas(*result.epochs.injection)));
    }
    tell_course(run, story, narrator);
    if (!result.corrector.empty()) {
        narrator.heading(fmt::format("Recovery in {}, {} {} after the injection", result.corrector,
                                     with_commas(result.correction_latency.value_or(0)),
                                     story.is_firmware ? "nanoseconds" : "instructions"));
    }
    const auto end = story.end && !result.epochs.end ? story.end->moment : result.epochs.end;
    narrator.heading(fmt::format("End{}; the golden run takes {}",
                                 end ? ", after " + with_commas(*end) + " instructions" : "",
                                 with_commas(golden.instructions)));
    narrator.detail(story.crash.empty() ? "it " + ending_in_words(result, golden) : story.crash);
    if (story.end) {
        narrator.show(*story.end);
    }
    if (result.ending == Ending::exit) {
        narrator.heading("Output");
        for (const std::string& line : output_difference(golden.result.outputs, result.outputs)) {
            narrator.detail(line);
        }
    }
    if (catalog != nullptr && catalog->debug_information() != "dwarf") {
        narrator.heading("Build the program with -g to see source lines and local variables");
    }
    return narrator.text();
}

} // namespace upset::cli
