// Listens to the packets on one link of the memory system, and changes nothing, not even timing.
#pragma once

#include "fault/fate.hpp"
#include "mem/port.hh"
#include "support.hh"

#include <functional>

namespace gem5::chaos {

/// What a request asks for. The packet itself may be changed or gone once it is delivered.
struct Access {
    explicit Access(PacketPtr packet, bool isFunctional = false);

    PacketPtr packet; ///< only before its delivery
    const void* request;
    model::CopyFates::Span span;
    bool isFunctional;
    bool isSnoop = false;
    bool reads;
    bool writes;
    bool isEviction;
    bool mayDirty;     ///< it writes, or asks for the right to
    bool isPlainStore; ///< it replaces all of its bytes, whatever they were
    bool isDirtyWriteback;
    bool needsResponse;
};

enum class Delivery { refused, pending, done };

/// It holds no state of the protocol, so it can be spliced in at any moment.
class PortTap {
public:
    struct Hooks {
        /// Around each request, and each functional snoop.
        std::function<void(const Access&)> before = [](const Access&) {};
        std::function<void(const Access&, Delivery)> after = [](const Access&, Delivery) {};
        /// Once a timing response has been taken.
        std::function<void(const void* request, Addr, bool succeeded)> answered = [](const void*,
                                                                                     Addr, bool) {};
    };

    /// `port` is either end of the link.
    PortTap(Port& port, Hooks hooks);

private:
    class Upstream : public ResponsePort {
    public:
        Upstream(const std::string& name, PortTap& tap) : ResponsePort(name), tap(tap) {}

        AddrRangeList getAddrRanges() const override { return tap.down.getAddrRanges(); }
        Tick recvAtomic(PacketPtr packet) override;
        void recvFunctional(PacketPtr packet) override;
        bool recvTimingReq(PacketPtr packet) override;
        // A back door would lead past the tap, so none is given.
        Tick recvAtomicBackdoor(PacketPtr packet, MemBackdoorPtr&) override {
            return recvAtomic(packet);
        }
        void recvMemBackdoorReq(const MemBackdoorReq&, MemBackdoorPtr&) override {}
        bool tryTiming(PacketPtr packet) override { return tap.down.tryTiming(packet); }
        bool recvTimingSnoopResp(PacketPtr packet) override {
            return tap.down.sendTimingSnoopResp(packet);
        }
        void recvRespRetry() override { tap.down.sendRetryResp(); }

    private:
        PortTap& tap;
    };

    class Downstream : public RequestPort {
    public:
        Downstream(const std::string& name, PortTap& tap) : RequestPort(name), tap(tap) {}

        bool isSnooping() const override { return tap.up.isSnooping(); }
        bool recvTimingResp(PacketPtr packet) override;
        void recvFunctionalSnoop(PacketPtr packet) override;
        Tick recvAtomicSnoop(PacketPtr packet) override { return tap.up.sendAtomicSnoop(packet); }
        void recvTimingSnoopReq(PacketPtr packet) override { tap.up.sendTimingSnoopReq(packet); }
        void recvRangeChange() override { tap.up.sendRangeChange(); }
        void recvReqRetry() override { tap.up.sendRetryReq(); }
        void recvRetrySnoopResp() override { tap.up.sendRetrySnoopResp(); }

    private:
        PortTap& tap;
    };

    Hooks hooks;
    Upstream up;
    Downstream down;
};

} // namespace gem5::chaos
