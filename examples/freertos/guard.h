// The hardened variant keeps three copies of the kernel's data while no kernel code runs, and votes
// on them before any does. In the plain variant all of this is empty.
#pragma once

#include <stdbool.h>

#ifdef HARDENED

/// These name what is to be guarded, before the scheduler starts.
void guard_task(void* task);
void guard_queue(void* queue);
void guard_scheduler(void);

/// Repairs what has changed since `guard_seal`, and returns whether the data was sealed. Both need
/// interrupts off.
bool guard_vote(void);
void guard_seal(void);

/// Makes a task's call of the kernel.
#define IN_KERNEL(call)                                                                            \
    do {                                                                                           \
        portDISABLE_INTERRUPTS();                                                                  \
        guard_vote();                                                                              \
        portENABLE_INTERRUPTS();                                                                   \
        call;                                                                                      \
        portDISABLE_INTERRUPTS();                                                                  \
        guard_seal();                                                                              \
        portENABLE_INTERRUPTS();                                                                   \
    } while (false)

#else

#define guard_task(task) ((void)(task))
#define guard_queue(queue) ((void)(queue))
#define guard_scheduler() ((void)0)
#define guard_vote() false
#define guard_seal() ((void)0)
#define IN_KERNEL(call) call

#endif
