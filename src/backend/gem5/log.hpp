// Reads what gem5 prints as it dies.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace upset::gem5 {

/// The last panic, fatal error or failed assertion, or else the last line.
std::string complaint_in(std::string_view log);

/// If gem5 died to report a trap of the guest: the signal that Linux would have sent for it.
std::optional<int> guest_signal_in(std::string_view log);

/// What a fault-free run has done that its own folder cannot show it, if anything.
std::optional<std::string> unconfined_act_in(std::string_view log);

} // namespace upset::gem5
