tideline_python_suites(docs)

if(TIDELINE_DESKTOP)
    add_executable(tideline-screenshots screenshots.cpp ../widgets/desk.cpp)
    target_include_directories(tideline-screenshots PRIVATE ../widgets)
    target_link_libraries(tideline-screenshots PRIVATE tideline::widgets Qt6::Test)
endif()
