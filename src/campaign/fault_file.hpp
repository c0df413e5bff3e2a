// Reads a `--faults` file: a line a run, or a CSV table with a `faults` column.
#pragma once

#include "campaign/plan.hpp"

namespace upset::campaign {

/// `text` is the file's UTF-8 content. Throws InputError, which starts with `name` and the line.
std::vector<PlannedRun> read_fault_file(const Backend& backend, std::string_view text,
                                        const std::string& name);

} // namespace upset::campaign
