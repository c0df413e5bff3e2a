#include "gdb/connection.hpp"

#include "common/error.hpp"
#include "common/text.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <numeric>
#include <system_error>

namespace upset::gdb {
namespace {

constexpr int on = 1;

std::string checksum_of(std::string_view bytes) {
    return fmt::format("{:02x}", std::accumulate(bytes.begin(), bytes.end(), 0U) & 0xffU);
}

} // namespace

Listener::Listener(std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    setsockopt(socket_.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(socket_.number(), generic, size) != 0 || listen(socket_.number(), 1) != 0 ||
        getsockname(socket_.number(), generic, &size) != 0) {
        throw InputError(fmt::format("cannot listen on port {}: {}; give another one, or 0 for any",
                                     port, std::generic_category().message(errno)));
    }
    port_ = ntohs(address.sin_port);
}

int Listener::accept() {
    const auto connected = static_cast<int>(
        TEMP_FAILURE_RETRY(accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC)));
    if (connected < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot accept a connection");
    }
    shutdown(socket_.number(), SHUT_RDWR);
    setsockopt(connected, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return connected;
}

std::optional<std::string> Connection::receive() {
    for (;;) {
        input_.erase(0, input_.find('$'));
        const std::size_t end = input_.find('#');
        if (end == std::string::npos || input_.size() < end + 3) {
            if (input_.size() > 2 * packet_size || !read_more()) {
                return std::nullopt;
            }
            continue;
        }
        std::string packet = input_.substr(1, end - 1);
        const bool is_intact = lower_case(input_.substr(end + 1, 2)) == checksum_of(packet);
        input_.erase(0, end + 3);
        if (acknowledges_) {
            write(is_intact ? "+" : "-");
        }
        if (is_intact) {
            return packet;
        }
    }
}

void Connection::send(std::string_view packet) {
    std::string escaped;
    for (const char letter : packet) {
        if (letter == '$' || letter == '#' || letter == '}' || letter == '*') {
            escaped += {'}', static_cast<char>(letter ^ 0x20)};
        } else {
            escaped += letter;
        }
    }
    write(fmt::format("${}#{}", escaped, checksum_of(escaped)));
}

bool Connection::is_interrupted() {
    pollfd wanted{socket_.number(), POLLIN, 0};
    if (poll(&wanted, 1, 0) > 0 && (!read_more() || input_.size() > 2 * packet_size)) {
        return true;
    }
    return std::erase(input_, '\x03') != 0;
}

bool Connection::read_more() {
    std::array<char, 4096> bytes{};
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_.number(), bytes.data(), bytes.size(), 0));
    input_.append(bytes.data(), std::max<ssize_t>(count, 0));
    return count > 0;
}

/// If the other side has gone, the next read tells.
void Connection::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(::send(socket_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
        bytes.remove_prefix(count < 0 ? bytes.size() : count);
    }
}

} // namespace upset::gdb
