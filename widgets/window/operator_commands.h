#pragma once

#include "time/panel_context.h"
#include "window/main_window.h"

namespace tideline::widgets {

class ClauseMarks;
class SqlEditor;

/// Keeps the selected operator, the panel that looks inside it and its clause in the editor together, and
/// shows costs in the editor's margin.
class OperatorCommands : public QObject {
    Q_OBJECT

public:
    OperatorCommands(PanelContext& context, MainWindow& window);

private:
    void connect_margin();
    ClauseMarks& marks_of(SqlEditor& editor);
    void follow_stage();
    void mark_clause(const Clause& clause);
    void follow_caret(SqlEditor& editor);
    void open_operator_of(const Clause& clause);
    void select_awaited();
    void show_costs();

    PanelContext& context_;
    MainWindow& window_;
    const Panels& panels_;
    std::array<bool, 3> has_margin_{false, true, false};  ///< By layout.
    std::optional<Clause> awaited_;                       ///< Its operator is selected once the graph has it.
};

}  // namespace tideline::widgets
