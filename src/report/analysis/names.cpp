#include "report/analysis/names.hpp"

#include <cstring>

namespace upset::report {

using campaign::Holder;

std::string variable_of(const Run& run) {
    const Holder* const holder = run.holding.holder;
    if (holder == nullptr) {
        return {};
    }
    switch (holder->kind) {
    case Holder::Kind::frame: return holder->name + " of " + holder->function;
    case Holder::Kind::code: return "code of " + holder->name;
    case Holder::Kind::stack:
    case Holder::Kind::heap: return "(" + std::string(name_of(holder->kind)) + ")";
    case Holder::Kind::data: return "(" + (holder->name.empty() ? "data" : holder->name) + ")";
    case Holder::Kind::variable:
    case Holder::Kind::local: break;
    }
    return holder->function.empty() ? holder->name : holder->name + " in " + holder->function;
}

std::string function_of(const Run& run) {
    return run.reader == nullptr ? "" : run.reader->function;
}

std::string line_name(const std::string& file, std::uint64_t line) {
    return file.substr(file.rfind('/') + 1) + ":" + std::to_string(line);
}

std::string line_of(const Run& run) {
    return run.reader == nullptr || run.reader->line == 0
               ? ""
               : line_name(run.reader->file, run.reader->line);
}

std::string cause_of(const Run& run) {
    if (run.signal) {
        const char* const name = sigabbrev_np(static_cast<int>(*run.signal));
        const std::string signal =
            name ? "SIG" + std::string(name) : "signal " + std::to_string(*run.signal);
        return run.end && !run.end->function.empty() ? signal + " in " + run.end->function : signal;
    }
    if (!run.detector.empty()) {
        return "reached " + std::string(run.detector);
    }
    if (run.exit_status) {
        return run.outcome == campaign::Outcome::detected
                   ? "exit status " + std::to_string(*run.exit_status)
                   : "";
    }
    return std::string(run.ending);
}

std::string register_of(const Run& run) {
    const fault::Fault* const fault = run.only_fault();
    return fault && fault->site.structure == "reg" ? fault->site.position : "";
}

std::vector<std::string> debug_advice(const Summary& summary) {
    const std::string given = summary.fact(campaign::key::debug_information);
    if (given == "symbols") {
        return {"The program has no debug information, so names come from its symbols. Building it "
                "with -g would add source lines, inlined functions and local variables, and "
                "change no outcome."};
    }
    if (given == "none") {
        return {"The program has no symbols. Building it with -g, and not stripping it, would name "
                "its functions, variables and source lines."};
    }
    return {};
}

} // namespace upset::report
