// Prints the results of calls, for comparison with those under another implementation of Linux.
#pragma once

#include <errno.h>
#include <stdio.h>
#include <string.h>

static inline long show_result(const char* call, long result) {
    if (result == -1) {
        printf("%s: %s\n", call, strerror(errno));
    } else {
        printf("%s = %ld\n", call, result);
    }
    return result;
}

#define SHOW(call) show_result(#call, (long)(call))
