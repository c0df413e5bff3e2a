#include "fault/chaos.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/episodes.hpp"

#include <algorithm>
#include <cmath>

namespace upset::fault {
namespace {

double checked_share(double share, const std::string& name) {
    if (std::isnan(share) || share < 0 || share > 1) {
        throw InputError(name + " must be from 0 to 1, not " + std::to_string(share));
    }
    return share;
}

std::optional<Kind> parse_type(const std::string& type) {
    for (const Kind kind : {Kind::flip, Kind::stuck0, Kind::stuck1}) {
        if (type == chaos_name(kind)) {
            return kind;
        }
    }
    if (type != "random") {
        throw InputError("unknown faultType " + in_quotes(type) +
                         "; use bit_flip, stuck_at_zero, stuck_at_one or random");
    }
    return std::nullopt;
}

void check_mask(const ChaosSettings& settings, unsigned width) {
    if (width < 64 && settings.mask >> width != 0) {
        throw InputError("faultMask does not fit a cell of " + std::to_string(width) + " bits");
    }
    const bool is_unused = settings.bits == 0 && settings.mask != 0;
    if (settings.bits != -1 && !is_unused &&
        (settings.bits < 1 || settings.bits > static_cast<int>(width))) {
        throw InputError("bitsToChange must be from 1 to " + std::to_string(width) +
                         ", or -1 for a random number, not " + std::to_string(settings.bits));
    }
}

} // namespace

std::uint64_t parse_chaos_mask(std::string_view text) {
    const std::string digits(trim(text));
    const bool is_binary = !digits.empty() && digits.find_first_not_of("01") == std::string::npos;
    return parse_integer(is_binary ? "0b" + digits : digits, "faultMask");
}

std::string_view chaos_name(Kind kind) {
    switch (kind) {
    case Kind::stuck0: return "stuck_at_zero";
    case Kind::stuck1: return "stuck_at_one";
    default: return "bit_flip";
    }
}

ChaosSource::ChaosSource(const ChaosSettings& settings, unsigned width, Random random)
    : settings_(settings), gaps_(checked_share(settings.probability, "probability")),
      random_(random), kind_(parse_type(settings.type)) {
    check_mask(settings, width);
    if (settings.last_clock != 0 && settings.last_clock < settings.first_clock) {
        throw InputError("lastClock comes before firstClock; make it later, or 0 for no end");
    }
    const double sum = checked_share(settings.weights[0], "bitFlipProb") +
                       checked_share(settings.weights[1], "stuckAtZeroProb") +
                       checked_share(settings.weights[2], "stuckAtOneProb");
    if (std::abs(sum - 1) > 1e-6) {
        replaced_weights_ = true;
        settings_.weights = ChaosSettings{}.weights;
    }
    if (kind_ == Kind::flip && settings.span != 0) {
        throw InputError("faultDuration is for stuck bits; list a flip that lasts under faults");
    }
    check_duration(duration_of(kind_.value_or(Kind::stuck0)));
}

bool ChaosSource::covers(std::uint64_t cycle) const {
    return cycle >= settings_.first_clock &&
           (settings_.last_clock == 0 || cycle <= settings_.last_clock);
}

std::uint64_t ChaosSource::draw_cycle(std::uint64_t cycle) {
    const std::uint64_t drawn =
        later_by(std::max(cycle, settings_.first_clock), gaps_.draw(random_));
    return covers(drawn) ? drawn : never;
}

Kind ChaosSource::draw_kind() {
    return kind_ ? *kind_ : fault::draw_kind(random_, settings_.weights);
}

std::uint64_t ChaosSource::draw_mask(unsigned width) {
    if (settings_.mask != 0) {
        return settings_.mask;
    }
    return fault::draw_mask(random_, width, settings_.bits < 0 ? random_bits : settings_.bits);
}

Duration ChaosSource::duration_of(Kind kind) const {
    const bool has_span = kind != Kind::flip && settings_.span != 0;
    return {has_span ? settings_.span : default_span(kind), settings_.period};
}

} // namespace upset::fault
