# The FreeRTOS example, as build/examples/freertos/control{,-hardened}-rv{32,64}{,-long}.

find_program(UPSET_FIRMWARE_CC riscv64-unknown-elf-gcc REQUIRED)
cmake_path(ABSOLUTE_PATH UPSET_FREERTOS BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE kernel)
if(NOT EXISTS ${kernel}/tasks.c)
    message(FATAL_ERROR "${kernel} holds no FreeRTOS; run scripts/fetch-freertos ${kernel}")
endif()

file(GLOB inputs CONFIGURE_DEPENDS *.c *.h *.S)
set(flags_rv32 -march=rv32imac -mabi=ilp32)
set(flags_rv64 -march=rv64imac -mabi=lp64 -mcmodel=medany)

function(firmware name architecture rounds)
    add_custom_command(OUTPUT ${name}
        COMMAND ${UPSET_FIRMWARE_CC} -O2 -g -Wall -Wextra $<$<BOOL:${UPSET_WERROR}>:-Werror>
            -misa-spec=2.2 ${flags_${architecture}} -DROUNDS=${rounds} -I. -isystem ${kernel}/include
            --specs=picolibc.specs -DPICOLIBC_INTEGER_PRINTF_SCANF
            -Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x10000
            -Wl,--defsym=__ram=0x80010000,--defsym=__ram_size=0x10000
            -o ${CMAKE_CURRENT_BINARY_DIR}/${name}
            main.c angle.c idct.c table.c board.c port.c trap.S
            ${kernel}/list.c ${kernel}/queue.c ${kernel}/portable/MemMang/heap_4.c ${ARGN}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        DEPENDS ${inputs}
        COMMENT "Cross-compiling examples/freertos/${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
    set(images ${images} ${name} PARENT_SCOPE)
endfunction()

set(plain ${kernel}/tasks.c)
set(hardened guard.c -DHARDENED -isystem ${kernel})
foreach(architecture rv32 rv64)
    firmware(control-${architecture} ${architecture} 4 ${plain})
    firmware(control-${architecture}-long ${architecture} 380 ${plain})
    firmware(control-hardened-${architecture} ${architecture} 4 ${hardened})
    firmware(control-hardened-${architecture}-long ${architecture} 380 ${hardened})
endforeach()
add_custom_target(freertos_example ALL DEPENDS ${images})
