// Three periodic control tasks share a CRC unit under a mutex, and send the CRC of each output
// through a queue to a monitor, which checks it. ROUNDS gives the length.
#include "board.h"
#include "control.h"
#include "guard.h"

#include <FreeRTOS.h>
#include <queue.h>
#include <semphr.h>
#include <task.h>

#include <inttypes.h>
#include <stdio.h>

enum { controls = 3, data_sets = 4, round_ticks = 8, stack_words = 256, queue_length = 8 };

struct control {
    const char* name;
    struct output (*compute)(uint32_t data_set);
    UBaseType_t priority;
    TickType_t period;
    uint32_t crcs[data_sets]; ///< zlib's, of the output of a build for the host
};

static const struct control control_table[controls] = {
    {"angle", angle_to_time, 3, 2, {0x14dd7f16, 0x20eaa697, 0x7063f986, 0x2e42df7f}},
    {"idct", inverse_dct, 2, 8, {0xcb348573, 0x970d3b9f, 0x26f4f1e2, 0x744276c2}},
    {"table", table_lookup, 2, 4, {0x8ab50224, 0xd551da02, 0x4d80595a, 0x6a61a067}},
};

struct result {
    uint32_t control;
    uint32_t job;
    uint32_t crc;
};

struct tally {
    uint32_t results;
    uint32_t wrong;
    uint32_t checksum;
};

static QueueHandle_t results;
static SemaphoreHandle_t crc_mutex;
static volatile uint32_t crc_unit;
static struct tally tallies[controls];

/// Stops the system, as the kernel's own ports do. `--detect` can name it.
__attribute__((noinline)) void assertion_failed(void) {
    portDISABLE_INTERRUPTS();
    for (;;) {
        __asm__ volatile("wfi");
    }
}

void vApplicationIdleHook(void) {
    __asm__ volatile("wfi");
}

static uint32_t crc_of(struct output output) {
    IN_KERNEL(xSemaphoreTake(crc_mutex, portMAX_DELAY));
    crc_unit = UINT32_MAX;
    for (size_t index = 0; index < output.size; ++index) {
        uint32_t crc = crc_unit ^ ((const uint8_t*)output.bytes)[index];
        for (int bit = 0; bit < 8; ++bit) {
            crc = (crc >> 1) ^ (0xedb88320 & -(crc & 1));
        }
        crc_unit = crc;
    }
    const uint32_t crc = ~crc_unit;
    IN_KERNEL(xSemaphoreGive(crc_mutex));
    return crc;
}

static void control_task(void* parameters) {
    const struct control* control = parameters;
    TickType_t release = 0;
    for (struct result result = {control - control_table, 0, 0};; ++result.job) {
        result.crc = crc_of(control->compute(result.job % data_sets));
        IN_KERNEL(xQueueSend(results, &result, portMAX_DELAY));
        IN_KERNEL(vTaskDelayUntil(&release, control->period));
    }
}

static uint32_t jobs_of(uint32_t control) {
    return ROUNDS * round_ticks / control_table[control].period;
}

/// The output holds no time and no order of tasks, so only a wrong or lost result changes it.
static _Noreturn void finish(void) {
    for (uint32_t control = 0; control < controls; ++control) {
        const struct tally* tally = &tallies[control];
        printf("%s: %" PRIu32 " results, %" PRIu32 " wrong, checksum %08" PRIx32 "\n",
               control_table[control].name, tally->results, tally->wrong, tally->checksum);
    }
    board_exit(0);
}

/// Ends the run when all tasks have done their jobs, or one has done twice as many.
static void monitor_task(void* parameters) {
    (void)parameters;
    for (uint32_t finished = 0; finished < controls;) {
        struct result result = {controls, 0, 0};
        IN_KERNEL(xQueueReceive(results, &result, portMAX_DELAY));
        if (result.control >= controls) {
            continue;
        }
        struct tally* tally = &tallies[result.control];
        const uint32_t jobs = jobs_of(result.control);
        if (tally->results < jobs) {
            const uint32_t expected =
                control_table[result.control].crcs[tally->results % data_sets];
            tally->wrong += result.job != tally->results || result.crc != expected;
            tally->checksum = (tally->checksum * 31) + result.crc;
            finished += ++tally->results == jobs;
        } else if (result.job >= 2 * jobs) {
            break;
        }
    }
    finish();
}

static void create_task(TaskFunction_t code, const char* name, const void* parameters,
                        UBaseType_t priority) {
    TaskHandle_t task = NULL;
    xTaskCreate(code, name, stack_words, (void*)parameters, priority, &task);
    configASSERT(task != NULL);
    guard_task(task);
}

int main(void) {
    printf("FreeRTOS %s, %d rounds\n", tskKERNEL_VERSION_NUMBER, ROUNDS);
    results = xQueueCreate(queue_length, sizeof(struct result));
    crc_mutex = xSemaphoreCreateMutex();
    configASSERT(results != NULL && crc_mutex != NULL);
    guard_queue(results);
    guard_queue(crc_mutex);
    for (const struct control* each = control_table; each < control_table + controls; ++each) {
        create_task(control_task, each->name, each, each->priority);
    }
    create_task(monitor_task, "monitor", NULL, 1);
    vTaskStartScheduler();
    assertion_failed();
}
