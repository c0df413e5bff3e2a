// The files as one process sees them: its own changes, in memory, over the host's files.
#pragma once

#include "sim/platform/file_bytes.hpp"
#include "sim/platform/host_files.hpp"

namespace upset::sim::os {

/// It keeps nodes consistent, and leaves it to the system calls to refuse what Linux refuses.
/// Any change invalidates references to nodes.
class FileSystem {
public:
    static constexpr std::uint64_t default_output_limit = std::uint64_t{1} << 30;
    /// How many names the guest may make.
    static constexpr std::uint32_t name_count_limit = 65536;

    explicit FileSystem(std::shared_ptr<HostFiles> host) : host_(std::move(host)) {}

    [[nodiscard]] HostFiles& host() const { return *host_; }
    [[nodiscard]] const Node& node(NodeId id) const {
        const Node* changed = nodes_.find(id);
        return changed != nullptr ? *changed : host_->file(id).node;
    }
    /// For changes to anything but `written`, `links`, `entries` and a file's size.
    Node& edit(NodeId id);
    [[nodiscard]] const SharedMap<Node>& changed_nodes() const { return nodes_; }
    [[nodiscard]] bool may_write(NodeId id) const;
    /// Whether a file of the host's has other bytes now, as far as is known without reading it.
    [[nodiscard]] bool differs_from_host(NodeId id) const;
    /// Returns whether a file's bytes can be had.
    [[nodiscard]] bool load(NodeId id) const;

    /// See HostFiles::look_up for `overwrite`.
    [[nodiscard]] NodeId child(NodeId folder, std::string_view name, bool overwrite = false) const;
    /// The first entry whose name sorts after `name`, or null. It lasts until the next change.
    [[nodiscard]] const Entries::value_type* next_entry(NodeId folder, std::string_view name) const;
    [[nodiscard]] bool is_empty(NodeId folder) const;
    [[nodiscard]] std::string path_of(NodeId folder) const;

    /// Makes a node that has no name yet. Its number follows from the name that it is meant for
    /// rather than from what was made before, so that histories that end alike compare equal.
    NodeId create(Node node, NodeId folder, std::string_view name);
    /// Frees a node that nothing refers to.
    void destroy(NodeId id);
    [[nodiscard]] bool has_room_for_name() const { return name_count_ < name_count_limit; }
    /// Makes a name stand for a node, or for `no_node`. A host's file must be loaded.
    void set_entry(NodeId folder, const std::string& name, NodeId id);

    /// Reads what there is, and returns how much that is.
    std::size_t read(NodeId id, std::uint64_t offset, std::span<std::byte> bytes) const;
    /// These fail, changing nothing, if the output would pass its limit.
    [[nodiscard]] bool write(NodeId id, std::uint64_t offset, std::span<const std::byte> bytes);
    [[nodiscard]] bool resize(NodeId id, std::uint64_t size);

    [[nodiscard]] std::uint64_t output_size() const { return output_size_; }
    [[nodiscard]] std::uint64_t peak_output_size() const { return peak_output_size_; }
    /// How often written bytes may have been replaced, cut off or given another name.
    [[nodiscard]] std::uint64_t rewrites() const { return rewrites_; }
    [[nodiscard]] bool output_fits(std::uint64_t more) const;
    void limit_output(std::uint64_t bytes);
    [[nodiscard]] bool has_own_limit() const { return output_limit_ != default_output_limit; }

    [[nodiscard]] bool equal_but_for_bytes(const FileSystem& other) const {
        return nodes_ == other.nodes_;
    }
    [[nodiscard]] bool equal_bytes(const FileSystem& other) const { return bytes_ == other.bytes_; }

private:
    [[nodiscard]] NodeId host_child(NodeId folder, std::string_view name, bool overwrite) const;
    [[nodiscard]] std::string_view base(NodeId id, const Node& file) const;
    template <class Change>
    void change_output(Node& file, const Change& change);
    Node* set_size(NodeId id, std::uint64_t size);

    std::shared_ptr<HostFiles> host_;
    SharedMap<Node> nodes_;
    SharedMap<FileBytes> bytes_;
    std::uint32_t name_count_ = 0;  ///< follows from nodes_
    std::uint64_t output_size_ = 0; ///< follows from nodes_
    std::uint64_t peak_output_size_ = 0;
    std::uint64_t rewrites_ = 0;
    std::uint64_t output_limit_ = default_output_limit;
};

} // namespace upset::sim::os
