// What a run of firmware amounts to for the system that it controls, after Bosio et al.
#pragma once

#include "campaign/outcome.hpp"

namespace upset::campaign {

enum class Behaviour : std::uint8_t { crash, freeze, degradation, silent };

inline constexpr std::size_t behaviours = 4;
inline constexpr double default_tolerance = 0.05;

/// Of a run that was injected and decided. `has_exited`: it came to an end that the firmware chose.
Behaviour behaviour_of(Outcome outcome, bool has_exited, const Timing& timing, double tolerance);

} // namespace upset::campaign
