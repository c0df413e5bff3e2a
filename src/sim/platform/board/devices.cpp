#include "sim/platform/board/devices.hpp"
#include "sim/isa/values.hpp"

namespace upset::sim::board {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

namespace uart {
enum Register : std::uint8_t { data, enable, cause, line, modem, line_status, modem_status };
constexpr std::uint8_t on_input = 1;
constexpr std::uint8_t on_empty = 2;
constexpr std::uint8_t input_cause = 4;
constexpr std::uint8_t empty_cause = 2;
constexpr std::uint8_t shows_divisor = 0x80;
} // namespace uart

} // namespace

std::uint64_t ticks_in(std::uint64_t nanoseconds, std::uint64_t rate) {
    return (nanoseconds / second * rate) + (nanoseconds % second * rate / second);
}

bool BusAccess::use(std::uint64_t start, unsigned bytes, std::uint64_t& contents) {
    if (offset - start >= bytes || offset - start + size > bytes) {
        return false;
    }
    const auto shift = static_cast<unsigned>(8 * (offset - start));
    const std::uint64_t mask = low_bits(8 * size) << shift;
    if (is_store) {
        contents = (contents & ~mask) | (value << shift & mask);
    } else {
        value = (contents & mask) >> shift;
    }
    return true;
}

bool Clint::access(BusAccess& access, std::uint64_t ticks) {
    access.use(0, 4, software_interrupt);
    software_interrupt &= 1;
    access.use(0x4000, 8, compare);
    std::uint64_t now = time.at(ticks);
    const bool uses_time = access.use(0xbff8, 8, now);
    time.set(now, ticks);
    return uses_time;
}

/// The count is taken not to wrap around.
std::uint64_t Clint::due_time(std::uint64_t rate) const {
    const __int128_t ticks = __int128_t{compare} - static_cast<std::int64_t>(time.offset);
    if (ticks <= 0) {
        return 0;
    }
    // Every trap asks, and a division of 128 bits is slow.
    const __int128_t due =
        second % rate == 0 ? ticks * (second / rate) : ((ticks * second) + rate - 1) / rate;
    return due > never / 2 ? never : static_cast<std::uint64_t>(due);
}

/// The registers of the supervisor's context read as 0.
void Plic::access(BusAccess& access) {
    const auto use_byte = [&](std::uint64_t start, std::uint8_t& byte) {
        std::uint64_t word = byte;
        access.use(start, 4, word);
        byte = word % 8;
    };
    const auto use_sources = [&](std::uint64_t start, Sources& sources) {
        if (const std::uint64_t first = (access.offset - start) / 4 * 32; first < sources.size()) {
            const Sources mask = Sources(0xffff'ffff) << first;
            std::uint64_t word = ((sources & mask) >> first).to_ullong();
            access.use(start + (first / 8), 4, word);
            sources = (sources & ~mask) | (Sources(word) << first);
        }
    };
    if (access.offset / 4 - 1 < priorities_.size() - 1) {
        use_byte(access.offset / 4 * 4, priorities_.at(access.offset / 4));
    }
    Sources read_only = pending_;
    use_sources(0x1000, read_only);
    use_sources(0x2000, enabled_);
    use_byte(0x20'0000, threshold_);
    if (access.offset != 0x20'0004) {
        return;
    }
    if (!access.is_store) {
        access.value = best_source();
        pending_.reset(access.value);
        claimed_[access.value] = access.value != 0;
    } else if (const auto source = static_cast<std::uint32_t>(access.value);
               source < claimed_.size()) {
        claimed_.reset(source);
    }
}

unsigned Plic::best_source() const {
    const Sources asking = pending_ & enabled_ & ~claimed_;
    unsigned best = 0;
    std::uint8_t highest = threshold_;
    for (unsigned source = 1; asking.any() && source < asking.size(); ++source) {
        if (asking[source] && priorities_.at(source) > highest) {
            best = source;
            highest = priorities_.at(source);
        }
    }
    return best;
}

std::uint8_t Uart::cause(bool has_input) const {
    if ((written_[uart::enable] & uart::on_input) != 0 && has_input) {
        return uart::input_cause;
    }
    return (written_[uart::enable] & uart::on_empty) != 0 && reports_empty_ ? uart::empty_cause
                                                                            : no_cause;
}

Uart::Effect Uart::access(BusAccess& access, std::optional<char> next) {
    std::uint64_t index = access.offset % 8;
    if (index <= uart::enable && (written_[uart::line] & uart::shows_divisor) != 0) {
        index += 8;
    }
    if (index == uart::data && !access.is_store) {
        access.value = static_cast<std::uint8_t>(next.value_or(0));
        return next ? Effect::receives : Effect::none;
    }
    if (index == uart::data) {
        reports_empty_ = true;
        return Effect::sends;
    }
    if (!access.is_store) {
        access.value = read(index, next.has_value());
        return Effect::none;
    }
    if (index == uart::enable) {
        reports_empty_ =
            reports_empty_ || (access.value & ~written_.at(index) & uart::on_empty) != 0;
    }
    written_.at(index) = access.value & (index == uart::enable ? 0x0f : 0xff);
    return Effect::none;
}

std::uint8_t Uart::read(std::uint64_t offset, bool has_input) {
    constexpr std::uint8_t has_queues = 0xc0;
    constexpr std::uint8_t sender_is_empty = 0x60;
    constexpr std::uint8_t peer_is_ready = 0xb0;
    switch (offset) {
    case uart::cause: {
        const std::uint8_t shown = cause(has_input);
        reports_empty_ = reports_empty_ && shown != uart::empty_cause;
        return shown | ((written_[uart::cause] & 1) != 0 ? has_queues : 0);
    }
    case uart::line_status: return sender_is_empty | (has_input ? 1 : 0);
    case uart::modem_status: return peer_is_ready;
    default: return written_.at(offset);
    }
}

} // namespace upset::sim::board
