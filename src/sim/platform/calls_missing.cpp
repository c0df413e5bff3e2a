// System calls that always fail: for want of a feature, or as probes that libraries cope with.
#include "sim/platform/call.hpp"

namespace upset::sim::os {
namespace {

Result clone(Call& call) {
    constexpr std::uint64_t as_thread = 0x1'0000;
    return call.lacks((call.argument(0) & as_thread) != 0 ? "threads" : "fork");
}

Result execve(Call& call) {
    return call.lacks("execve");
}
Result timers(Call& call) {
    return call.lacks("timers");
}

Result socket(Call& call) {
    // Before it reads /etc/passwd, glibc tries to reach a name service cache in just this way.
    constexpr std::uint32_t local = 1;
    constexpr std::uint32_t probe = 1 | open_flag::close_on_exec | open_flag::nonblocking;
    return call.word(0) == local && call.word(1) == probe ? -EAFNOSUPPORT
                                                          : call.lacks("sockets", EAFNOSUPPORT);
}

Result not_a_socket(Call& call) {
    return call.file(0) == nullptr ? -EBADF : -ENOTSOCK;
}

} // namespace

SystemCalls calls_missing() {
    SystemCalls calls{
        {76, always<-EINVAL>},                                         // splice
        {85, timers},                                                  // timerfd_create
        {107, timers},                                                 // timer_create
        {198, socket},          {199, socket},                         // socketpair
        {220, clone},           {221, execve}, {258, always<-ENOSYS>}, // riscv_hwprobe
        {281, execve},                                                 // execveat
        {293, always<-ENOSYS>},                                        // rseq
        {435, always<-ENOSYS>}, // clone3, after which glibc tries clone
        {437, always<-ENOSYS>}, // openat2
        {452, always<-ENOSYS>}, // fchmodat2
    };
    for (std::uint32_t number = 5; number <= 16; ++number) { // setxattr to fremovexattr
        calls.push_back({number, always<-EOPNOTSUPP>});
    }
    for (std::uint32_t number = 200; number <= 212; ++number) { // bind to recvmsg
        calls.push_back({number, not_a_socket});
    }
    return calls;
}

} // namespace upset::sim::os
