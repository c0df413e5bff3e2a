#include "sim/platform/process.hpp"

#include "sim/platform/changes.hpp"
#include "sim/platform/loader.hpp"
#include "sim/platform/mappings.hpp"

#include <fmt/core.h>

namespace upset::sim {
namespace {

constexpr std::uint64_t system_call_length = 4;

os::SignalInfo signal_for(const Trap& trap, const CpuState& cpu, const UserMemory& memory) {
    switch (trap.cause) {
    case TrapCause::breakpoint: return {.signal = SIGTRAP, .code = TRAP_BRKPT, .source = cpu.pc};
    case TrapCause::illegal_instruction:
        return {.signal = SIGILL, .code = ILL_ILLOPC, .source = cpu.pc};
    case TrapCause::misaligned_atomic:
        return {.signal = SIGBUS, .code = BUS_ADRALN, .source = cpu.pc};
    default:
        return {.signal = SIGSEGV,
                .code =
                    memory.permissions(VirtualAddress(trap.address)) ? SEGV_ACCERR : SEGV_MAPERR,
                .source = trap.address};
    }
}

std::string contents(const os::FileSystem& files, os::NodeId id) {
    std::string bytes(files.node(id).size, '\0');
    files.read(id, 0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

WrittenFile describe(const os::FileSystem& files, const os::Change& change) {
    using Kind = os::Change::Kind;
    const std::string name = files.host().short_name(change.path);
    const os::Node& node = files.node(change.node);
    switch (change.kind) {
    case Kind::removed: return {name + " (removed)", {}};
    case Kind::folder: return {name + "/", {}};
    case Kind::symlink: return {name + " -> " + node.text, {}};
    case Kind::mode: return {fmt::format("{} (mode {:o})", name, node.mode), {}};
    default:
        // A file must not pass for one of the streams.
        return {name.starts_with('<') ? "./" + name : name, contents(files, change.node)};
    }
}

} // namespace

Process::Process(const program::Program& program, const Launch& launch,
                 std::shared_ptr<HostFiles> host, CpuState& cpu, UserMemory& memory)
    : state_(std::move(host)) {
    state_.files.host().set_program(program);

    os::Descriptors& descriptors = state_.descriptors.edit();
    descriptors.open(0, {os::stdin_node, 0}, false);
    descriptors.open(1, {os::stdout_node, os::open_flag::write_only}, false);
    descriptors.open(2, {os::stderr_node, os::open_flag::write_only}, false);

    os::Settings& settings = state_.settings.edit();
    settings.limits[os::Settings::stack].soft = os::stack_size;
    settings.limits[os::Settings::core_file].soft = 0;
    settings.limits[os::Settings::descriptors] = {os::descriptor_limit, os::descriptor_limit};
    program.path().copy(settings.name.data(), settings.name.size() - 1,
                        program.path().rfind('/') + 1);

    if (!launch.board) {
        os::Call call{state_, cpu, memory};
        os::load_program(call, program, launch);
    }
}

bool Process::handle(const Trap& trap, CpuState& cpu, UserMemory& memory) {
    if (state_.termination) {
        return false;
    }
    os::Call call{state_, cpu, memory};
    cpu.reservation = CpuState::no_reservation;
    if (trap.cause == TrapCause::system_call) {
        cpu.pc += system_call_length;
        ++cpu.retired;
        const os::Result result = os::dispatch(call);
        if (!state_.termination) {
            cpu.registers[os::first_argument] = static_cast<std::uint64_t>(result);
        }
    } else {
        ++cpu.idle_time;
        os::force_signal(call, signal_for(trap, cpu, memory));
    }
    os::deliver_pending_signals(call);
    if (state_.termination) {
        os::write_back(call, 0, address_space_size);
    }
    return call.used_other_registers;
}

std::string Process::missing_feature() const {
    const os::Notes& notes = state_.notes;
    return notes.unknown_call ? fmt::format("{} {}", notes.missing_feature, *notes.unknown_call)
                              : std::string(notes.missing_feature);
}

std::vector<WrittenFile> Process::outputs() const {
    const os::FileSystem& files = state_.files;
    std::vector<WrittenFile> outputs;
    outputs.push_back({"<stderr>", contents(files, os::stderr_node)});
    outputs.push_back({"<stdout>", contents(files, os::stdout_node)});
    for (const os::Change& change : os::list_changes(files)) {
        outputs.push_back(describe(files, change));
    }
    std::ranges::stable_sort(outputs, {}, &WrittenFile::name);
    return outputs;
}

void Process::save_files(const std::optional<std::string>& folder) const {
    os::save_changes(state_.files, folder);
}

} // namespace upset::sim
