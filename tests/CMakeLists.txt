add_subdirectory(bench)

find_package(Qt6 REQUIRED COMPONENTS Test)

# No test may leave anything among the user's own settings.
set(own_settings XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}/test-settings)

# One executable for all of a folder's suites, since linking dominates small rebuilds. CTest runs each
# file's suite on its own, under the folder's label.
function(tideline_suites label)
    file(GLOB suites CONFIGURE_DEPENDS *_test.cpp)
    add_executable(${label}_tests ${ARGN} ${suites})
    set_target_properties(${label}_tests PROPERTIES AUTOMOC ON)
    target_include_directories(${label}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${label}_tests PRIVATE Qt6::Test)
    foreach(suite ${suites})
        get_filename_component(name ${suite} NAME_WE)
        add_test(NAME ${label}/${name} COMMAND ${label}_tests ${name})
        set_tests_properties(${label}/${name} PROPERTIES
            LABELS ${label} ENVIRONMENT "QT_QPA_PLATFORM=offscreen;${own_settings}")
    endforeach()
endfunction()

# Holds a folder's includes to the order in which the manual lists its parts.
function(tideline_layers_test name folder page heading prefix)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder} -DPAGE=${page}
        "-DHEADING=${heading}" -DPREFIX=${prefix} -P ${PROJECT_SOURCE_DIR}/tests/support/layers.cmake)
endfunction()

# Debian's own interpreter, since only that one sees python3-psycopg.
find_program(SYSTEM_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)
set(services ${PROJECT_BINARY_DIR}/services)

# The same for a folder's suites in Python. Further arguments are added to their environment.
function(tideline_python_suites label)
    set(environment TIDELINE_CLI=$<TARGET_FILE:tideline-cli> TIDELINE_SERVICES=${services}
        PYTHONPATH=../support ${own_settings} ${ARGN})
    file(GLOB suites CONFIGURE_DEPENDS *_test.py)
    foreach(suite ${suites})
        get_filename_component(name ${suite} NAME_WE)
        add_test(NAME ${label}/${name} COMMAND ${SYSTEM_PYTHON} -B -m unittest --verbose ${name}
                 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
        set_tests_properties(${label}/${name} PROPERTIES
            LABELS ${label} TIMEOUT 300 SKIP_REGULAR_EXPRESSION "OK \\(skipped" ENVIRONMENT "${environment}")
    endforeach()
endfunction()

add_library(c11_threads OBJECT support/c11_threads.cpp)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "sanitize=thread")
    target_link_libraries(tideline-cli PRIVATE c11_threads)
endif()

add_subdirectory(engine)
add_subdirectory(connectors)
add_subdirectory(export)
add_subdirectory(fuzz)
add_subdirectory(cli)
add_subdirectory(integration)
add_subdirectory(install)
add_subdirectory(docs)
if(TIDELINE_DESKTOP)
    add_subdirectory(widgets)
endif()
