// Takes the place of the kernel's tasks.c in the hardened variant, whose variables are static.
#include "guard.h"

#include <tasks.c> // NOLINT(bugprone-suspicious-include)

typedef uintptr_t __attribute__((may_alias)) word;

struct guarded {
    volatile word* original;
    word second;
    word third;
};

static struct guarded words[192];
static struct guarded* end = words;
static bool is_sealed;

static void guard(const volatile void* object, size_t size) {
    for (size_t index = 0; index < size / sizeof(word); ++index) {
        configASSERT(end < words + (sizeof words / sizeof *words));
        end++->original = (volatile word*)object + index;
    }
}

#define GUARD(variable) guard((const volatile void*)&(variable), sizeof(__typeof__(variable)))

void guard_task(void* task) {
    TCB_t* tcb = task;
    guard(tcb, offsetof(TCB_t, pxStack));
    GUARD(tcb->uxCriticalNesting);
    GUARD(tcb->uxBasePriority);
    GUARD(tcb->uxMutexesHeld);
}

void guard_queue(void* queue) {
    guard(queue, sizeof(StaticQueue_t));
}

void guard_scheduler(void) {
    guard_task(xIdleTaskHandle);
    GUARD(pxCurrentTCB);
    GUARD(pxReadyTasksLists);
    GUARD(pxDelayedTaskList);
    GUARD(*pxDelayedTaskList);
    GUARD(xPendingReadyList);
    GUARD(xTickCount);
    GUARD(uxTopReadyPriority);
    GUARD(xSchedulerRunning);
    GUARD(uxPendedTicks);
    GUARD(xNextTaskUnblockTime);
    GUARD(uxSchedulerSuspended);
}

/// Out of line, so that `--corrected` can name it.
__attribute__((noinline)) void guard_repair(const struct guarded* each) {
    const word first = *each->original;
    *each->original = (first & each->second) | (first & each->third) | (each->second & each->third);
}

bool guard_vote(void) {
    if (!is_sealed) {
        return false;
    }
    for (const struct guarded* each = words; each != end; ++each) {
        if (*each->original != each->second) {
            guard_repair(each);
        }
    }
    is_sealed = false;
    return true;
}

void guard_seal(void) {
    for (struct guarded *each = words, *last = end; each != last; ++each) {
        each->second = each->third = *each->original;
    }
    is_sealed = true;
}
