// The two ways to run a batch: plainly, and from where a survey says that each run branches off.
#pragma once

#include "backend/embedded/worker.hpp"

namespace upset::embedded {

/// Each thread makes its own worker when it first needs one.
class Workers {
public:
    explicit Workers(const Subject& subject) : subject_(subject), workers_(1) {}

    void allow(unsigned count) { workers_.resize(std::max<std::size_t>(workers_.size(), count)); }
    Worker& operator[](unsigned index) {
        std::unique_ptr<Worker>& worker = workers_.at(index);
        if (!worker) {
            worker = std::make_unique<Worker>(subject_);
        }
        return *worker;
    }

private:
    const Subject& subject_;
    std::vector<std::unique_ptr<Worker>> workers_;
};

std::unique_ptr<campaign::Batch> make_batch(const Subject& subject, const Golden& golden,
                                            Workers& workers,
                                            std::span<const campaign::FaultList> runs,
                                            campaign::Acceleration acceleration);

} // namespace upset::embedded
