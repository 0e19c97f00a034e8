# The example is compiled as the engine was, which matters under a sanitizer.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
tideline_python_suites(install TIDELINE_BUILD=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER}
    "CXXFLAGS=-Wall -Wextra -Werror ${CMAKE_CXX_FLAGS_${type}}")
