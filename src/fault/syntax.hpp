// Faults as text: `target=reg:s1,kind=flip,mask=0x10,at=insn:1000`. Parsers throw InputError, and
// read back exactly what `to_string` writes.
#pragma once

#include "fault/fault.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace upset::fault {

Site parse_site(std::string_view text);
Kind parse_kind(std::string_view text);
Trigger parse_trigger(std::string_view text);
Fault parse_fault(std::string_view text);

/// The faults of one run, separated by spaces.
std::vector<Fault> parse_faults(std::string_view text);

/// A span or period on `clock`: a count, a time with its unit, or `permanent`.
std::uint64_t parse_span(std::string_view text, Clock clock, std::string_view what);

std::string to_string(const Site& site);
std::string to_string(Kind kind);
std::string to_string(const Trigger& trigger);
std::string to_string(const Fault& fault);
std::string to_string(const std::vector<Fault>& faults);
std::string span_to_string(std::uint64_t span, Clock clock);

} // namespace upset::fault
