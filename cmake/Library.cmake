# Compiler options, and the rule that makes each folder of src/ a library.

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${UPSET_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # It fires inside std::string on correct code (GCC bug 105329).
    add_compile_options(-Wno-restrict)
endif()
if(UPSET_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

# upset_library(NAME FOLDER [PUBLIC lib...] [PRIVATE lib...]) makes upset_NAME of FOLDER's sources.
function(upset_library name folder)
    cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
    add_library(upset_${name} STATIC ${sources})
    set_target_properties(upset_${name} PROPERTIES LINKER_LANGUAGE CXX)
    target_include_directories(upset_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(upset_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
