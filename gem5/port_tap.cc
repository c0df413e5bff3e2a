#include "port_tap.hh"

namespace gem5::chaos {

Access::Access(PacketPtr packet, bool isFunctional)
    : packet(packet), request(packet->req.get()), span{packet->getAddr(), packet->getSize()},
      isFunctional(isFunctional), reads(packet->isRead()), writes(packet->isWrite()),
      isEviction(packet->isEviction()), mayDirty(packet->isWrite() || packet->needsWritable()),
      isPlainStore((packet->cmd == MemCmd::WriteReq || packet->cmd == MemCmd::WriteLineReq) &&
                   !packet->isMaskedWrite() && !packet->cacheResponding()),
      isDirtyWriteback(packet->cmd == MemCmd::WritebackDirty && !packet->cacheResponding()),
      needsResponse(packet->needsResponse() && !packet->cacheResponding()) {}

PortTap::PortTap(Port& port, Hooks hooks)
    : hooks(std::move(hooks)), up(port.name() + ".tap_in", *this),
      down(port.name() + ".tap_out", *this) {
    Port& requester = dynamic_cast<RequestPort*>(&port) ? port : port.getPeer();
    Port& responder = requester.getPeer();
    requester.unbind();
    requester.bind(up);
    down.bind(responder);
}

Tick PortTap::Upstream::recvAtomic(PacketPtr packet) {
    const Access access(packet);
    tap.hooks.before(access);
    const Tick latency = tap.down.sendAtomic(packet);
    tap.hooks.after(access, packet->isError() ? Delivery::refused : Delivery::done);
    return latency;
}

void PortTap::Upstream::recvFunctional(PacketPtr packet) {
    const Access access(packet, true);
    tap.hooks.before(access);
    tap.down.sendFunctional(packet);
    tap.hooks.after(access, Delivery::done);
}

bool PortTap::Upstream::recvTimingReq(PacketPtr packet) {
    const Access access(packet);
    tap.hooks.before(access);
    const bool isTaken = tap.down.sendTimingReq(packet);
    const Delivery taken = access.needsResponse ? Delivery::pending : Delivery::done;
    tap.hooks.after(access, isTaken ? taken : Delivery::refused);
    return isTaken;
}

bool PortTap::Downstream::recvTimingResp(PacketPtr packet) {
    const void* const request = packet->req.get();
    const Addr address = packet->getAddr();
    const bool succeeded = !packet->isError();
    const bool isTaken = tap.up.sendTimingResp(packet);
    if (isTaken) {
        tap.hooks.answered(request, address, succeeded);
    }
    return isTaken;
}

void PortTap::Downstream::recvFunctionalSnoop(PacketPtr packet) {
    Access access(packet, true);
    access.isSnoop = true;
    tap.hooks.before(access);
    tap.up.sendFunctionalSnoop(packet);
    tap.hooks.after(access, Delivery::done);
}

} // namespace gem5::chaos
