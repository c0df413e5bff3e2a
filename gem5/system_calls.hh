// Stands before the workload in SE mode, to see each system call first.
#pragma once

#include "params/UpsetSystemCalls.hh"
#include "sim/workload.hh"

#include <functional>
#include <set>

namespace gem5 {

class UpsetSystemCalls : public Workload {
public:
    explicit UpsetSystemCalls(const UpsetSystemCallsParams& parameters);

    /// Takes the place of the system's workload.
    void intercept(System* target);

    std::function<void(ThreadContext*, bool readsAllRegisters)> beforeCall;
    /// What clocks show, in ticks.
    std::function<Tick()> guestTime;
    bool stopsAtInput = false;
    /// From this tick on the guest has a pipe, which forked runs would share.
    Tick firstPipe = MaxTick;
    /// The host's files that the guest has opened with their contents.
    std::set<std::string> inputs;

    void syscall(ThreadContext* thread) override;
    void event(ThreadContext* thread) override;

    Addr getEntry() const override { return real->getEntry(); }
    ByteOrder byteOrder() const override { return real->byteOrder(); }
    loader::Arch getArch() const override { return real->getArch(); }
    SimObject* getSemihosting() const override { return real->getSemihosting(); }
    const loader::SymbolTable& symtab(ThreadContext* thread) override {
        return real->symtab(thread);
    }
    bool insertSymbol(const loader::Symbol& symbol) override { return real->insertSymbol(symbol); }
    void replaceThreadContext(ThreadContext* thread) override {
        real->replaceThreadContext(thread);
    }

private:
    void serve(ThreadContext* thread, void (Workload::*entry)(ThreadContext*));
    void prepareToOpen(ThreadContext* thread, Addr pointer, uint64_t flags);
    void prepareToWrite(ThreadContext* thread, Addr pointer, bool keepsContents);
    void prepareToRemove(ThreadContext* thread, Addr pointer);
    bool isOwn(const std::string& hostPath) const;

    const std::string files;
    Workload* real = nullptr;
};

} // namespace gem5
