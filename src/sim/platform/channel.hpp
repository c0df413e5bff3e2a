// Moves bytes out of and into an open file of any kind.
#pragma once

#include "sim/platform/call.hpp"

namespace upset::sim::os {

/// An open file for the length of one system call.
class Channel {
public:
    /// Works at `position`, or else at the file's own offset, which it then moves.
    Channel(Call& call, std::uint32_t descriptor, std::optional<std::uint64_t> position);

    [[nodiscard]] Node::Kind kind() const { return kind_; }
    [[nodiscard]] std::uint64_t position() const { return position_; }

    /// Fills the start of `bytes` without taking them. Returns the count, or an error.
    Result peek(std::span<std::byte> bytes);
    void take(std::size_t count);
    /// Returns how many bytes were accepted, or an error.
    Result put(std::span<const std::byte> bytes);
    /// How many bytes a `put` would look at, so that no more are read from memory.
    [[nodiscard]] std::uint64_t room() const;

private:
    [[nodiscard]] Result would_block() const;
    Result peek_input(std::span<std::byte> bytes);
    Result peek_pipe(std::span<std::byte> bytes);
    Result put_file(std::span<const std::byte> bytes);
    Result put_pipe(std::span<const std::byte> bytes);
    Result put_output(std::span<const std::byte> bytes);
    void advance(std::size_t count);

    Call& call_;
    FileSystem& files_;
    std::uint32_t descriptor_;
    NodeId node_;
    Node::Kind kind_;
    std::uint32_t flags_;
    std::uint64_t position_;
    bool moves_offset_;
    bool has_read_ = false;
};

bool pipe_has_reader(const State& state, NodeId pipe);
bool pipe_has_writer(const State& state, NodeId pipe);

} // namespace upset::sim::os
