// What the program would see in the lines that faults have reached, had there been no fault.
//
// That is known up to the first use of a wrong byte, since the program stores the right values
// until then. Every other line is as the address space has it.
#pragma once

#include "sim/memory/line.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace upset::sim {

class Originals {
public:
    /// `on_misread` hears of each read of a wrong byte. Without it, nothing is kept.
    void restart(std::function<void()> on_misread) {
        on_misread_ = std::move(on_misread);
        lines_.clear();
    }
    [[nodiscard]] bool are_kept() const { return static_cast<bool>(on_misread_); }
    [[nodiscard]] bool empty() const { return lines_.empty(); }

    [[nodiscard]] const Line* find(PhysicalLine line) const {
        const auto found = lines_.find(line);
        return found == lines_.end() ? nullptr : &found->second;
    }
    [[nodiscard]] bool differs(PhysicalLine line, const Line& seen) const {
        const Line* original = find(line);
        return original != nullptr && *original != seen;
    }

    /// Something may be about to change a line that shows `seen`.
    void keep(PhysicalLine line, const Line& seen) {
        if (are_kept()) {
            lines_.try_emplace(line, seen);
        }
    }
    void drop(PhysicalLine line) { lines_.erase(line); }
    /// The line must be kept.
    void write(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes) {
        std::ranges::copy(bytes, &lines_.at(line)[offset]);
    }

    void check(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes) const {
        const Line* original = find(line);
        if (original != nullptr && !std::equal(bytes.begin(), bytes.end(), &(*original)[offset])) {
            on_misread_();
        }
    }

private:
    std::map<PhysicalLine, Line> lines_;
    std::function<void()> on_misread_;
};

} // namespace upset::sim
