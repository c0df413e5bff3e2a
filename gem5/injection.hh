// Puts one fault on a clock's agenda, to be injected or only watched.
#pragma once

#include "structure.hh"
#include "thread_clock.hh"

namespace gem5::chaos {

/// Called each time that a fault is about to change a cell.
using OnInjection = std::function<void(uint64_t cell)>;

/// An entry with a trigger's clock, count and address. Throws InputError for an unknown symbol.
model::Agenda::Entry entryFor(const model::Trigger& trigger);

/// Gives an entry its actions. Throws InputError for an effect that gem5 cannot honour.
model::Agenda::Entry injecting(model::Agenda::Entry entry, Structure& structure,
                               model::Position position, model::Effect effect, OnInjection done);

/// The entry for a fault whose site lies in `structure`.
model::Agenda::Entry injecting(const model::Fault& fault, Structure& structure, OnInjection done);

} // namespace gem5::chaos
