#include "sim/platform/call.hpp"

namespace upset::sim::os {
namespace {

using Table = std::array<Result (*)(Call&), 512>;

Table make_table() {
    Table table{};
    for (const SystemCalls& group :
         {calls_descriptors(), calls_folders(), calls_memory(), calls_missing(), calls_names(),
          calls_open(), calls_poll(), calls_process(), calls_signals(), calls_status(),
          calls_time(), calls_transfer()}) {
        for (const SystemCall& each : group) {
            table.at(each.number) = each.run;
        }
    }
    return table;
}

} // namespace

Result Call::load_string(std::uint64_t address, std::span<char> text) const {
    for (std::size_t length = 0; length < text.size(); ++length) {
        if (!load(address + length, text[length])) {
            return -EFAULT;
        }
        if (text[length] == '\0') {
            return static_cast<Result>(length);
        }
    }
    return -ENAMETOOLONG;
}

Result Call::lacks(std::string_view feature, int error) const {
    if (state.notes.missing_feature.empty()) {
        state.notes.missing_feature = feature;
    }
    return -error;
}

Result Call::end(Termination::Cause cause, int code) const {
    if (!state.termination) {
        state.termination = {cause, code};
    }
    return -EINTR;
}

Result dispatch(Call& call) {
    static const Table table = make_table();
    const std::uint64_t number = call.cpu.registers[call_number];
    if (number < table.size() && table[number] != nullptr) {
        return table[number](call);
    }
    if (call.state.notes.missing_feature.empty()) {
        call.state.notes.unknown_call = number;
    }
    return call.lacks("system call");
}

} // namespace upset::sim::os
