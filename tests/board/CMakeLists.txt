# The firmware of these tests, and the examples as 32- and 64-bit firmware with semihosting.

find_program(UPSET_FIRMWARE_CC riscv64-unknown-elf-gcc REQUIRED)
set(UPSET_GUEST_CC ${UPSET_FIRMWARE_CC})
set(flags_rv32 -march=rv32imafdc -mabi=ilp32d)
set(flags_rv64 -march=rv64imafdc -mabi=lp64d -mcmodel=medany)
file(GLOB sources CONFIGURE_DEPENDS firmware/*.c)
list(APPEND sources ${PROJECT_SOURCE_DIR}/tests/guests/story.c)
foreach(example aes bits fft)
    list(APPEND sources ${PROJECT_SOURCE_DIR}/examples/${example}.c)
endforeach()

foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    foreach(architecture rv32 rv64)
        upset_guest(images ${CMAKE_CURRENT_BINARY_DIR}/${name}-${architecture} ${source}
            -misa-spec=2.2 ${flags_${architecture}} --specs=picolibc.specs --oslib=semihost --crt0=hosted
            -Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x40000
            -Wl,--defsym=__ram=0x80040000,--defsym=__ram_size=0x100000,--defsym=__stack_size=0x10000 -lm)
    endforeach()
endforeach()
add_custom_target(test_firmware ALL DEPENDS ${images})
