#include "window/operator_commands.h"

#include "editor/clause_marks.h"
#include "inside/operator_questions.h"
#include "window/panels.h"

namespace tideline::widgets {

OperatorCommands::OperatorCommands(PanelContext& context, MainWindow& window)
    : context_(context), window_(window), panels_(window.panels()) {
    DataflowPanel* dataflow = panels_.dataflow;
    connect(dataflow, &DataflowPanel::stage_selected, this, &OperatorCommands::follow_stage);
    connect(dataflow, &DataflowPanel::refreshed, this, &OperatorCommands::select_awaited,
            Qt::QueuedConnection);
    connect(dataflow, &DataflowPanel::drops_chosen, this,
            [this] { panels_.operators->prefer_changed(tr("Dropped")); });
    connect(panels_.operators, &AnswerPanel::closed, dataflow,
            [dataflow] { dataflow->select_stage(std::nullopt); });
    window.action_list().on(ActionId::PreviousOperator, dataflow,
                            [dataflow] { dataflow->walk(api::Direction::Earlier); });
    window.action_list().on(ActionId::NextOperator, dataflow,
                            [dataflow] { dataflow->walk(api::Direction::Later); });
    connect_margin();
}

void OperatorCommands::connect_margin() {
    QAction* margin = window_.action_list()[ActionId::CostMargin];
    const auto wanted_here = [this]() -> bool& {
        return has_margin_.at(static_cast<std::size_t>(window_.work_area().layout_id()));
    };
    connect(margin, &QAction::toggled, this, [this, wanted_here](bool is_wanted) {
        context_.operators.set_wanted(this, wanted_here() = is_wanted);
        show_costs();
    });
    connect(&window_.work_area(), &WorkArea::layout_switched, margin,
            [margin, wanted_here] { margin->setChecked(wanted_here()); });
    connect(&context_.operators, &OperatorFeed::updated, this, &OperatorCommands::show_costs);
    connect(panels_.editors, &EditorTabs::current_changed, this, &OperatorCommands::show_costs);
}

ClauseMarks& OperatorCommands::marks_of(SqlEditor& editor) {
    if (auto* marks = editor.findChild<ClauseMarks*>()) return *marks;
    auto* marks = new ClauseMarks(editor);
    connect(marks, &ClauseMarks::clause_chosen, this, &OperatorCommands::open_operator_of);
    connect(&editor, &SqlEditor::cursorPositionChanged, this, [this, &editor] { follow_caret(editor); });
    return *marks;
}

void OperatorCommands::follow_stage() {
    const std::optional<std::size_t> place = panels_.dataflow->selected_stage();
    if (!place) {
        mark_clause({});
        panels_.operators->clear();
        return window_.show_details(panels_.inspector);
    }
    const Stages stages = panels_.dataflow->stages();
    mark_clause(stages.list.at(*place).clause);
    window_.work_area().show_layout(LayoutId::Debug);
    window_.reveal(panels_.dataflow);
    window_.reveal(panels_.operators);
    panels_.operators->ask_afresh(ask_about_stage(stages, *place));
}

/// In the front script if that has it, and otherwise in the first that does.
void OperatorCommands::mark_clause(const Clause& clause) {
    SqlEditor* having = nullptr;
    for (SqlEditor* editor : panels_.editors->editors()) {
        if (marks_of(*editor).mark(clause) && (having == nullptr || editor == panels_.editors->current()))
            having = editor;
    }
    if (having != nullptr) panels_.editors->bring_forward(*having);
}

/// Selects the operator of the shortest clause around the caret, among those that the graph shows.
void OperatorCommands::follow_caret(SqlEditor& editor) {
    if (!panels_.dataflow->isVisible() || !editor.hasFocus()) return;
    const std::vector<Stage>& stages = panels_.dataflow->stages().list;
    std::optional<std::size_t> best;
    std::size_t shortest = std::numeric_limits<std::size_t>::max();
    for (std::size_t place = 0; place < stages.size(); ++place) {
        const auto span = marks_of(editor).find(stages[place].clause);
        if (!span || editor.caret() - span->offset > span->length || span->length > shortest) continue;
        best = place;
        shortest = span->length;
    }
    if (best && best != panels_.dataflow->selected_stage()) panels_.dataflow->select_stage(best);
}

/// In whichever dataflow spends the most on it.
void OperatorCommands::open_operator_of(const Clause& clause) {
    api::Id costliest = 0;
    double most = -1;
    for (const api::Object& object : context_.overview().objects) {
        const Dataflow* dataflow = context_.operators.dataflow_of(object);
        if (dataflow == nullptr) continue;
        for (const auto& [number, node] : dataflow->operators) {
            if (node.clause == clause && node.cost.time > most)
                std::tie(costliest, most) = std::tie(object.id, node.cost.time);
        }
    }
    awaited_ = clause;
    window_.reveal(panels_.dataflow);
    panels_.dataflow->open(costliest);
    select_awaited();
}

void OperatorCommands::select_awaited() {
    const std::vector<Stage>& stages = panels_.dataflow->stages().list;
    if (!awaited_ || stages.empty()) return;
    const auto found = std::ranges::find(stages, *std::exchange(awaited_, {}), &Stage::clause);
    if (found != stages.end()) panels_.dataflow->select_stage(found - stages.begin());
}

void OperatorCommands::show_costs() {
    SqlEditor* editor = panels_.editors->current();
    if (editor == nullptr) return;
    std::vector<std::pair<Clause, Cost>> costs;
    for (const api::Object& object : context_.overview().objects) {
        const Dataflow* dataflow = context_.operators.dataflow_of(object);
        if (dataflow == nullptr || !window_.action_list()[ActionId::CostMargin]->isChecked()) continue;
        for (const auto& [number, node] : dataflow->operators) costs.emplace_back(node.clause, node.cost);
    }
    marks_of(*editor).show_costs(costs);
}

}  // namespace tideline::widgets
