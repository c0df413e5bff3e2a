include(${PROJECT_SOURCE_DIR}/cmake/Guest.cmake)

# The stb libraries are headers of portable C, so the host's copy serves the cross compiler too.
find_path(UPSET_STB_FOLDER stb_image.h PATH_SUFFIXES stb REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    upset_guest(programs ${CMAKE_CURRENT_BINARY_DIR}/${name} ${source}
        -static -isystem ${UPSET_STB_FOLDER} -lm)
endforeach()
add_custom_target(examples ALL DEPENDS ${programs})

set(UPSET_FREERTOS "" CACHE PATH "The FreeRTOS V9.0.0 kernel, for the example in examples/freertos")
if(UPSET_FREERTOS)
    add_subdirectory(freertos)
endif()
