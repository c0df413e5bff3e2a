#include "backend/gem5/enumeration.hpp"

#include "campaign/timeline.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

#include <fmt/core.h>

namespace upset::gem5 {
namespace {

constexpr std::uint64_t most_flips = 10'000'000;
/// Keeps gem5 well within its allowance of memory.
constexpr std::uint64_t flips_a_pass = 250'000;

std::vector<fault::Site> sites_of(const campaign::FaultSpace& space, const std::string& target,
                                  std::uint64_t cycles) {
    const unsigned bits = space.groups.front().cell_bits;
    if (space.bits / bits > most_flips / cycles) {
        throw InputError(fmt::format(
            "{} has {} cells over {} cycles, and on gem5 --exhaustive takes a product of up to {}; "
            "narrow the target or the window",
            in_quotes(target), space.bits / bits, cycles, most_flips));
    }
    std::vector<fault::Site> sites;
    for (const campaign::CellGroup& group : space.groups) {
        if (group.cell_bits != bits) {
            throw InputError(fmt::format("the cells of {} differ in width; give --exhaustive "
                                         "reg.int and reg.fp as two targets",
                                         in_quotes(target)));
        }
        for (std::uint64_t cell = 0; cell < group.cells; ++cell) {
            sites.push_back(group.site(cell));
        }
    }
    return sites;
}

} // namespace

campaign::FlipClasses live_flips(Subject& subject, const std::string& target,
                                 std::span<const campaign::TimeSpan> spans) {
    const campaign::Timeline timeline({spans.begin(), spans.end()});
    const campaign::FaultSpace space = subject.system().space(target, {}, {});
    const std::vector<fault::Site> sites = sites_of(space, target, timeline.length());
    const fault::Effect whole_cell{fault::Kind::flip,
                                   ~std::uint64_t{0} >> (64 - space.groups.front().cell_bits)};
    const auto flip = [&](std::uint64_t index) {
        return campaign::FlipClass{index % sites.size(), timeline.moment(index / sites.size()), 1};
    };

    campaign::FlipClasses found{{}, timeline.length()};
    const std::uint64_t count = sites.size() * timeline.length();
    for (std::uint64_t first = 0; first < count; first += flips_a_pass) {
        std::vector<std::string> runs;
        for (std::uint64_t index = first; index < std::min(first + flips_a_pass, count); ++index) {
            const fault::Trigger trigger{fault::Clock::cycle, flip(index).moment, {}};
            runs.push_back(subject.system().translate(
                campaign::FaultList{{sites[flip(index).cell], whole_cell, trigger, {}}}));
        }
        for (std::uint64_t index = first; const Verdict& verdict : subject.watch(runs)) {
            if (verdict.is_live) {
                found.classes.push_back(flip(index));
            }
            ++index;
        }
    }
    return found;
}

} // namespace upset::gem5
