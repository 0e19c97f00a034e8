tideline_suites(widgets main.cpp desk.cpp)
target_link_libraries(widgets_tests PRIVATE tideline::widgets)
target_precompile_headers(widgets_tests PRIVATE <QTest> <QtEvents> <QMainWindow> <QTableView> <Qsci/qsciscintilla.h>
    <QMenu> <QSettings> <QThreadPool> <QToolButton>)
target_compile_definitions(widgets_tests PRIVATE TIDELINE_DESKTOP_PROGRAM="$<TARGET_FILE:tideline>")
add_dependencies(widgets_tests tideline)
tideline_layers_test(widgets/layers widgets widgets.md "The window's code" "")
