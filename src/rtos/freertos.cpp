#include "rtos/freertos.hpp"

#include "common/error.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace upset::rtos {
namespace {

using program::Lvalue;
using program::ReadMemory;
using Address = std::optional<std::uint64_t>;

/// The scalars of tasks.c in any version. Which of them exist also depends on the configuration.
constexpr auto global_names = std::to_array<const char*>({
    "pxCurrentTCB",
    "pxDelayedTaskList",
    "pxOverflowDelayedTaskList",
    "uxDeletedTasksWaitingCleanUp",
    "uxCurrentNumberOfTasks",
    "xTickCount",
    "uxTopReadyPriority",
    "xSchedulerRunning",
    "uxPendedTicks",
    "xPendedTicks",
    "xYieldPending",
    "xYieldPendings",
    "xNumOfOverflows",
    "uxTaskNumber",
    "xNextTaskUnblockTime",
    "xIdleTaskHandle",
    "xIdleTaskHandles",
    "uxSchedulerSuspended",
    "ulTaskSwitchedInTime",
    "ulTotalRunTime",
});

/// After a fault, a list may never come to its end.
constexpr std::size_t most_ready_tasks = 4096;

/// A member of any object of its type.
class Member {
public:
    Member(const program::DataType& type, std::string_view path)
        : lvalue_(Lvalue{.text = "", .type = &type}.member(path)) {}

    [[nodiscard]] std::uint64_t in(std::uint64_t object) const { return object + lvalue_.offset; }
    [[nodiscard]] std::uint64_t size() const { return lvalue_.type->size; }
    [[nodiscard]] Address of(std::uint64_t object, const ReadMemory& read) const {
        return read(in(object), std::min<std::uint64_t>(size(), 8));
    }

private:
    Lvalue lvalue_;
};

/// The firmware may have a variable of the same name.
std::optional<Lvalue> kernel_variable(const program::Variables& variables,
                                      const std::string& name) {
    for (const std::string& spelling : {name, "tasks.c::" + name}) {
        try {
            if (variables.has(spelling)) {
                return variables.variable(spelling);
            }
        } catch (const InputError&) {
            continue;
        }
    }
    return std::nullopt;
}

/// The kernel keeps no list of its queues, mutexes and semaphores, and a handle may be anywhere. So
/// they are found by their shape.
class Queues {
public:
    explicit Queues(const program::DataType& type)
        : head_(type, "pcHead"), write_to_(type, "pcWriteTo"), length_(type, "uxLength"),
          item_size_(type, "uxItemSize"), senders_index_(type, "xTasksWaitingToSend.pxIndex"),
          senders_end_(type, "xTasksWaitingToSend.xListEnd"),
          receivers_index_(type, "xTasksWaitingToReceive.pxIndex"),
          receivers_end_(type, "xTasksWaitingToReceive.xListEnd") {}

    void discover(AddressRange range, const ReadMemory& read) {
        for (std::uint64_t word = range.from; word < range.to; word += head_.size()) {
            const std::uint64_t start = word - receivers_index_.in(0);
            if (is_queue(start, read)) {
                addresses_.insert(start);
            }
        }
    }

    [[nodiscard]] std::vector<std::uint64_t> existing(const ReadMemory& read) const {
        std::vector<std::uint64_t> found;
        std::ranges::copy_if(addresses_, std::back_inserter(found),
                             [&](std::uint64_t start) { return is_queue(start, read); });
        return found;
    }

private:
    /// The index of a list of waiting tasks never leaves the list's own end marker.
    [[nodiscard]] bool is_queue(std::uint64_t start, const ReadMemory& read) const {
        if (receivers_index_.of(start, read) != receivers_end_.in(start) ||
            senders_index_.of(start, read) != senders_end_.in(start)) {
            return false;
        }
        const Address head = head_.of(start, read);
        const Address write_to = write_to_.of(start, read);
        const Address length = length_.of(start, read);
        const Address item_size = item_size_.of(start, read);
        if (!head || !write_to || !item_size || length.value_or(0) == 0) {
            return false;
        }
        if (*item_size == 0) {
            return *write_to == start && (*head == start || *head == 0);
        }
        // A send leaves the pointer at the end of the storage for a few instructions.
        const std::uint64_t written = *write_to - *head;
        return written % *item_size == 0 && written / *item_size <= *length &&
               read(*head + (*length * *item_size) - 1, 1);
    }

