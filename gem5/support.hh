// What all our code in gem5 needs: the fault model, probes, and protected members.
#pragma once

#include "base/logging.hh"
#include "common/error.hpp"
#include "fault/fault.hpp"
#include "sim/probe/probe.hh"
#include "sim/sim_object.hh"

#include <memory>
#include <vector>

namespace gem5::chaos {

namespace model = ::upset::fault;
using ::upset::Forcing;
using ::upset::InputError;

/// Turns bad input into gem5's own kind of error.
template <class Action>
auto orFatal(const std::string& name, Action action) {
    try {
        return action();
    } catch (const InputError& error) {
        fatal("%s: %s", name, error.what());
    }
}

/// Calls its action directly: some of these run for each instruction.
template <class Argument, class Action>
class Listener final : public ProbeListenerArgBase<Argument> {
public:
    Listener(SimObject& object, const std::string& point, Action action)
        : ProbeListenerArgBase<Argument>(object.getProbeManager(), point),
          action(std::move(action)) {}
    void notify(const Argument& argument) override { action(argument); }

private:
    Action action;
};

/// Listeners stay for good, since a probe point cannot lose one while it notifies.
class Listeners {
public:
    template <class Argument, class Action>
    void add(SimObject& object, const std::string& point, Action action) {
        listeners.push_back(
            std::make_unique<Listener<Argument, Action>>(object, point, std::move(action)));
    }

    /// For an action that starts faults, whose hooks may join the point while it notifies. Its
    /// vector of listeners must not move then, so some that leave at once make room.
    template <class Argument, class Action>
    void addTrigger(SimObject& object, const std::string& point, Action action) {
        add<Argument>(object, point, std::move(action));
        Listeners room;
        for (int count = 0; count < 128; ++count) {
            room.add<Argument>(object, point, [](const Argument&) {});
        }
    }

    bool empty() const { return listeners.empty(); }

private:
    std::vector<std::unique_ptr<ProbeListener>> listeners;
};

} // namespace gem5::chaos

/// Defines `FUNCTION(object)`, which gives a protected member through a member pointer.
#define CHAOS_REACH(FUNCTION, CLASS, MEMBER)                                                       \
    inline auto& FUNCTION(CLASS& object) {                                                         \
        struct Opened : CLASS {                                                                    \
            static auto pointer() {                                                                \
                return &Opened::MEMBER;                                                            \
            }                                                                                      \
        };                                                                                         \
        return object.*Opened::pointer();                                                          \
    }
