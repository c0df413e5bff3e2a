// The steps that can decide a run, by the names under which results keep them.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace upset::campaign::step {

inline constexpr std::string_view plan = "plan";
inline constexpr std::string_view prune = "prune";
inline constexpr std::string_view start_late = "start-late";
inline constexpr std::string_view hand_over = "hand-over";
inline constexpr std::string_view slice = "slice";
inline constexpr std::string_view converge = "converge";
inline constexpr std::string_view carry = "carry";
inline constexpr std::string_view hang = "hang";
inline constexpr std::string_view share = "share";
inline constexpr std::string_view simulation = "simulation";

inline std::string_view meaning_of(std::string_view step) {
    using Meaning = std::pair<std::string_view, std::string_view>;
    constexpr std::array<Meaning, 10> meanings{{
        {plan, "no fault was drawn"},
        {prune, "nothing read the fault"},
        {start_late, "simulated in full from the fault on"},
        {hand_over, "simulated to its end without the timing model"},
        {slice, "simulated to its end with only the faulty cache sets"},
        {converge, "simulated until it equalled the golden run"},
        {carry, "skipped stretches that did not read the difference"},
        {hang, "came back to a state that it had been in"},
        {share, "the same experiment as another run"},
        {simulation, "simulated in full from the start"},
    }};
    const auto* found = std::ranges::find(meanings, step, &Meaning::first);
    return found == meanings.end() ? "" : found->second;
}

} // namespace upset::campaign::step
