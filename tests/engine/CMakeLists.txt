tideline_suites(engine ../support/run_suites.cpp ../support/naive_evaluator.cpp ../support/naive_lineage.cpp
    ../support/simulated_disk.cpp
    simulation/clients.cpp simulation/definitions.cpp simulation/events.cpp
    simulation/history.cpp simulation/simulation.cpp
    simulation/views.cpp)
target_link_libraries(engine_tests PRIVATE PostgreSQL::PostgreSQL SQLite::SQLite3)
target_precompile_headers(engine_tests PRIVATE <QTest> <fmt/format.h>)
foreach(layer core expr plan catalog sql storage compute connectors adapter wire api lessons)
    target_link_libraries(engine_tests PRIVATE tideline::${layer})
endforeach()
tideline_layers_test(engine/layers engine architecture.md Libraries "")
tideline_layers_test(engine/adapter_layers engine/adapter architecture.md "The adapter" adapter/)
