# Cross-compiles the programs that run inside the simulator.

include_guard()
find_program(UPSET_GUEST_CC riscv64-linux-gnu-gcc REQUIRED)

# upset_guest(LIST OUTPUT SOURCE flag...) builds one program, and appends its path to LIST.
function(upset_guest list output source)
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    file(RELATIVE_PATH name ${PROJECT_BINARY_DIR} ${output})
    string(MAKE_C_IDENTIFIER ${name} identifier)
    set(depfile ${PROJECT_BINARY_DIR}/CMakeFiles/${identifier}.d)
    add_custom_command(OUTPUT ${output}
        COMMAND ${UPSET_GUEST_CC} -O2 -g -Wall -Wextra $<$<BOOL:${UPSET_WERROR}>:-Werror>
            -MD -MF ${depfile} -o ${output} ${source} ${ARGN}
        DEPENDS ${source}
        DEPFILE ${depfile}
        COMMENT "Cross-compiling ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
    set(${list} ${${list}} ${output} PARENT_SCOPE)
endfunction()
