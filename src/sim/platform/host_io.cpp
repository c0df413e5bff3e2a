#include "sim/platform/host_io.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace upset::sim::os {
namespace {

/// Whether to repeat a call that has just failed. Our streams may have come to us non-blocking.
bool wait_to_retry(int descriptor, short event) {
    if (errno != EAGAIN) {
        return errno == EINTR;
    }
    pollfd request{descriptor, event, 0};
    ::poll(&request, 1, -1);
    return true;
}

} // namespace

HostDescriptor::HostDescriptor(HostDescriptor&& other) noexcept
    : number_(std::exchange(other.number_, -1)) {}

HostDescriptor& HostDescriptor::operator=(HostDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
}

HostDescriptor::~HostDescriptor() {
    if (number_ >= 0) {
        ::close(number_);
    }
}

std::int64_t read_some(int descriptor, std::span<std::byte> bytes) {
    while (true) {
        const ssize_t count = ::read(descriptor, bytes.data(), bytes.size());
        if (count >= 0) {
            return count;
        }
        if (!wait_to_retry(descriptor, POLLIN)) {
            return -errno;
        }
    }
}

int read_all(int descriptor, std::uint64_t limit, std::string& bytes) {
    std::array<char, 65536> buffer;
    while (bytes.size() <= limit) {
        const std::int64_t count = read_some(descriptor, std::as_writable_bytes(std::span(buffer)));
        if (count <= 0) {
            return static_cast<int>(-count);
        }
        bytes.append(buffer.data(), count);
    }
    return 0;
}

int write_all(int descriptor, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes = bytes.subspan(count);
        } else if (!wait_to_retry(descriptor, POLLOUT)) {
            return errno;
        }
    }
    return 0;
}

} // namespace upset::sim::os
