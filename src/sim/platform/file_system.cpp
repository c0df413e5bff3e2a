#include "sim/platform/file_system.hpp"

#include <sys/stat.h>
#include <xxhash.h>

namespace upset::sim::os {
namespace {

/// A file is output under each of its names, and takes memory even when it has none.
std::uint64_t copies(const Node& file) {
    return std::max<std::uint64_t>(file.links, 1);
}

std::uint64_t output_of(const Node& file) {
    return file.written ? file.size * copies(file) : 0;
}

} // namespace

Node& FileSystem::edit(NodeId id) {
    if (is_host_node(id) && nodes_.find(id) == nullptr) {
        return nodes_.edit(id) = host_->file(id).node;
    }
    return nodes_.edit(id);
}

bool FileSystem::may_write(NodeId id) const {
    return (node(id).mode & S_IWUSR) != 0 &&
           (!is_host_node(id) || node(id).mode_changed || host_->file(id).writable);
}

bool FileSystem::differs_from_host(NodeId id) const {
    const std::uint64_t size = host_->file(id).node.size;
    return bytes_.find(id) != nullptr || node(id).size != size || node(id).host_bytes != size;
}

bool FileSystem::load(NodeId id) const {
    return node(id).host_bytes == 0 || host_->load(id);
}

NodeId FileSystem::host_child(NodeId folder, std::string_view name, bool overwrite) const {
    return is_host_node(folder) ? host_->look_up(folder, name, overwrite) : no_node;
}

NodeId FileSystem::child(NodeId folder, std::string_view name, bool overwrite) const {
    const Entries& entries = node(folder).entries;
    const auto own = entries.find(name);
    return own != entries.end() ? own->second : host_child(folder, name, overwrite);
}

const Entries::value_type* FileSystem::next_entry(NodeId folder, std::string_view name) const {
    const Entries& own = node(folder).entries;
    const auto mine = std::find_if(own.upper_bound(name), own.end(),
                                   [](const auto& entry) { return entry.second != no_node; });
    if (is_host_node(folder)) {
        const Entries& hosts = host_->file(folder).children;
        for (auto entry = hosts.upper_bound(name);
             entry != hosts.end() && (mine == own.end() || entry->first < mine->first); ++entry) {
            if (entry->second != no_node && !own.contains(entry->first)) {
                return &*entry;
            }
        }
    }
    return mine != own.end() ? &*mine : nullptr;
}

bool FileSystem::is_empty(NodeId folder) const {
    return (!is_host_node(folder) || host_->list(folder)) && next_entry(folder, "") == nullptr;
}

std::string FileSystem::path_of(NodeId folder) const {
    std::string reversed;
    for (; !is_host_node(folder); folder = node(folder).parent) {
        reversed.append(node(folder).text.rbegin(), node(folder).text.rend()) += '/';
    }
    const std::string& known = host_->file(folder).path;
    return (known == "/" && !reversed.empty() ? "" : known) +
           std::string(reversed.rbegin(), reversed.rend());
}

NodeId FileSystem::create(Node node, NodeId folder, std::string_view name) {
    // Names, descriptors and mappings are limited, so about half of the numbers are always free.
    auto id = static_cast<NodeId>(XXH3_64bits_withSeed(name.data(), name.size(), folder));
    constexpr NodeId odd_step = 40503;
    for (id %= first_host_node; id == no_node || nodes_.find(id) != nullptr;) {
        id = (id + odd_step) % first_host_node;
    }
    nodes_.edit(id) = std::move(node);
    return id;
}

void FileSystem::destroy(NodeId id) {
    output_size_ -= output_of(node(id));
    bytes_.erase(id, id);
    if (is_host_node(id)) {
        // The host's node must not show through again, and a folder's removed names still count.
        Node& dead = edit(id);
        dead = {.kind = dead.kind, .parent = dead.parent, .entries = std::move(dead.entries)};
    } else {
        nodes_.erase(id, id);
    }
}

template <class Change>
void FileSystem::change_output(Node& file, const Change& change) {
    output_size_ -= output_of(file);
    change();
    output_size_ += output_of(file);
    peak_output_size_ = std::max(peak_output_size_, output_size_);
}

void FileSystem::set_entry(NodeId folder, const std::string& name, NodeId id) {
    if (const NodeId old = child(folder, name); old != no_node) {
        ++rewrites_;
        Node& file = edit(old);
        change_output(file, [&] { --file.links; });
    }
    if (id != no_node) {
        Node& file = edit(id);
        rewrites_ += file.size != 0 ? 1 : 0;
        change_output(file, [&] {
            ++file.links;
            file.written = file.kind == Node::Kind::file;
        });
        if (file.kind == Node::Kind::folder) {
            file.parent = folder;
            file.text = name;
        }
    }
    Node& parent = edit(folder);
    if (const auto old = parent.entries.find(name); old != parent.entries.end()) {
        name_count_ -= old->second != no_node ? 1 : 0;
        parent.entries.erase(old);
    }
    if (id != host_child(folder, name, false) ||
        (is_host_node(folder) && host_->file(folder).overwritten.contains(name))) {
        name_count_ += id != no_node ? 1 : 0;
        parent.entries.emplace(name, id);
    }
    if (is_host_node(folder) && parent == host_->file(folder).node) {
        nodes_.erase(folder, folder);
    }
}

std::string_view FileSystem::base(NodeId id, const Node& file) const {
    if (file.host_bytes == 0) {
        return {};
    }
    const std::optional<std::string>& bytes = host_->file(id).bytes;
    return bytes ? std::string_view(*bytes).substr(0, file.host_bytes) : std::string_view();
}

std::size_t FileSystem::read(NodeId id, std::uint64_t offset, std::span<std::byte> bytes) const {
    static const FileBytes unwritten;
    const Node& file = node(id);
    bytes = bytes.first(std::min(bytes.size(), file.size - std::min(offset, file.size)));
    const FileBytes* written = bytes_.find(id);
    (written != nullptr ? *written : unwritten).read(base(id, file), offset, bytes);
    return bytes.size();
}

Node* FileSystem::set_size(NodeId id, std::uint64_t size) {
    const Node& before = node(id);
    const std::uint64_t counted = output_of(before);
    if (size > output_limit_ ||
        (size * copies(before) > counted && !output_fits((size * copies(before)) - counted))) {
        return nullptr;
    }
    Node& file = edit(id);
    change_output(file, [&] {
        file.written = true;
        file.size = size;
    });
    return &file;
}

bool FileSystem::write(NodeId id, std::uint64_t offset, std::span<const std::byte> bytes) {
    rewrites_ += offset < node(id).size ? 1 : 0;
    const Node* file = set_size(id, std::max(node(id).size, offset + bytes.size()));
    if (file != nullptr) {
        bytes_.edit(id).write(base(id, *file), offset, bytes);
    }
    return file != nullptr;
}

bool FileSystem::resize(NodeId id, std::uint64_t size) {
    rewrites_ += size < node(id).size ? 1 : 0;
    Node* file = set_size(id, size);
    if (file == nullptr) {
        return false;
    }
    file->host_bytes = std::min(file->host_bytes, size);
    FileBytes& written = bytes_.edit(id);
    written.truncate(size);
    if (written.empty()) {
        bytes_.erase(id, id);
    }
    return true;
}

bool FileSystem::output_fits(std::uint64_t more) const {
    return more <= output_limit_ && output_size_ <= output_limit_ - more;
}

void FileSystem::limit_output(std::uint64_t bytes) {
    output_limit_ = std::min(bytes, FileBytes::size_limit);
}

} // namespace upset::sim::os
