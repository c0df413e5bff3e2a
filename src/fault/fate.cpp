#include "fault/fate.hpp"

#include <algorithm>

namespace upset::fault {

void Tripwires::touch(std::uint64_t first, std::uint64_t count) {
    auto alarm = alarms_.lower_bound(first);
    while (alarm != alarms_.end() && alarm->first - first < count) {
        alarm->second();
        alarm = alarms_.erase(alarm);
    }
}

void CellFates::read(std::uint64_t cell) {
    if (const auto suspects = cells_.extract(cell)) {
        for (const Suspect& suspect : suspects.mapped()) {
            *suspect.is_live = true;
        }
    }
}

void CellFates::overwrite(std::uint64_t cell) {
    const auto found = cells_.find(cell);
    if (found != cells_.end()) {
        std::vector<Suspect>& suspects = found->second;
        const auto ends = [](const Suspect& suspect) { return !suspect.lasts; };
        suspects.erase(std::remove_if(suspects.begin(), suspects.end(), ends), suspects.end());
    }
}

template <class Test>
void CopyFates::settle(Span span, Test is_settled) {
    auto copy = copies_.lower_bound(span.address);
    while (copy != copies_.end() && copy->first - span.address < span.size) {
        copy = is_settled(copy->first, copy->second) ? copies_.erase(copy) : std::next(copy);
    }
}

bool CopyFates::is_being_read(std::uint64_t address) const {
    return std::any_of(open_.begin(), open_.end(), [address](const Access& access) {
        return access.reads && address - access.span.address < access.span.size;
    });
}

void CopyFates::add(Home home, std::uint64_t address, Suspect suspect) {
    if (home == anywhere && is_being_read(address)) {
        *suspect.is_live = true;
    } else {
        copies_.emplace(address, Copy{suspect, home, ++moment_});
    }
}

void CopyFates::escape(Home home, Span span) {
    settle(span, [&](std::uint64_t address, Copy& copy) {
        if (copy.home == home) {
            copy.home = anywhere;
            *copy.is_live |= is_being_read(address);
        }
        return *copy.is_live;
    });
}

void CopyFates::discard(Home home, Span span) {
    settle(span, [&](std::uint64_t, const Copy& copy) { return copy.home == home && !copy.lasts; });
}

void CopyFates::begin(const void* request, Span span, bool reads, bool overwrites) {
    open_.push_back({request, span, reads, overwrites, ++moment_});
    if (reads) {
        settle(span, [](std::uint64_t, const Copy& copy) {
            *copy.is_live |= copy.home == anywhere;
            return *copy.is_live;
        });
    }
}

void CopyFates::complete(const void* request, std::uint64_t address, bool succeeded) {
    const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const Access& access) {
        return access.request == request && access.span.address == address;
    });
    if (found == open_.rend()) {
        return;
    }
    const Access access = *found;
    open_.erase(std::next(found).base());
    if (access.overwrites && succeeded) {
        // A write that began before the fault may have been done before it, too.
        settle(access.span, [&](std::uint64_t, const Copy& copy) {
            return !copy.lasts && copy.moment < access.moment;
        });
    }
}

} // namespace upset::fault
