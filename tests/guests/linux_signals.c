// Catches, blocks and waits for signals.
#define _GNU_SOURCE
#include "linux_show.h"

#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static char* guarded;
static char other_stack[65536];
static sigjmp_buf escape;

static int is_blocked(int number) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

static void catch (int number, void (*handler)(int, siginfo_t*, void*), int flags) {
    const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    sigaction(number, &action, NULL);
}

static void report(int number, siginfo_t* info, void* context) {
    printf("signal %d, code %d, from self %d, blocked %d, before %d\n", number, info->si_code,
           info->si_pid == getpid(), is_blocked(number),
           sigismember(&((ucontext_t*)context)->uc_sigmask, number));
    fesetround(FE_UPWARD);
}

static void unprotect(int number, siginfo_t* info, void* context) {
    (void)context;
    printf("signal %d, code %d, at %ld\n", number, info->si_code, (char*)info->si_addr - guarded);
    mprotect(guarded, 4096, PROT_READ | PROT_WRITE);
}

static void skip_instruction(int number, siginfo_t* info, void* context) {
    mcontext_t* registers = &((ucontext_t*)context)->uc_mcontext;
    printf("signal %d, code %d\n", number, info->si_code);
    registers->__gregs[REG_PC] += 4;
    registers->__gregs[REG_A0] = 100 + number;
    registers->__fpregs.__d.__f[10] = 0x4000000000000000;
}

static void leave_overflow(int number, siginfo_t* info, void* context) {
    (void)info;
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("signal %d, flags %d, on the other stack %d\n", number, stack.ss_flags,
           (size_t)((char*)context - other_stack) < sizeof other_stack);
    siglongjmp(escape, 1);
}

static long descend(const volatile char* above) {
    volatile char frame[2000];
    frame[0] = *above;
    return frame[0] == 0 ? descend(frame) + frame[0] : 0;
}

static void sent(void) {
    catch (SIGUSR1, report, 0);
    catch (SIGUSR2, report, SA_NODEFER | SA_RESETHAND);
    SHOW(raise(SIGUSR1));
    SHOW(kill(getpid(), SIGUSR2));
    SHOW(fegetround() == FE_TONEAREST);
    SHOW(signal(SIGUSR2, SIG_IGN) == SIG_DFL);
    SHOW(raise(SIGUSR2));
    SHOW(raise(SIGWINCH));
    SHOW(signal(SIGKILL, SIG_IGN));
    SHOW(kill(getpid(), 100));

    sigset_t set;
    sigset_t other;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    SHOW(raise(SIGUSR1));
    SHOW(raise(SIGUSR1));
    sigpending(&other);
    SHOW(sigismember(&other, SIGUSR1));
    sigemptyset(&other);
    SHOW(sigsuspend(&other));
    SHOW(is_blocked(SIGUSR1));
    SHOW(raise(SIGUSR1));
    SHOW(sigwaitinfo(&set, NULL));
    const struct timespec moment = {0, 1000};
    SHOW(sigtimedwait(&set, NULL, &moment));
    SHOW(raise(SIGUSR1));
    SHOW(sigprocmask(SIG_UNBLOCK, &set, NULL));
}

static void traps(void) {
    guarded = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    catch (SIGSEGV, unprotect, 0);
    *(volatile char*)(guarded + 77) = 5;
    SHOW(guarded[77]);

    catch (SIGILL, skip_instruction, 0);
    catch (SIGTRAP, skip_instruction, 0);
    long integer = 0;
    double real = 0;
    __asm__ volatile(".word 0xffffffff; mv %0, a0" : "=r"(integer) : : "a0", "fa0", "memory");
    SHOW(integer);
    __asm__ volatile(".word 0x00100073; fmv.d %0, fa0" : "=f"(real) : : "a0", "fa0", "memory");
    SHOW(real);

    const stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};
    SHOW(sigaltstack(&stack, NULL));
    catch (SIGSEGV, leave_overflow, SA_ONSTACK);
    if (sigsetjmp(escape, 1) == 0) {
        SHOW(descend(guarded));
    }
    SHOW(is_blocked(SIGSEGV));
}

int main(void) {
    sent();
    traps();
    return 0;
}
