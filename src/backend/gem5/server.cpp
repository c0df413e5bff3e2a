#include "backend/gem5/server.hpp"

#include "backend/gem5/driver.hpp"
#include "backend/gem5/log.hpp"
#include "campaign/backend.hpp"
#include "common/error.hpp"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace upset::gem5 {
namespace {

constexpr int protocol = 2;
constexpr int channel_number = 3;
constexpr std::uint64_t scratch_size = std::uint64_t{2} << 30;

/// Makes a package of the sources in the first line that it reads, and hands over to it.
constexpr const char* boot_script = R"(
import importlib.abc, importlib.util, json, sys
channel = open(3, "rb", closefd=False)
sources = json.loads(channel.readline())
class Finder(importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] == "_upset":
            return importlib.util.spec_from_loader(name, self, is_package="." not in name)
    def exec_module(self, module):
        name = module.__name__.partition(".")[2] or "__init__"
        exec(compile(sources[name], name + ".py", "exec"), vars(module))
sys.meta_path.insert(0, Finder())
import _upset.session
_upset.session.main(channel)
)";

/// Everything is read-only but a scratch folder in memory, and there is no network.
std::vector<std::string> command_for(const std::string& binary) {
    // clang-format off
    return {"bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
            "--ro-bind", "/", "/", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev",
            "--size", std::to_string(scratch_size), "--tmpfs", "/dev/upset", "--remount-ro", "/dev",
            "--chdir", std::filesystem::current_path(), "--setenv", "PYTHONHASHSEED", "0", "--",
            binary, "--quiet", "--outdir=/dev/upset/0/m5out", "--listener-mode=off",
            "--dump-config=", "--json-config=", "--dot-config=", "-c", boot_script};
    // clang-format on
}

int checked(int descriptor) {
    if (descriptor < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start gem5");
    }
    return descriptor;
}

/// A copy that none of the child's own numbers can overwrite.
int lifted(int number) {
    const Descriptor low(checked(number));
    return checked(fcntl(number, F_DUPFD_CLOEXEC, channel_number + 1));
}

template <class Write>
void write_all(std::string_view bytes, Write write_some) {
    while (!bytes.empty()) {
        const ssize_t written = write_some(bytes);
        if (written < 0 && errno == EPIPE) {
            return; // the next read tells why gem5 has gone
        }
        if (written < 0 && errno != EINTR) {
            throw std::system_error(errno, std::generic_category(), "cannot write to gem5");
        }
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

std::string tail_of(const Descriptor& file) {
    constexpr off_t size = 1 << 14;
    std::string tail(size, '\0');
    const off_t start = std::max<off_t>(lseek(file.number(), 0, SEEK_END) - size, 0);
    tail.resize(std::max<ssize_t>(pread(file.number(), tail.data(), size, start), 0));
    return tail;
}

} // namespace

Server::Child::~Child() {
    if (id != 0) {
        kill(id, SIGKILL);
        waitpid(id, nullptr, 0);
    }
}

Server::Server(const Launch& launch)
    : stop_(launch.stop), log_(lifted(memfd_create("log", MFD_CLOEXEC))) {
    start(launch);
    send(driver_sources());
    send(launch.job);
    description_ = receive().fields;
    if (description_.value("protocol", 0) != protocol) {
        throw InputError("this gem5 has the modules of another version of upset; build it again");
    }
}

void Server::start(const Launch& launch) {
    const Descriptor input(lifted(memfd_create("stdin", MFD_CLOEXEC)));
    write_all(launch.input, [&](std::string_view bytes) {
        return write(input.number(), bytes.data(), bytes.size());
    });
    lseek(input.number(), 0, SEEK_SET);
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    channel_.emplace(checked(ends[0]));
    const Descriptor far_end(lifted(ends[1]));

    std::vector<std::string> command = command_for(launch.binary);
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& argument : command) {
        arguments.push_back(argument.data());
    }
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log_.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log_.number(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, far_end.number(), channel_number);
    posix_spawn_file_actions_addclosefrom_np(&actions, channel_number + 1);
    // Its own group keeps Ctrl-C from it; and gem5 needs signals that our threads block.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    pid_t id = 0;
    const int error = posix_spawnp(&id, "bwrap", &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw InputError(
            fmt::format("cannot start bwrap, which confines gem5: {}; install bubblewrap",
                        std::generic_category().message(error)));
    }
    child_.id = id;
}

void Server::send(const Json& request) {
    write_all(request.dump() + '\n', [this](std::string_view bytes) {
        return ::send(channel_->number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    });
}

void Server::read_more() {
    constexpr int patience_ms = 100;
    pollfd waiting{channel_->number(), POLLIN, 0};
    while (!stop_.stop_requested() && poll(&waiting, 1, patience_ms) <= 0) {
    }
    if (stop_.stop_requested()) {
        throw campaign::Interrupted();
    }
    std::array<char, 1 << 16> buffer{};
    const ssize_t size = read(channel_->number(), buffer.data(), buffer.size());
    if (size > 0) {
        unread_.append(buffer.data(), size);
    } else if (description_.is_null()) {
        throw InputError("gem5 cannot build the system: " + complaint_in(tail_of(log_)));
    } else {
        throw std::runtime_error("gem5 has ended: " + complaint_in(tail_of(log_)));
    }
}

std::string Server::take(std::size_t size) {
    while (unread_.size() < size) {
        read_more();
    }
    std::string taken = unread_.substr(0, size);
    unread_.erase(0, size);
    return taken;
}

Record Server::receive() {
    while (unread_.find('\n') == std::string::npos) {
        read_more();
    }
    Record record{Json::parse(take(unread_.find('\n') + 1)), {}};
    for (const Json& blob : record.fields.at("blobs")) {
        record.blobs[blob.at(0)] = take(blob.at(1));
    }
    if (record.fields.contains("refusal")) {
        throw InputError(record.fields["refusal"].get<std::string>());
    }
    if (record.fields.contains("error")) {
        throw std::runtime_error("gem5: " + record.fields["error"].get<std::string>());
    }
    return record;
}

} // namespace upset::gem5
