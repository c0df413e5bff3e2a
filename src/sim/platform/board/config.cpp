#include "sim/platform/board/config.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "sim/memory/user_memory.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace upset::sim::board {
namespace {

constexpr std::uint64_t second = 1'000'000'000;
/// The last page stays empty, so that no access of a 32-bit processor wraps around.
constexpr std::uint64_t highest_end = (std::uint64_t{1} << 32) - page_size;
constexpr std::uint64_t largest_stub = 1 << 20;

/// The keys that share a prefix, such as `ram.main.`. Each is taken out as it is read.
class Section {
public:
    Section(std::map<std::string, std::string>& keys, std::string prefix)
        : keys_(keys), prefix_(std::move(prefix)) {}

    std::optional<std::string> text(const std::string& key) {
        auto node = keys_.extract(prefix_ + key);
        return node ? std::optional(std::move(node.mapped())) : std::nullopt;
    }
    using Parser = std::uint64_t (*)(std::string_view, std::string_view);
    std::optional<std::uint64_t> number(const std::string& key, Parser parse = parse_integer) {
        const auto value = text(key);
        return value ? std::optional(parse(*value, prefix_ + key)) : std::nullopt;
    }
    std::uint64_t required(const std::string& key, Parser parse = parse_integer) {
        if (const auto value = number(key, parse)) {
            return *value;
        }
        throw InputError(fmt::format("the board lacks {}{}; add it", prefix_, key));
    }
    /// The index of the value, by default 0.
    std::size_t choice(const std::string& key, std::initializer_list<std::string_view> choices) {
        const std::string value = lower_case(text(key).value_or(std::string(*choices.begin())));
        const auto* found = std::ranges::find(choices, value);
        if (found == choices.end()) {
            refuse(key, fmt::format("choose {}", fmt::join(choices, " or ")));
        }
        return found - choices.begin();
    }

    /// Calls `read(name, section)` for each `KIND.NAME.`.
    template <class Read>
    void for_each(const std::string& kind, const Read& read) {
        const std::string start = kind + ".";
        for (auto next = keys_.lower_bound(start);
             next != keys_.end() && next->first.starts_with(start);) {
            const std::size_t dot = next->first.rfind('.');
            if (dot < start.size()) {
                throw InputError(
                    fmt::format("the board's {0} needs a name; write [{0}.NAME] above '{1}'", kind,
                                next->first.substr(start.size())));
            }
            Section section(keys_, next->first.substr(0, dot + 1));
            read(next->first.substr(start.size(), dot - start.size()), section);
            section.require_no_other_key();
            next = keys_.lower_bound(start);
        }
    }

