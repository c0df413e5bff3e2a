#include "system_calls.hh"

#include "cpu/thread_context.hh"
#include "evidence.hh"
#include "isa.hh"
#include "mem/se_translating_port_proxy.hh"
#include "sim/mem_state.hh"
#include "sim/process.hh"
#include "sim/system.hh"

#include <filesystem>
#include <fstream>

namespace gem5 {
namespace {

namespace fs = std::filesystem;
using chaos::SystemCall;

// These are the same on the three ISAs.
constexpr uint64_t accessMode = 03;
constexpr uint64_t createFlag = 0100;
constexpr uint64_t truncateFlag = 01000;
constexpr int abortSignal = 6;
constexpr int noMemory = 12;
constexpr int noSuchAddressFamily = 97;

/// gem5 would walk through a mapping of any size page by page, where Linux refuses it at once.
constexpr uint64_t largestMapping = uint64_t{1} << 36;

/// Empty if the guest's pointer is bad, which gem5 then finds for itself.
std::string guestPath(ThreadContext* thread, Addr pointer) {
    std::string path;
    const bool isReadable = SETranslatingPortProxy(thread).tryReadString(path, pointer);
    return isReadable ? thread->getProcessPtr()->absolutePath(path, false) : "";
}

fs::file_type typeOf(const std::string& path) {
    std::error_code ignored;
    return fs::status(path, ignored).type();
}

} // namespace

UpsetSystemCalls::UpsetSystemCalls(const UpsetSystemCallsParams& parameters)
    : Workload(parameters), files(parameters.files) {}

void UpsetSystemCalls::intercept(System* target) {
    system = target;
    real = std::exchange(system->workload, this);
}

void UpsetSystemCalls::syscall(ThreadContext* thread) {
    serve(thread, &Workload::syscall);
}

void UpsetSystemCalls::event(ThreadContext* thread) {
    serve(thread, &Workload::event);
}

void UpsetSystemCalls::serve(ThreadContext* thread, void (Workload::*entry)(ThreadContext*)) {
    const chaos::LinuxAbi& abi = *chaos::abiOf(thread);
    const auto argument = [&](unsigned index) { return thread->getReg(abi.arguments[index]); };
    // gem5 looks a call up by the lower half of the register.
    const auto found = abi.calls.find(uint32_t(thread->getReg(abi.number)));
    const bool matters = found != abi.calls.end();
    beforeCall(thread, matters && found->second.effect == SystemCall::copiesRegisters);

    const Tick now = curTick();
    if (matters) {
        switch (const SystemCall& call = found->second; call.effect) {
        case SystemCall::readsClock: curEventQueue()->setCurTick(guestTime()); break;
        case SystemCall::signalsThread:
            // gem5 would make an exit with status 0 of it.
            if (int(argument(2)) == abortSignal) {
                chaos::endRun(chaos::Ending::guestSignal, abortSignal);
            }
            break;
        case SystemCall::makesPipe: firstPipe = std::min(firstPipe, now); break;
        case SystemCall::makesSocket: thread->setReg(abi.result, -noSuchAddressFamily); return;
        case SystemCall::maps:
        case SystemCall::remaps:
            if (argument(1) > largestMapping ||
                (call.effect == SystemCall::remaps && argument(2) > largestMapping)) {
                thread->setReg(abi.result, -noMemory);
                return;
            }
            break;
        case SystemCall::movesBreak:
            if (const Addr end = thread->getProcessPtr()->memState->getBrkPoint();
                argument(0) > end + largestMapping) {
                thread->setReg(abi.result, end);
                return;
            }
            break;
        case SystemCall::usesFile:
            if (stopsAtInput && argument(0) == 0) {
                chaos::endRun(chaos::Ending::wantsInput);
            }
            break;
        case SystemCall::opens:
            prepareToOpen(thread, argument(call.path), argument(call.path + 1));
            break;
        case SystemCall::writesPath: prepareToWrite(thread, argument(call.path), true); break;
        case SystemCall::renames:
            prepareToWrite(thread, argument(call.otherPath), false);
            [[fallthrough]];
        case SystemCall::removesPath: prepareToRemove(thread, argument(call.path)); break;
        case SystemCall::copiesRegisters: break;
        }
    }
    // A new thread's Process must find the real workload.
    system->workload = real;
    (real->*entry)(thread);
    system->workload = this;
    curEventQueue()->setCurTick(now);
}

// The system's redirect paths lay `files` over the host's file system: a path leads there if it
// exists there, or nowhere. What follows puts in place whatever a call is about to change.

bool UpsetSystemCalls::isOwn(const std::string& hostPath) const {
    return hostPath.rfind(files, 0) == 0;
}

void UpsetSystemCalls::prepareToOpen(ThreadContext* thread, Addr pointer, uint64_t flags) {
    const std::string path = guestPath(thread, pointer);
    const std::string found = thread->getProcessPtr()->checkPathRedirect(path);
    if (stopsAtInput &&
        (path == "/dev/stdin" || path == "/dev/fd/0" || path == "/proc/self/fd/0")) {
        chaos::endRun(chaos::Ending::wantsInput);
    }
    const bool keepsContents = (flags & truncateFlag) == 0;
    if (!isOwn(found) && keepsContents && typeOf(found) == fs::file_type::regular) {
        inputs.insert(found);
    }
    if ((flags & (accessMode | createFlag | truncateFlag)) != 0) {
        prepareToWrite(thread, pointer, keepsContents);
    } else if (isOwn(found) && typeOf(found) == fs::file_type::directory &&
               typeOf(path) == fs::file_type::directory) {
        warn("upset cannot confine the program: it opens the folder %s after it has written there",
             path);
    }
}

void UpsetSystemCalls::prepareToWrite(ThreadContext* thread, Addr pointer, bool keepsContents) {
    Process& process = *thread->getProcessPtr();
    const fs::path path = guestPath(thread, pointer);
    const std::string found = process.checkPathRedirect(path);
    // Whatever fails here makes the guest's own call fail.
    std::error_code ignored;
    fs::path folder;
    for (const fs::path& part : path.parent_path()) {
        folder /= part;
        if (typeOf(process.checkPathRedirect(folder)) != fs::file_type::directory) {
            return;
        }
        fs::create_directory(files + folder.string(), ignored);
    }
    if (isOwn(found) || typeOf(found) != fs::file_type::regular) {
        return;
    }
    if (keepsContents) {
        fs::copy_file(found, files + path.string(), ignored);
    } else {
        std::ofstream(files + path.string()).flush();
    }
}

void UpsetSystemCalls::prepareToRemove(ThreadContext* thread, Addr pointer) {
    const std::string path = guestPath(thread, pointer);
    warn_if(typeOf(path) == fs::file_type::regular || typeOf(path) == fs::file_type::directory,
            "upset cannot confine the program: it removes or renames %s, which exists before it "
            "starts",
            path);
}

} // namespace gem5
