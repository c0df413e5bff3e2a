// Everything that the kernel keeps for a process.
#pragma once

#include "sim/platform/address_space.hpp"
#include "sim/platform/descriptors.hpp"
#include "sim/platform/file_system.hpp"
#include "sim/platform/signals.hpp"
#include "sim/platform/termination.hpp"

namespace upset::sim::os {

/// What a program seldom changes.
struct Settings {
    /// Linux's `struct rlimit`.
    struct Limit {
        std::uint64_t soft = ~std::uint64_t{0};
        std::uint64_t hard = ~std::uint64_t{0};

        bool operator==(const Limit&) const = default;
    };
    enum Resource : std::uint8_t { stack = 3, core_file = 4, descriptors = 7, resource_count = 16 };

    std::array<Limit, resource_count> limits{};
    std::array<char, 16> name{};
    std::uint32_t creation_mask = 022;

    bool operator==(const Settings&) const = default;
};

/// What the guest cannot observe, and so takes no part in comparisons.
struct Notes {
    std::string_view missing_feature;
    std::optional<std::uint64_t> unknown_call; ///< if that is the feature
    std::uint64_t clock_reads = 0;
    std::uint64_t read_backs = 0;
    bool streams_pass_through = false;
};

struct State {
    explicit State(std::shared_ptr<HostFiles> host)
        : files(std::move(host)), working_folder(files.host().start_folder()) {}

    FileSystem files;
    NodeId working_folder;
    Shared<Descriptors> descriptors;
    Shared<AddressSpace> space;
    Shared<Signals> signals;
    Shared<Settings> settings;
    std::uint64_t random_position = 0;
    std::optional<Termination> termination;
    Notes notes;

    [[nodiscard]] bool equal_but_for_bytes(const State& other) const {
        return termination == other.termination && working_folder == other.working_folder &&
               random_position == other.random_position && descriptors == other.descriptors &&
               space == other.space && signals == other.signals && settings == other.settings &&
               files.equal_but_for_bytes(other.files);
    }

    /// Frees a node if no name, descriptor or mapping refers to it any more.
    void release(NodeId id);
    void close(std::uint32_t descriptor);
    /// The lowest free descriptor from `from` on, or -EMFILE.
    [[nodiscard]] Result free_descriptor(std::uint32_t from = 0) const;
    /// The next bytes of one fixed sequence.
    void draw_random(std::span<std::byte> bytes);
};

} // namespace upset::sim::os
