#include "board.h"

#include <stdio.h>

static volatile uint32_t* const finisher = (uint32_t*)0x100000;
static volatile uint32_t* const mtimecmp = (uint32_t*)0x2004000;
static volatile uint32_t* const mtime = (uint32_t*)0x200bff8;
static volatile uint8_t* const uart = (uint8_t*)0x10000000;

enum { uart_line_status = 5, uart_can_send = 0x20, finisher_pass = 0x5555, finisher_fail = 0x3333 };

static int send(char letter, FILE* stream) {
    (void)stream;
    while ((uart[uart_line_status] & uart_can_send) == 0) {
    }
    *uart = letter;
    return (unsigned char)letter;
}

// NOLINTNEXTLINE(misc-non-copyable-objects): picolibc has the firmware define its streams.
static FILE console = FDEV_SETUP_STREAM(send, NULL, NULL, _FDEV_SETUP_WRITE);
FILE* const stdout = &console;

uint64_t board_time(void) {
    uint32_t high = 0;
    uint32_t low = 0;
    do {
        high = mtime[1];
        low = mtime[0];
    } while (high != mtime[1]);
    return ((uint64_t)high << 32) | low;
}

void board_set_alarm(uint64_t time) {
    mtimecmp[1] = (uint32_t)(time >> 32);
    mtimecmp[0] = (uint32_t)time;
}

void board_exit(unsigned status) {
    *finisher = status == 0 ? finisher_pass : (status << 16) | finisher_fail;
    for (;;) {
    }
}
