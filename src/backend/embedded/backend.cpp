#include "backend/embedded/batches.hpp"
#include "backend/embedded/flip_classes.hpp"
#include "backend/embedded/program_data.hpp"
#include "backend/embedded/targets.hpp"
#include "backend/embedded/window.hpp"

namespace upset::embedded {
namespace {

class Backend final : public campaign::Backend {
public:
    Backend(const campaign::Workload& workload, const MachineChoice& machine)
        : subject_(workload, machine), workers_(subject_) {}

    [[nodiscard]] fault::Clock clock() const override { return subject_.clock(); }

    [[nodiscard]] sim::Figures figures() const override { return subject_.figures(); }

    [[nodiscard]] std::vector<campaign::TargetDescription> targets() const override {
        return describe_targets(subject_);
    }

    void check(const fault::Fault& fault) const override { arm({fault}, subject_); }

    const campaign::GoldenRun& golden() override { return recorded().summary(); }

    campaign::FaultSpace space(const std::string& target, campaign::SpaceOptions options) override {
        return space_of(target, options, subject_, [this] { return recorded().touched_lines(); });
    }

    [[nodiscard]] std::vector<std::string> fields_of(const std::string& target) const override {
        const auto fields = subject_.data().fields_of(target);
        if (!fields || fields->empty()) {
            return {target};
        }
        std::vector<std::string> names;
        std::ranges::transform(*fields, std::back_inserter(names),
                               [](const program::Lvalue& field) { return "var:" + field.text; });
        return names;
    }

    std::vector<campaign::TimeSpan> spans(const campaign::Window& window) override {
        return spans_of(window, subject_, recorded(), workers_[0].machine());
    }

    std::unique_ptr<campaign::Batch> prepare(std::span<const campaign::FaultList> runs,
                                             unsigned workers) override {
        workers_.allow(workers);
        return make_batch(subject_, recorded(), workers_, runs, subject_.workload().acceleration);
    }

    std::unique_ptr<campaign::Batch> prepare_plainly(std::span<const campaign::FaultList> runs,
                                                     unsigned workers) override {
        workers_.allow(workers);
        return make_batch(subject_, recorded(), workers_, runs, campaign::Acceleration::none);
    }

    const campaign::Catalog* catalog() override { return &recorded().attribution().catalog(); }

    campaign::FlipClasses flip_classes(const std::string& target,
                                       std::span<const campaign::TimeSpan> spans) override {
        return find_flip_classes(target, spans, subject_, recorded(), workers_[0].machine());
    }

private:
    const Golden& recorded() {
        return golden_ ? *golden_ : golden_.emplace(subject_, workers_[0].machine());
    }

    Subject subject_;
    Workers workers_;
    std::optional<Golden> golden_;
};

} // namespace

std::unique_ptr<campaign::Backend> make_backend(const campaign::Workload& workload,
                                                const MachineChoice& machine) {
    return std::make_unique<Backend>(workload, machine);
}

} // namespace upset::embedded
