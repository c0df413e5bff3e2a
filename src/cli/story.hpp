// The story of one run, as text for a terminal.
#pragma once

#include "backend/embedded/replay.hpp"
#include "store/run_lookup.hpp"

namespace upset::cli {

/// Gives the text of a source file, if it can be had.
using SourceReader = std::function<std::optional<std::string>(const std::string&)>;

/// `catalog` may be null.
std::string story_as_text(const store::KeptRun& run, const embedded::Story& story,
                          const campaign::GoldenRun& golden, const campaign::Catalog* catalog,
                          const SourceReader& read_source);

} // namespace upset::cli
