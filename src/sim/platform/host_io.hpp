// The host's file descriptors: owning, reading and writing them.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace upset::sim::os {

class HostDescriptor {
public:
    explicit HostDescriptor(int number) : number_(number) {}
    HostDescriptor(HostDescriptor&& other) noexcept;
    HostDescriptor& operator=(HostDescriptor&& other) noexcept;
    ~HostDescriptor();

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

/// Waits for some bytes. Returns their count, 0 at the end, or a negated error number.
std::int64_t read_some(int descriptor, std::span<std::byte> bytes);
/// Reads to the end, or until `bytes` holds more than `limit`. Returns 0 or an error number.
int read_all(int descriptor, std::uint64_t limit, std::string& bytes);
/// Returns 0 or an error number.
int write_all(int descriptor, std::span<const std::byte> bytes);

} // namespace upset::sim::os
