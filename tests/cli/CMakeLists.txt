tideline_suites(cli ../support/run_suites.cpp)
target_compile_definitions(cli_tests PRIVATE TIDELINE_CLI="$<TARGET_FILE:tideline-cli>")
target_link_libraries(cli_tests PRIVATE tideline::lessons)
add_dependencies(cli_tests tideline-cli)
