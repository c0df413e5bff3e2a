// The Python of driver/, which the build embeds, so that gem5 needs no file of ours at run time.
#pragma once

#include <map>
#include <string>

namespace upset::gem5 {

/// By the name of the module.
std::map<std::string, std::string> driver_sources();

} // namespace upset::gem5