    void require_no_other_key() const {
        if (const auto other = keys_.lower_bound(prefix_);
            other != keys_.end() && other->first.starts_with(prefix_)) {
            throw InputError(fmt::format("a board has no key {}; docs/firmware.md lists them",
                                         in_quotes(other->first)));
        }
    }
    [[nodiscard]] bool exists() const {
        const auto first = keys_.lower_bound(prefix_);
        return first != keys_.end() && first->first.starts_with(prefix_);
    }
    [[noreturn]] void refuse(const std::string& key, std::string_view remedy) const {
        throw InputError(fmt::format("the board's {}{} cannot be so; {}", prefix_, key, remedy));
    }

private:
    std::map<std::string, std::string>& keys_;
    std::string prefix_;
};

std::uint64_t parse_rate(std::string_view text, std::string_view what) {
    std::string digits = lower_case(text);
    double scale = 1;
    for (const auto& [unit, factor] :
         {std::pair("ghz", 1e9), {"mhz", 1e6}, {"khz", 1e3}, {"hz", 1}}) {
        if (digits.ends_with(unit)) {
            digits.resize(digits.rfind(unit));
            scale = factor;
            break;
        }
    }
    const double rate = (parse_real(trim(digits), what) * scale) + 0.5;
    if (rate < 1000 || rate > second + 1) {
        throw InputError(
            fmt::format("the board's {} cannot be {}; give from 1kHz to 1GHz", what, text));
    }
    return static_cast<std::uint64_t>(rate);
}

Region read_region(const std::string& name, Section& section, bool is_flash) {
    const Region region{name, section.required("start"), section.required("size", parse_size),
                        is_flash};
    if (region.size == 0 || region.start % page_size != 0 || region.size % page_size != 0) {
        section.refuse("start or size", "make both a multiple of 4KiB, rounding the size up");
    }
    if (region.start >= highest_end || region.size > highest_end - region.start) {
        section.refuse("size", fmt::format("memory must end by {:#x}", highest_end));
    }
    return region;
}

Stub read_stub(const std::string& name, Section& section) {
    Stub stub{{name, section.required("address"), section.number("size", parse_size).value_or(4)},
              section.number("value").value_or(0)};
    constexpr std::array kinds{Stub::Kind::storage, Stub::Kind::constant, Stub::Kind::output};
    stub.kind = kinds.at(section.choice("kind", {"storage", "constant", "output"}));
    if (stub.place.size == 0 || stub.place.size > largest_stub) {
        section.refuse("size", "give from 1 byte to 1MiB");
    }
    const std::uint64_t bytes = stub.place.size > 8 ? 4 : stub.place.size;
    if (bytes < 8 && stub.value >> (8 * bytes) != 0) {
        section.refuse("value", fmt::format("it must fit in {} bytes", bytes));
    }
    return stub;
}

TimedInput read_input(Section& section, const Config& config) {
    TimedInput input;
    input.time = section.required("time", parse_nanoseconds);
    if (const auto name = section.text("register")) {
        const auto stub = std::ranges::find_if(
            config.stubs, [&](const Stub& each) { return each.place.name == *name; });
        if (stub == config.stubs.end() || stub->place.size > 8) {
            section.refuse("register", "name a [register.NAME] of up to 8 bytes");
        }
        input.stub = stub - config.stubs.begin();
        input.value = section.required("value");
    }
    if (const auto source = section.number("interrupt")) {
        if (*source == 0 || *source >= Config::interrupt_sources || !config.plic) {
            section.refuse("interrupt", "name a source of the PLIC, from 1 to 95");
        }
        input.interrupt = *source;
    }
    input.text = without_escapes(section.text("text").value_or(""));
    return input;
}

/// A device that was not asked for gives way to what was.
void place_devices(Section& top, Config& config) {
    std::vector<Region> places = config.regions;
    for (const Stub& stub : config.stubs) {
        places.push_back(stub.place);
    }
    const auto find_overlap = [&](const Region& region) {
        return std::ranges::find_if(places, [&](const Region& other) {
            return &other != &region &&
                   (other.holds(region.start, 1) || region.holds(other.start, 1));
        });
    };
    std::vector<std::optional<Region>*> unasked;
    for (auto* device : {&config.clint, &config.plic, &config.uart, &config.finisher}) {
        const std::string name = device->value().name;
        if (const auto address = top.text(name); !address) {
            unasked.push_back(device);
        } else if (lower_case(*address) == "none") {
            device->reset();
        } else {
            device->value().start = parse_integer(*address, name);
            places.push_back(device->value());
        }
    }
    for (const Region& place : places) {
        if (const auto other = find_overlap(place); other != places.end()) {
            throw InputError(fmt::format("the board's {} and {} overlap; move one of them",
                                         in_quotes(place.name), in_quotes(other->name)));
        }
    }
    for (auto* device : unasked) {
        if (find_overlap(device->value()) != places.end()) {
            device->reset();
        }
    }
}

Watchdog read_watchdog(Section& section, const Config& config) {
    const Watchdog watchdog{section.required("address"),
                            section.required("timeout", parse_nanoseconds), section.number("key"),
                            section.choice("start", {"reset", "feed"}) == 0};
    if (std::ranges::any_of(config.regions, [&](const Region& region) {
            return region.holds(watchdog.address, 1);
        })) {
        section.refuse("address", "put it outside RAM and flash");
    }
    return watchdog;
}

} // namespace

Config Config::make(const Figures& figures) {
    std::map<std::string, std::string> keys;
    for (const auto& [key, value] : figures) {
        keys[key] = value;
    }
    Section top(keys, "");
    Config config;
    config.clock_rate = top.number("clock", parse_rate).value_or(config.clock_rate);
    config.timer_rate = top.number("timer", parse_rate).value_or(config.timer_rate);
    for (const bool is_flash : {false, true}) {
        top.for_each(is_flash ? "flash" : "ram", [&](const std::string& name, Section& section) {
            config.regions.push_back(read_region(name, section, is_flash));
        });
        if (config.regions.empty()) {
            config.regions.push_back({"ram", 0x8000'0000, 128 << 20});
        }
    }
    std::ranges::sort(config.regions, {}, &Region::start);
    top.for_each("register", [&](const std::string& name, Section& section) {
        config.stubs.push_back(read_stub(name, section));
    });
    place_devices(top, config);
    top.for_each("input", [&](const std::string& /*name*/, Section& section) {
        config.inputs.push_back(read_input(section, config));
    });
    std::ranges::stable_sort(config.inputs, {}, &TimedInput::time);
    if (Section section(keys, "watchdog."); section.exists()) {
        config.watchdog = read_watchdog(section, config);
    }
    top.require_no_other_key();
    return config;
}

std::uint64_t Config::period() const {
    return (second + (clock_rate / 2)) / clock_rate;
}

std::uint64_t Config::memory_end() const {
    return regions.back().start + regions.back().size;
}

} // namespace upset::sim::board
