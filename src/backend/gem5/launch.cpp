#include "backend/gem5/launch.hpp"

#include "backend/gem5/preset.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "program/program.hpp"

#include <elf.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <sstream>
#include <unistd.h>

namespace upset::gem5 {
namespace {

namespace fs = std::filesystem;

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file || fs::is_directory(path)) {
        throw InputError(fmt::format("cannot read {}; name a readable file", in_quotes(path)));
    }
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
}

/// As in the names of gem5's CPU classes.
std::string isa_of(const program::Program& program) {
    const std::map<std::uint16_t, std::string> names{
        {EM_RISCV, "Riscv"}, {EM_AARCH64, "Arm"}, {EM_X86_64, "X86"}};
    const program::Image& image = program.image();
    if (image.address_bits != 64 || !image.little_endian || !names.contains(image.machine)) {
        throw InputError(fmt::format("{} is for {}; gem5's presets take 64-bit RISC-V, AArch64 and "
                                     "x86-64",
                                     in_quotes(program.path()), program.architecture()));
    }
    return names.at(image.machine);
}

/// Empty if the program needs none.
std::string sysroot_for(const program::Program& program, const std::string& given) {
    const std::optional<std::string>& interpreter = program.image().interpreter;
    if (!interpreter) {
        return "";
    }
    std::string sysroot = given;
    if (given == campaign::Workload{}.sysroot && program.image().machine != EM_RISCV) {
        sysroot = program.image().machine == EM_AARCH64 ? "/usr/aarch64-linux-gnu" : "/";
    }
    if (!fs::exists(sysroot + *interpreter)) {
        throw InputError(fmt::format("{} needs {}, which is not under {}; link it statically, or "
                                     "give --sysroot",
                                     in_quotes(program.path()), *interpreter, sysroot));
    }
    return fs::absolute(sysroot);
}

Json preset_job(const campaign::Workload& workload, const Setup& setup) {
    if (workload.command.empty()) {
        throw InputError("there is nothing to run; name a program after --, or give --gem5-config");
    }
    if (!setup.config_arguments.empty()) {
        throw InputError("--gem5-arg is for a script of your own; give --gem5-config too");
    }
    const auto program = program::Program::read(workload.command.front());
    return {{"figures", preset_figures(setup)},
            {"model", setup.model},
            {"isa", isa_of(program)},
            {"executable", fs::absolute(program.path())},
            {"sysroot", sysroot_for(program, workload.sysroot)},
            {"command", workload.command},
            {"environment", workload.environment}};
}

Json script_job(const campaign::Workload& workload, const Setup& setup) {
    if (!setup.settings.empty() || setup.model != Setup{}.model || !workload.environment.empty()) {
        throw InputError("--machine, --set and --env change a preset; with --gem5-config, pass "
                         "such things to the script with --gem5-arg");
    }
    read_file(*setup.config_script);
    std::vector<std::string> arguments = setup.config_arguments;
    arguments.insert(arguments.end(), workload.command.begin(), workload.command.end());
    return {{"script", *setup.config_script}, {"arguments", arguments}};
}

} // namespace

Launch plan_launch(const campaign::Workload& workload, const Setup& setup) {
    // A bare name is looked up in PATH, as a shell would.
    const bool is_path = setup.binary.find('/') != std::string::npos;
    if (setup.binary.empty() ||
        (is_path && (access(setup.binary.c_str(), X_OK) != 0 || fs::is_directory(setup.binary)))) {
        throw InputError(fmt::format("cannot run {}; give --gem5 a binary such as "
                                     "build/RISCV/gem5.opt",
                                     in_quotes(setup.binary)));
    }
    Launch launch{setup.binary,
                  setup.config_script ? script_job(workload, setup) : preset_job(workload, setup),
                  workload.stdin_file ? read_file(*workload.stdin_file) : "", workload.stop};
    try {
        launch.job.dump();
    } catch (const Json::type_error&) {
        throw InputError("gem5 takes arguments and paths in UTF-8 only; rename what is not");
    }
    return launch;
}

} // namespace upset::gem5