    Member head_;
    Member write_to_;
    Member length_;
    Member item_size_;
    Member senders_index_;
    Member senders_end_;
    Member receivers_index_;
    Member receivers_end_;
    std::set<std::uint64_t> addresses_;
};

const program::DataType& required(const program::DataType* type) {
    if (type == nullptr) {
        throw InputError("a type of FreeRTOS is missing");
    }
    return *type;
}

Lvalue required(const program::Variables& variables, const std::string& name) {
    std::optional<Lvalue> found = kernel_variable(variables, name);
    if (!found || found->type->kind == program::DataType::Kind::other) {
        throw InputError("a variable of FreeRTOS is missing");
    }
    return *std::move(found);
}

class FreeRtos final : public Kernel {
public:
    explicit FreeRtos(program::Variables& variables)
        : current_(required(variables, "pxCurrentTCB")),
          ready_lists_(required(variables, "pxReadyTasksLists")),
          tcb_(&required(variables.type_named("tskTaskControlBlock"))),
          list_end_(required(ready_lists_.type->element), "xListEnd"),
          next_(required(variables.type_named("xLIST_ITEM")), "pxNext"),
          state_item_(*tcb_, "xStateListItem"), owner_(*tcb_, "xStateListItem.pvOwner"),
          name_(*tcb_, "pcTaskName") {
        std::vector<std::string> globals;
        for (const std::string name : global_names) {
            if (const std::optional<Lvalue> found = kernel_variable(variables, name)) {
                globals.push_back(found->text);
                idle_ = name.starts_with("xIdleTaskHandle") ? found->offset : idle_;
            }
        }
        std::vector<std::string> delayed;
        for (const char* name : {"pxDelayedTaskList", "pxOverflowDelayedTaskList"}) {
            delayed.push_back("*" + required(variables, name).text);
        }
        groups_ = {
            {"freertos.globals", "the scheduler's variables", globals},
            {"freertos.current-tcb", "the running task's control block", {"*" + current_.text}},
            {"freertos.ready-tcbs",
             "the control block of any one task that is ready and not running",
             {"freertos::ready_tcbs[]"}},
            {"freertos.ready-lists",
             "the list of ready tasks of each priority",
             {ready_lists_.text}},
            {"freertos.delayed-lists", "the two lists of delayed tasks", delayed},
        };
        // A firmware without queues has no such type.
        if (const program::DataType* queue = variables.type_named("QueueDefinition")) {
            queues_.emplace(*queue);
            groups_.push_back(
                {"freertos.queues", "any one queue, mutex or semaphore", {"freertos::queues[]"}});
            variables.define("freertos::queues", {queue, [this](const ReadMemory& read) {
                                                      return queues_->existing(read);
                                                  }});
        }
        variables.define("freertos::ready_tcbs",
                         {tcb_, [this](const ReadMemory& read) { return ready_tasks(read); }});
    }

    [[nodiscard]] const std::vector<Group>& groups() const override { return groups_; }
    [[nodiscard]] std::uint64_t current_task() const override { return current_.offset; }

    [[nodiscard]] std::optional<Task> task(std::uint64_t handle,
                                           const ReadMemory& read) const override {
        if (handle == 0 || owner_.of(handle, read) != handle) {
            return std::nullopt;
        }
        Task found;
        while (found.name.size() < name_.size()) {
            const std::uint64_t letter = read(name_.in(handle) + found.name.size(), 1).value_or(0);
            if (letter == 0) {
                break;
            }
            found.name += static_cast<char>(letter);
        }
        found.is_idle = found.name == "IDLE" || (idle_ && read(*idle_, owner_.size()) == handle);
        return found;
    }

    void discover(std::span<const AddressRange> used, const ReadMemory& read) override {
        for (const AddressRange range : queues_ ? used : used.first(0)) {
            queues_->discover(range, read);
        }
    }

private:
    /// By rising priority. An item that is being linked in or out may or may not be among them.
    [[nodiscard]] std::vector<std::uint64_t> ready_tasks(const ReadMemory& read) const {
        std::vector<std::uint64_t> tasks;
        const Address current = current_.value(read);
        const program::DataType& lists = *ready_lists_.type;
        for (std::uint64_t priority = 0; priority < lists.count; ++priority) {
            const std::uint64_t end =
                list_end_.in(ready_lists_.offset + (priority * lists.element->size));
            Address item = end;
            for (std::size_t step = 0; step < most_ready_tasks; ++step) {
                item = next_.of(*item, read);
                const std::uint64_t task = item.value_or(0) - state_item_.in(0);
                if (!item || item == end || owner_.of(task, read) != task) {
                    break;
                }
                if (task != current) {
                    tasks.push_back(task);
                }
            }
        }
        return tasks;
    }

    Lvalue current_;
    Lvalue ready_lists_;
    const program::DataType* tcb_;
    Member list_end_;
    Member next_;
    Member state_item_;
    Member owner_;
    Member name_;
    Address idle_; ///< of the variable that holds the idle task's handle
    std::optional<Queues> queues_;
    std::vector<Group> groups_;
};

} // namespace

std::unique_ptr<Kernel> make_freertos(program::Variables& variables) {
    return std::make_unique<FreeRtos>(variables);
}

} // namespace upset::rtos
