# Embeds driver/*.py in upset_gem5, as the function of driver.hpp.

file(GLOB driver_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/driver/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${driver_files})
set(driver_entries "")
foreach(driver_file IN LISTS driver_files)
    cmake_path(GET driver_file STEM driver_module)
    file(READ ${driver_file} driver_text)
    string(APPEND driver_entries "{\"${driver_module}\", R\"python(${driver_text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT gem5_driver.cpp @ONLY CONTENT [[
#include "backend/gem5/driver.hpp"

std::map<std::string, std::string> upset::gem5::driver_sources() {
    return {@driver_entries@};
}
]])
target_sources(upset_gem5 PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/gem5_driver.cpp)
