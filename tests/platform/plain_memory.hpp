// Guest memory as a map of pages, which checks that the platform keeps to the interface.
#pragma once

#include "sim/memory/user_memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <vector>

namespace upset::sim {

class PlainMemory final : public UserMemory {
public:
    std::uint64_t bytes_read = 0;

    bool map(VirtualAddress start, std::uint64_t size, Permissions permissions) override {
        EXPECT_EQ((start.value | size) % page_size, 0U);
        if (size > physical_size() || start.value > address_space_size - size) {
            return false;
        }
        const auto replaced = static_cast<std::uint64_t>(
            std::distance(pages_.lower_bound(start), pages_.lower_bound(start + size)));
        if ((pages_.size() - replaced) * page_size + size > physical_size()) {
            return false;
        }
        for (std::uint64_t at = 0; at < size; at += page_size) {
            pages_[start + at] = {permissions, {}};
        }
        return true;
    }
    void unmap(VirtualAddress start, std::uint64_t size) override {
        EXPECT_EQ((start.value | size) % page_size, 0U);
        pages_.erase(pages_.lower_bound(start), pages_.lower_bound(start + size));
    }
    bool protect(VirtualAddress start, std::uint64_t size, Permissions permissions) override {
        EXPECT_EQ((start.value | size) % page_size, 0U);
        return each_page(start, size, 0, [&](Page& page, auto...) { page.allowed = permissions; });
    }
    std::optional<Permissions> permissions(VirtualAddress address) const override {
        const auto page = pages_.find(address - address.value % page_size);
        return page == pages_.end() ? std::nullopt : std::optional(page->second.allowed);
    }
    std::uint64_t physical_size() const override { return 12 << 20; }

    bool read(VirtualAddress start, std::span<std::byte> bytes) override {
        return each_page(start, bytes.size(), may_read,
                         [&](Page& page, auto at, auto done, auto n) {
                             page.bytes.resize(page_size);
                             std::copy_n(page.bytes.begin() + at, n, bytes.begin() + done);
                             bytes_read += n;
                         });
    }
    bool write(VirtualAddress start, std::span<const std::byte> bytes) override {
        return each_page(start, bytes.size(), may_write,
                         [&](Page& page, auto at, auto done, auto n) {
                             page.bytes.resize(page_size);
                             std::copy_n(bytes.begin() + done, n, page.bytes.begin() + at);
                         });
    }

private:
    struct Page {
        Permissions allowed = 0;
        std::vector<std::byte> bytes;
    };

    template <class Visit>
    bool each_page(VirtualAddress start, std::uint64_t size, Permissions needed, Visit visit) {
        for (const bool checked : {false, true}) {
            for (std::uint64_t done = 0; done < size;) {
                const std::uint64_t at = (start.value + done) % page_size;
                const std::uint64_t count = std::min(size - done, page_size - at);
                const auto page = pages_.find(start + done - at);
                if (page == pages_.end() || (page->second.allowed & needed) != needed) {
                    return false;
                }
                if (checked) {
                    visit(page->second, at, done, count);
                }
                done += count;
            }
        }
        return true;
    }

    std::map<VirtualAddress, Page> pages_;
};

} // namespace upset::sim
