#include "sim/platform/changes.hpp"

#include <tuple>

namespace upset::sim::os {
namespace {

Change addition(const FileSystem& files, std::string path, NodeId id, bool replaces) {
    Change::Kind kind = Change::Kind::file;
    if (files.node(id).kind != Node::Kind::file) {
        kind = files.node(id).kind == Node::Kind::folder ? Change::Kind::folder
                                                         : Change::Kind::symlink;
    }
    return {std::move(path), kind, id, replaces};
}

void add_entries(const FileSystem& files, NodeId folder, std::vector<Change>& changes) {
    const std::string folder_path = files.path_of(folder);
    for (const auto& [name, id] : files.node(folder).entries) {
        const NodeId old = is_host_node(folder) ? files.host().look_up(folder, name) : no_node;
        const std::string path = join_path(folder_path, name);
        const bool in_one_step = old != no_node && id != no_node &&
                                 files.node(old).kind != Node::Kind::folder &&
                                 files.node(id).kind != Node::Kind::folder;
        if (old != no_node && !in_one_step) {
            changes.push_back({path, Change::Kind::removed, old});
        }
        if (id != no_node) {
            changes.push_back(addition(files, path, id, in_one_step));
        }
    }
}

bool keeps_its_name(const FileSystem& files, NodeId id) {
    const HostFiles::File& file = files.host().file(id);
    return id == root_node ||
           (!file.emulated &&
            files.child(file.folder, file.path.substr(file.path.rfind('/') + 1)) == id);
}

} // namespace

std::vector<Change> list_changes(const FileSystem& files) {
    std::vector<Change> changes;
    files.changed_nodes().for_each([&](NodeId id, const Node& node) {
        if (!node.entries.empty()) {
            add_entries(files, id, changes);
        }
        if (!is_host_node(id) || !keeps_its_name(files, id)) {
            return;
        }
        if (files.differs_from_host(id)) {
            changes.push_back({files.host().file(id).path, Change::Kind::file, id});
        } else if (node.mode != files.host().file(id).node.mode) {
            changes.push_back({files.host().file(id).path, Change::Kind::mode, id});
        }
    });
    std::ranges::sort(changes, {},
                      [](const Change& change) { return std::tie(change.path, change.kind); });
    return changes;
}

} // namespace upset::sim::os
