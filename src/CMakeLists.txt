# One library a folder. Each names what it may use, so includes point one way.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(asmjit REQUIRED)
find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_library(libcsv csv REQUIRED)

# gem5 compiles these two as well.
upset_library(common common)
upset_library(fault fault PUBLIC upset_common)
set_target_properties(upset_common upset_fault PROPERTIES CXX_STANDARD 17)

upset_library(stats stats PRIVATE Boost::headers)
upset_library(program program PUBLIC upset_common PRIVATE fmt::fmt PkgConfig::libelf PkgConfig::libdw)
upset_library(rtos rtos PUBLIC upset_program PRIVATE fmt::fmt)

upset_library(gdb gdb PUBLIC upset_common PRIVATE fmt::fmt)

upset_library(isa sim/isa PUBLIC upset_common PRIVATE fmt::fmt)
upset_library(memory sim/memory PUBLIC upset_common PRIVATE fmt::fmt)
upset_library(softfloat sim/exec/softfloat)
upset_library(exec sim/exec PUBLIC upset_isa upset_memory upset_softfloat)
upset_library(jit sim/exec/jit PUBLIC upset_exec PRIVATE asmjit::asmjit)
upset_library(platform sim/platform PUBLIC upset_isa upset_memory upset_program
    PRIVATE fmt::fmt PkgConfig::xxhash)
file(GLOB board_sources CONFIGURE_DEPENDS sim/platform/board/*.cpp)
target_sources(upset_platform PRIVATE ${board_sources})
upset_library(prediction sim/prediction PUBLIC upset_exec)
upset_library(pipeline sim/pipeline PUBLIC upset_exec upset_prediction)
upset_library(core sim/core PUBLIC upset_exec upset_jit upset_pipeline upset_platform
    PRIVATE fmt::fmt)

upset_library(campaign campaign PUBLIC upset_fault upset_program upset_stats
    PRIVATE fmt::fmt PkgConfig::xxhash Threads::Threads ${libcsv})
upset_library(embedded backend/embedded PUBLIC upset_campaign upset_core upset_gdb upset_rtos
    PRIVATE fmt::fmt)
upset_library(gem5 backend/gem5 PUBLIC upset_campaign
    PRIVATE upset_program fmt::fmt nlohmann_json::nlohmann_json)
include(backend/gem5/Driver.cmake)
upset_library(store store PUBLIC upset_campaign PRIVATE fmt::fmt SQLiteCpp nlohmann_json::nlohmann_json)
upset_library(report report PUBLIC upset_store
    PRIVATE fmt::fmt nlohmann_json::nlohmann_json ${libcsv})
include(report/page/Page.cmake)
upset_library(analysis report/analysis PUBLIC upset_report
    PRIVATE fmt::fmt Boost::headers Threads::Threads ZLIB::ZLIB)
upset_library(cli cli PUBLIC upset_embedded upset_gem5 upset_analysis
    PRIVATE fmt::fmt CLI11::CLI11 tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
target_compile_definitions(upset_cli PRIVATE UPSET_VERSION="${PROJECT_VERSION}")

add_executable(upset main.cpp)
target_link_libraries(upset PRIVATE upset_cli)
set_target_properties(upset PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
