// The back end that runs programs in the user's gem5, with our modules in it.
#pragma once

#include "campaign/backend.hpp"

namespace upset::gem5 {

struct Setup {
    std::string binary;
    std::string model = "o3"; ///< of a preset: or `atomic`, `timing`, `minor`
    /// Changes to a preset's figures, such as `l1d.size` and `32KiB`, applied in order.
    std::vector<std::pair<std::string, std::string>> settings;
    std::optional<std::string> config_script; ///< the user's own system, in place of a preset
    std::vector<std::string> config_arguments;
};

/// With a configuration script, the workload's command may be empty.
std::unique_ptr<campaign::Backend> make_backend(const campaign::Workload& workload,
                                                const Setup& setup);

} // namespace upset::gem5
