# The engine as one shared library that exports only its public header. A program that embeds it then needs no
# -dev package of the engine's dependencies, and cannot clash with the engine's own symbols.

add_library(tideline_library SHARED $<TARGET_OBJECTS:tideline_api>)
target_link_libraries(tideline_library PRIVATE tideline::api)
target_link_options(tideline_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(tideline_library INTERFACE cxx_std_20)
set_target_properties(tideline_library PROPERTIES
    OUTPUT_NAME tideline EXPORT_NAME Engine LINKER_LANGUAGE CXX LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TidelineConfigVersion.cmake COMPATIBILITY SameMinorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Tideline)
install(TARGETS tideline_library EXPORT Tideline INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/engine/api/include/ TYPE INCLUDE)
install(EXPORT Tideline NAMESPACE Tideline:: FILE TidelineConfig.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TidelineConfigVersion.cmake DESTINATION ${package})
