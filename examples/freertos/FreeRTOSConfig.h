// The kernel's settings for this firmware.
#pragma once

// A tick of 62,500 instructions, about that of a 60 MHz part with the usual 1 kHz.
#define configTICK_RATE_HZ 16000
#define configUSE_PREEMPTION 1
#define configUSE_16_BIT_TICKS 0
#define configMAX_PRIORITIES 4
#define configMAX_TASK_NAME_LEN 8
#define configMINIMAL_STACK_SIZE 128
#define configTOTAL_HEAP_SIZE (24 * 1024)
#define configUSE_MUTEXES 1
#define configUSE_IDLE_HOOK 1
#define configUSE_TICK_HOOK 0

#define INCLUDE_vTaskDelayUntil 1
#define INCLUDE_vTaskSuspend 1
#define INCLUDE_xTaskGetIdleTaskHandle 1

_Noreturn void assertion_failed(void);
#define configASSERT(condition) ((condition) ? (void)0 : assertion_failed())
