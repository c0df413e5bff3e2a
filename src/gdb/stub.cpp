#include "gdb/stub.hpp"

#include "common/text.hpp"
#include "gdb/execution.hpp"
#include "gdb/hex.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace upset::gdb {
namespace {

constexpr const char* done = "OK";
constexpr const char* failed = "E01";
constexpr const char* unsupported = "";

/// Empty unless `text` is `count` numbers between commas.
std::vector<std::uint64_t> numbers_in(std::string_view text, std::size_t count) {
    std::vector<std::uint64_t> numbers;
    for (const std::string_view part : split(text, ',')) {
        const std::optional<std::uint64_t> number = number_in(part);
        if (!number) {
            return {};
        }
        numbers.push_back(*number);
    }
    numbers.resize(numbers.size() == count ? count : 0);
    return numbers;
}

std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
    const std::size_t place = std::min(text.find(separator), text.size());
    return {text.substr(0, place), text.substr(std::min(place + 1, text.size()))};
}

/// `range` is `OFFSET,LENGTH`.
std::string part_of(std::string_view whole, std::string_view range) {
    const std::vector<std::uint64_t> numbers = numbers_in(range, 2);
    if (numbers.empty()) {
        return failed;
    }
    whole.remove_prefix(std::min(numbers[0], whole.size()));
    return (whole.size() > numbers[1] ? 'm' : 'l') + std::string(whole.substr(0, numbers[1]));
}

class Stub {
public:
    Stub(Connection& connection, Debuggee& debuggee)
        : debuggee_(debuggee), registers_(debuggee.registers()), execution_(debuggee, connection) {}

    std::string answer(std::string_view packet) {
        const std::string_view rest = packet.substr(packet.empty() ? 0 : 1);
        switch (packet.empty() ? '\0' : packet.front()) {
        case '?': return last_stop_;
        case 'c':
        case 'C': return last_stop_ = execution_.resume(false);
        case 's':
        case 'S': return last_stop_ = execution_.resume(true);
        case 'g': return read_registers();
        case 'P': return write_register(rest);
        case 'm': return read_memory(rest);
        case 'M': return write_memory(rest);
        case 'Z': return change_point(rest, true);
        case 'z': return change_point(rest, false);
        case 'D':
        case 'H':
        case 'T': return done;
        default: return answer_query(packet);
        }
    }

private:
    std::string answer_query(std::string_view packet) const {
        const std::string_view range = packet.substr(packet.rfind(':') + 1);
        if (packet.starts_with("qSupported")) {
            return fmt::format(
                "PacketSize={:x};QStartNoAckMode+;qXfer:features:read+;qXfer:auxv:read+",
                packet_size);
        }
        if (packet.starts_with("qXfer:features:read:target.xml:")) {
            return part_of(description(), range);
        }
        if (packet.starts_with("qXfer:auxv:read::")) {
            return part_of(debuggee_.auxiliary_vector(), range);
        }
        return packet == "QStartNoAckMode" ? done : unsupported;
    }

    [[nodiscard]] std::string description() const {
        std::string xml =
            fmt::format("<target><architecture>{}</architecture>", debuggee_.architecture());
        std::string_view feature;
        for (const RegisterInfo& each : registers_) {
            if (each.feature != feature) {
                xml += fmt::format(R"({}<feature name="{}">)", feature.empty() ? "" : "</feature>",
                                   each.feature);
                feature = each.feature;
            }
            xml += fmt::format(R"(<reg name="{}" bitsize="{}" type="{}"/>)", each.name, each.bits,
                               each.type);
        }
        return xml + "</feature></target>";
    }

    std::string read_registers() {
        std::string bytes;
        for (std::size_t number = 0; number < registers_.size(); ++number) {
            const std::uint64_t value = debuggee_.read_register(number);
            for (unsigned bit = 0; bit < registers_[number].bits; bit += 8) {
                bytes += static_cast<char>(value >> bit);
            }
        }
        return to_hex(bytes);
    }

    std::string write_register(std::string_view request) {
        const auto [name, digits] = cut(request, '=');
        const std::optional<std::uint64_t> number = number_in(name);
        const std::optional<std::string> bytes = from_hex(digits);
        if (!number || *number >= registers_.size() || !bytes ||
            8 * bytes->size() != registers_[*number].bits) {
            return failed;
        }
        std::uint64_t value = 0;
        std::memcpy(&value, bytes->data(), bytes->size());
        return debuggee_.write_register(*number, value) ? done : failed;
    }

    std::string read_memory(std::string_view request) {
        const std::vector<std::uint64_t> range = numbers_in(request, 2);
        if (range.empty()) {
            return failed;
        }
        std::string bytes(std::min(range[1], packet_size / 2), '\0');
        bytes.resize(debuggee_.read_memory(range[0], std::as_writable_bytes(std::span(bytes))));
        return bytes.empty() ? failed : to_hex(bytes);
    }

    std::string write_memory(std::string_view request) {
        const auto [place, digits] = cut(request, ':');
        const std::vector<std::uint64_t> range = numbers_in(place, 2);
        const std::optional<std::string> bytes = from_hex(digits);
        const bool is_written =
            !range.empty() && bytes && bytes->size() == range[1] &&
            debuggee_.write_memory(range[0], std::as_bytes(std::span(*bytes))) == range[1];
        return is_written ? done : failed;
    }

    std::string change_point(std::string_view request, bool inserts) {
        const std::vector<std::uint64_t> fields = numbers_in(request, 3);
        if (fields.empty() || fields[0] > static_cast<std::uint64_t>(PointType::access)) {
            return failed;
        }
        const Point point{static_cast<PointType>(fields[0]), fields[1], fields[2]};
        if (inserts) {
            return execution_.insert(point) ? done : failed;
        }
        execution_.remove(point);
        return done;
    }

    Debuggee& debuggee_;
    std::vector<RegisterInfo> registers_;
    Execution execution_;
    std::string last_stop_ = "S05";
};

} // namespace

void serve(Connection& connection, Debuggee& debuggee) {
    Stub stub(connection, debuggee);
    for (auto packet = connection.receive(); packet && *packet != "k";
         packet = connection.receive()) {
        connection.send(stub.answer(*packet));
        if (packet->starts_with('D')) {
            return;
        }
        if (*packet == "QStartNoAckMode") {
            connection.stop_acknowledging();
        }
    }
}

} // namespace upset::gdb
