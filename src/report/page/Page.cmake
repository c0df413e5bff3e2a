# Embeds this folder and the system's Vega in upset_report, as the texts of page_files.hpp.

find_path(UPSET_VEGA_DIR vega-view.min.js PATHS /usr/share/javascript/vega NO_DEFAULT_PATH REQUIRED
    DOC "The folder with Vega's modules, each as vega-NAME.min.js")

function(read_page_file path variable)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Debian has no bundle of Vega. These are the modules that the charts need, each after its own.
set(page_script "/* Vega: copyright UW Interactive Data Lab, under the BSD 3-Clause licence.
   It contains parts of D3: copyright Mike Bostock, under the ISC licence. */
const vegaModules = {};\n")
foreach(module IN ITEMS util time format loader dataflow statistics transforms canvas scale
        scenegraph view-transforms encode expression selections functions event-selector parser
        runtime view interpreter)
    string(REPLACE selections selection stem ${module})
    read_page_file(${UPSET_VEGA_DIR}/vega-${stem}.min.js text)
    string(REPLACE "//# sourceMappingURL=" "// " text "${text}")
    string(APPEND page_script "((exports, module, require) => {\n${text}\n})"
        "(vegaModules['vega-${module}'] = {}, {}, name => vegaModules[name]);\n")
endforeach()

foreach(name IN ITEMS dom drawing plots charts runs sections main)
    read_page_file(${CMAKE_CURRENT_LIST_DIR}/${name}.js text)
    string(APPEND page_script "${text}")
endforeach()
read_page_file(${CMAKE_CURRENT_LIST_DIR}/frame.html page_frame)
read_page_file(${CMAKE_CURRENT_LIST_DIR}/style.css page_style)

file(CONFIGURE OUTPUT page_files.cpp @ONLY CONTENT [[
#include "report/page_files.hpp"

using namespace std::string_view_literals;

const std::string_view upset::report::page::frame = R"page(@page_frame@)page"sv;
const std::string_view upset::report::page::style = R"page(@page_style@)page"sv;
const std::string_view upset::report::page::script = R"page(@page_script@)page"sv;
]])
target_sources(upset_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
