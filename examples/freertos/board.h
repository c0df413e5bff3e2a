// The devices of the `virt` board. Its UART is the C library's stdout.
#pragma once

#include <stdint.h>

enum { board_timer_hz = 10000000 };

uint64_t board_time(void);
/// Asks for a timer interrupt. Interrupts must be off.
void board_set_alarm(uint64_t time);
_Noreturn void board_exit(unsigned status);
