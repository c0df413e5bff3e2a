find_package(fmt REQUIRED)

add_executable(stuck_register stuck_register.cpp)
target_link_libraries(stuck_register PRIVATE upset_core upset_campaign fmt::fmt)
