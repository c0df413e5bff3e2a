#include "campaign/child_process.hpp"

#include "common/descriptor.hpp"
#include "common/error.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace upset::campaign {
namespace {

/// In a process group of its own, so that Ctrl-C does not turn its work into a failure.
pid_t spawn(std::vector<std::string>& command, int output, bool shows_errors) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) {
        words.push_back(word.data());
    }
    words.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!shows_errors) {
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, words.front(), &files, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw InputError(fmt::format("cannot run {}: {}; check its #! line", command.front(),
                                     std::generic_category().message(error)));
    }
    return child;
}

/// Where the kernel has no pidfd, it has no limit either.
bool ends_within(pid_t child, std::chrono::milliseconds limit) {
    const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
    pollfd wanted{process.number(), POLLIN, 0};
    return process.number() < 0 ||
           TEMP_FAILURE_RETRY(poll(&wanted, 1, static_cast<int>(limit.count()))) != 0;
}

} // namespace

std::optional<std::string> output_of(std::vector<std::string> command, std::chrono::seconds limit,
                                     bool shows_errors) {
    const Descriptor output(memfd_create("answer", MFD_CLOEXEC));
    if (output.number() < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot run " + command.front());
    }
    const pid_t child = spawn(command, output.number(), shows_errors);
    const bool is_in_time = ends_within(child, limit);
    if (!is_in_time) {
        kill(-child, SIGKILL);
    }
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM)) {
        throw std::runtime_error(is_in_time ? command.front() + " was killed"
                                            : fmt::format("{} has not ended after {} s",
                                                          command.front(), limit.count()));
    }
    std::string answer(4096, '\0');
    answer.resize(std::max<ssize_t>(pread(output.number(), answer.data(), answer.size(), 0), 0));
    return status == 0 ? std::optional(answer) : std::nullopt;
}

} // namespace upset::campaign
