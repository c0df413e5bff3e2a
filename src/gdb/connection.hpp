// The packets of GDB's remote protocol, over one TCP connection on the loopback interface.
#pragma once

#include "common/descriptor.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace upset::gdb {

/// The most bytes in a packet from GDB.
inline constexpr std::size_t packet_size = 0x4000;

class Listener {
public:
    /// On 127.0.0.1; port 0 takes a free one. Throws InputError if it cannot be had.
    explicit Listener(std::uint16_t port);

    [[nodiscard]] std::uint16_t port() const { return port_; }
    /// Waits for one connection, and takes no other.
    int accept();

private:
    Descriptor socket_;
    std::uint16_t port_ = 0;
};

class Connection {
public:
    /// Takes over a connected socket.
    explicit Connection(int socket) : socket_(socket) {}

    /// The next packet with a right checksum. Nothing once the other side has gone, or has sent
    /// one that is too long.
    std::optional<std::string> receive();
    void send(std::string_view packet);
    void stop_acknowledging() { acknowledges_ = false; }
    /// Whether the user has pressed Ctrl-C, or the other side has gone. It does not wait.
    bool is_interrupted();

private:
    bool read_more();
    void write(std::string_view bytes);

    Descriptor socket_;
    std::string input_;
    bool acknowledges_ = true;
};

} // namespace upset::gdb
