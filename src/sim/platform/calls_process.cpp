// System calls about the process itself and the system that it runs on.
#include "sim/platform/call.hpp"

#include <linux/prctl.h>

#include <utility>

namespace upset::sim::os {
namespace {

bool is_self(const Call& call) {
    return call.integer(0) == 0 || call.integer(0) == process_id;
}

Result exit(Call& call) {
    return call.end(Termination::Cause::exit, call.integer(0) & 0xff);
}

Result uname(Call& call) {
    static constexpr std::array<std::array<char, 65>, 6> names{
        {{"Linux"}, {"upset"}, {"6.1.0"}, {"#1"}, {"riscv64"}, {"(none)"}}};
    return call.give(call.argument(0), names);
}

/// The uptime is fixed: `qsort` asks for the size of memory, and that is no reading of a clock.
Result sysinfo(Call& call) {
    struct Information {
        std::uint64_t uptime = 1;
        std::array<std::uint64_t, 3> loads{};
        std::uint64_t total = 0;
        std::uint64_t free = 0;
        std::array<std::uint64_t, 4> shared_buffers_and_swap{};
        std::uint64_t processes = 1;
        std::array<std::uint64_t, 2> high_memory{};
        std::uint64_t unit = 1;
    };
    static_assert(sizeof(Information) == 112);
    const std::uint64_t total = call.memory.physical_size();
    std::uint64_t used = 0;
    for (const Area& area : call.state.space->areas()) {
        used += area.end - area.start;
    }
    return call.give(call.argument(0),
                     Information{.total = total, .free = total - std::min(used, total)});
}

Result exchange_limit(Call& call, std::uint32_t resource, std::uint64_t wanted_at,
                      std::uint64_t old_at) {
    if (resource >= Settings::resource_count) {
        return -EINVAL;
    }
    const Settings::Limit old = call.state.settings->limits[resource];
    if (wanted_at != 0) {
        Settings::Limit wanted;
        if (!call.load(wanted_at, wanted)) {
            return -EFAULT;
        }
        if (wanted.soft > wanted.hard || wanted.hard > old.hard) {
            return wanted.soft > wanted.hard ? -EINVAL : -EPERM;
        }
        call.state.settings.edit().limits[resource] = wanted;
    }
    return call.give_if_wanted(old_at, old);
}

Result getrlimit(Call& call) {
    return exchange_limit(call, call.word(0), 0, call.argument(1));
}
Result setrlimit(Call& call) {
    return exchange_limit(call, call.word(0), call.argument(1), 0);
}
Result prlimit64(Call& call) {
    return is_self(call) ? exchange_limit(call, call.word(1), call.argument(2), call.argument(3))
                         : -ESRCH;
}

Result umask(Call& call) {
    return std::exchange(call.state.settings.edit().creation_mask, call.word(0) & 0777);
}

Result prctl(Call& call) {
    std::array<char, 16> name{};
    switch (call.integer(0)) {
    case PR_GET_NAME: return call.give(call.argument(1), call.state.settings->name);
    case PR_SET_NAME:
        if (call.load_string(call.argument(1), std::span(name).first(name.size() - 1)) == -EFAULT) {
            return -EFAULT;
        }
        call.state.settings.edit().name = name;
        return 0;
    default: return -EINVAL;
    }
}

/// There is one user and one group, so only a change to those succeeds.
template <unsigned Count>
Result set_ids(Call& call) {
    for (unsigned index = 0; index < Count; ++index) {
        if (call.word(index) != user_id && call.integer(index) != -1) {
            return -EPERM;
        }
    }
    return 0;
}

Result get_ids(Call& call) {
    return call.store(call.argument(0), user_id) && call.store(call.argument(1), user_id)
               ? call.give(call.argument(2), user_id)
               : -EFAULT;
}

Result get_group(Call& call) {
    return is_self(call) ? process_id : -ESRCH;
}

Result sched_getaffinity(Call& call) {
    constexpr std::uint64_t one_processor = 1;
    if (!is_self(call) || call.word(1) == 0 || call.word(1) % sizeof one_processor != 0) {
        return is_self(call) ? -EINVAL : -ESRCH;
    }
    return call.store(call.argument(2), one_processor) ? Result{sizeof one_processor} : -EFAULT;
}

Result sched_getparam(Call& call) {
    return call.give(call.argument(1), 0);
}

Result getcpu(Call& call) {
    const Result error = call.give_if_wanted(call.argument(0), 0);
    return error != 0 ? error : call.give_if_wanted(call.argument(1), 0);
}

} // namespace

SystemCalls calls_process() {
    return {
        {92, always<0>}, // personality
        {93, exit},
        {94, exit},               // exit_group
        {95, always<-ECHILD>},    // waitid
        {96, always<process_id>}, // set_tid_address
        {99, always<0>},          // set_robust_list
        {120, always<0>},         // sched_getscheduler
        {121, sched_getparam},
        {122, always<0>}, // sched_setaffinity
        {123, sched_getaffinity},
        {124, always<0>},      // sched_yield
        {140, always<0>},      // setpriority
        {141, always<20>},     // getpriority
        {143, set_ids<2>},     // setregid
        {144, set_ids<1>},     // setgid
        {145, set_ids<2>},     // setreuid
        {146, set_ids<1>},     // setuid
        {147, set_ids<3>},     // setresuid
        {148, get_ids},        // getresuid
        {149, set_ids<3>},     // setresgid
        {150, get_ids},        // getresgid
        {154, always<0>},      // setpgid
        {155, get_group},      // getpgid
        {156, get_group},      // getsid
        {157, always<-EPERM>}, // setsid
        {158, always<0>},      // getgroups
        {160, uname},
        {163, getrlimit},
        {164, setrlimit},
        {166, umask},
        {167, prctl},
        {168, getcpu},
        {172, always<process_id>}, // getpid
        {173, always<1>},          // getppid
        {174, always<user_id>},    // getuid
        {175, always<user_id>},    // geteuid
        {176, always<user_id>},    // getgid
        {177, always<user_id>},    // getegid
        {178, always<process_id>}, // gettid
        {179, sysinfo},
        {260, always<-ECHILD>}, // wait4
        {261, prlimit64},
    };
}

} // namespace upset::sim::os
