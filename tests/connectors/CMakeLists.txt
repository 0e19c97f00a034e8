tideline_suites(connectors ../support/run_suites.cpp ../support/fake_feed.cpp ../support/simulated_disk.cpp)
target_link_libraries(connectors_tests PRIVATE tideline::adapter tideline::connectors tideline::lessons
    PostgreSQL::PostgreSQL SQLite::SQLite3 ZLIB::ZLIB PkgConfig::zstd)
target_precompile_headers(connectors_tests PRIVATE <QTest> <QTemporaryDir> <filesystem> <fstream> <fmt/format.h>)

# The suites in Python run the server against real services, or fakes, on loopback.
add_test(NAME connectors/install_services COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install-services.sh ${services})
set_tests_properties(connectors/install_services PROPERTIES LABELS connectors FIXTURES_SETUP services)
tideline_python_suites(connectors)
set_tests_properties(connectors/s3_test connectors/kinesis_test connectors/watermark_test
    PROPERTIES FIXTURES_REQUIRED services)
tideline_layers_test(connectors/layers engine/connectors architecture.md Connectors connectors/)
