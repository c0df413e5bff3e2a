#include "campaign/scorer.hpp"

#include "campaign/child_process.hpp"
#include "common/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>

namespace upset::campaign {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds time_limit(600);

class ScratchFolder {
public:
    ScratchFolder() {
        std::string name = fs::temp_directory_path() / "upset-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), "cannot make " + name);
        }
        path_ = name;
    }
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

/// No name leads out of the folder.
void write_output(const fs::path& folder, const Output& output) {
    const bool is_stream = output.name == "<stdout>" || output.name == "<stderr>";
    const fs::path path =
        folder / (is_stream
                      ? fs::path(output.name.substr(1, output.name.size() - 2))
                      : "files" / (fs::path("/") / output.name).lexically_normal().relative_path());
    fs::create_directories(path.parent_path());
    if (path.has_filename() &&
        !(std::ofstream(path, std::ios::binary) << *output.bytes << std::flush)) {
        throw std::runtime_error("cannot write " + path.string());
    }
}

} // namespace

std::optional<double> parse_score(std::string_view text) {
    text = trim(text);
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && stop == text.end() && !std::isnan(value) ? std::optional(value)
                                                                            : std::nullopt;
}

Scorer::Scorer(const OutputRules& rules, const std::vector<Output>& golden)
    : rules_(&rules), golden_(&golden) {
    const Quality own = run(golden, true);
    if (!own.score) {
        throw InputError(fmt::format("{} gives no score for the golden output itself; let it print "
                                     "one number, and exit with 0",
                                     rules.score.value()));
    }
    if (own.severity != Severity::tolerable) {
        throw InputError(fmt::format("{} scores the golden output itself as {}, which would be "
                                     "egregious; check --min-score and --max-score",
                                     rules.score.value(), *own.score));
    }
}

Quality Scorer::judge(const std::vector<Output>& outputs, std::uint64_t digest) {
    std::unique_lock lock(mutex_);
    if (const auto found = known_.find(digest); found != known_.end()) {
        return found->second;
    }
    lock.unlock();
    const Quality quality = run(outputs, false);
    lock.lock();
    return known_.try_emplace(digest, quality).first->second;
}

/// Each call gets its own copy of the golden output, which the program may then spoil. A fault can
/// give a file any name, so only those of the golden run are written.
Quality Scorer::run(const std::vector<Output>& outputs, bool shows_errors) const {
    const ScratchFolder scratch;
    const fs::path golden_folder = scratch.path() / "golden";
    const fs::path faulty_folder = scratch.path() / "faulty";
    fs::create_directory(faulty_folder);
    for (const Output& expected : *golden_) {
        if (rules_->counts(expected.name)) {
            write_output(golden_folder, expected);
            if (const auto given = std::ranges::find(outputs, expected.name, &Output::name);
                given != outputs.end()) {
                write_output(faulty_folder, *given);
            }
        }
    }
    const std::optional<std::string> answer =
        output_of({rules_->score.value(), golden_folder, faulty_folder}, time_limit, shows_errors);
    const std::optional<double> score = answer ? parse_score(*answer) : std::nullopt;
    const bool is_tolerable = score && *score >= rules_->min_score.value_or(*score) &&
                              *score <= rules_->max_score.value_or(*score);
    return {score, is_tolerable ? Severity::tolerable : Severity::egregious};
}

} // namespace upset::campaign
