#include "injection.hh"

#include "base/loader/symtab.hh"
#include "common/numbers.hpp"
#include "common/text.hpp"

namespace gem5::chaos {
namespace {

Addr locate(const std::string& location) {
    if (std::isdigit(static_cast<unsigned char>(location.front()))) {
        return upset::parse_integer(location, "an address");
    }
    const size_t plus = location.rfind('+');
    const std::string name = location.substr(0, plus);
    const auto symbol = loader::debugSymbolTable.find(name);
    if (symbol == loader::debugSymbolTable.end()) {
        throw InputError("the workload has no symbol " + upset::in_quotes(name));
    }
    return symbol->address() + (plus == std::string::npos
                                    ? 0
                                    : upset::parse_integer(location.substr(plus + 1), "an offset"));
}

} // namespace

model::Agenda::Entry entryFor(const model::Trigger& trigger) {
    model::Agenda::Entry entry;
    entry.clock = trigger.clock;
    entry.count = trigger.count;
    entry.pc = trigger.clock == model::Clock::visit ? locate(trigger.location) : 0;
    return entry;
}

model::Agenda::Entry injecting(model::Agenda::Entry entry, Structure& structure,
                               model::Position position, model::Effect effect, OnInjection done) {
    if (effect.kind == model::Kind::flip && entry.duration.span != 0) {
        if (const std::string reason = structure.whyNoFlipLasts(); !reason.empty()) {
            throw InputError(reason);
        }
    }
    // A choice among the valid blocks is made once: later episodes hit the same cell.
    const auto cell = std::make_shared<std::optional<uint64_t>>();
    const uint64_t span = entry.duration.span;
    entry.start = [=, &structure] {
        if (!*cell || !position.among_valid) {
            *cell = structure.choose(position);
        }
        if (!*cell) {
            return;
        }
        done(**cell);
        if (span == 0) {
            structure.strike(**cell, effect.forcing());
        } else {
            const bool isPermanent = span == model::Duration::permanent;
            structure.hold(**cell, isPermanent ? model::Holds::nobody : cell.get(),
                           effect.forcing());
        }
    };
    entry.end = [cell, &structure] {
        if (*cell) {
            structure.release(**cell, cell.get());
        }
    };
    return entry;
}

model::Agenda::Entry injecting(const model::Fault& fault, Structure& structure, OnInjection done) {
    model::Agenda::Entry entry = entryFor(fault.trigger);
    entry.duration = fault.duration;
    return injecting(std::move(entry), structure, model::find_position(structure.layout(), fault),
                     fault.effect, std::move(done));
}

} // namespace gem5::chaos
