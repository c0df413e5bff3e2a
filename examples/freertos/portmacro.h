// What the kernel needs to know of RISC-V: one hart in machine mode, RV32 or RV64, no FPU.
#pragma once

#include <stdint.h>

typedef uintptr_t StackType_t;
typedef long BaseType_t;
typedef unsigned long UBaseType_t;
typedef uintptr_t TickType_t;

#define portMAX_DELAY UINTPTR_MAX
#define portPOINTER_SIZE_TYPE uintptr_t
#define portTICK_TYPE_IS_ATOMIC 1
#define portSTACK_GROWTH (-1)
#define portBYTE_ALIGNMENT 16
#define portCRITICAL_NESTING_IN_TCB 1

void vTaskEnterCritical(void);
void vTaskExitCritical(void);

#define portYIELD() __asm__ volatile("ecall" ::: "memory")
#define portDISABLE_INTERRUPTS() __asm__ volatile("csrci mstatus, 8" ::: "memory")
#define portENABLE_INTERRUPTS() __asm__ volatile("csrsi mstatus, 8" ::: "memory")
#define portENTER_CRITICAL() vTaskEnterCritical()
#define portEXIT_CRITICAL() vTaskExitCritical()

#define portTASK_FUNCTION_PROTO(function, parameters) void function(void*(parameters))
#define portTASK_FUNCTION(function, parameters) void function(void*(parameters))
