tideline_layer(api PRIVATE tideline::export tideline::adapter tideline::wire)
target_include_directories(tideline_api PUBLIC include)
set_source_files_properties(engine.cpp PROPERTIES
    COMPILE_DEFINITIONS TIDELINE_VERSION="${PROJECT_VERSION}" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
