// The one place that knows which back ends exist.
#pragma once

#include "campaign/description.hpp"
#include "cli/settings.hpp"

namespace upset::cli {

struct ChosenBackend {
    std::unique_ptr<campaign::Backend> backend;
    campaign::Facts facts; ///< which back end and machine it is
};

ChosenBackend backend_of(const Settings& settings, const campaign::Workload& workload);

} // namespace upset::cli
