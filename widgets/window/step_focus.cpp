#include "window/step_focus.h"

#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>

#include "theme/wording.h"
#include "window/panels.h"

namespace tideline::widgets {

StepFocus::StepFocus(PanelContext& context, MainWindow& window) : context_(context), window_(window) {
    connect(window.panels().results, &ResultPanel::page_added, this,
            [this](ResultPage* page) { made_ << page; });
}

void StepFocus::begin(const lessons::Step& step) {
    const Panels& panels = window_.panels();
    watch_ = QString::fromStdString(step.watch);
    made_.clear();
    named_.clear();
    panels.results->close_finished_queries();  // They were the last step's, and would crowd out this one's.
    if (showing_changes_) showing_changes_->set_view(ResultPage::View::Rows);
    showing_changes_.clear();

    const bool has_badges = watch_.contains("badge") && !watch_.contains("**Dataflow**");
    for (const auto& [panel, is_named] : std::initializer_list<std::pair<QWidget*, bool>>{
             {panels.frontiers, watch_.contains("**Frontiers**")},
             {panels.dataflow, watch_.contains("**Dataflow**") || is_about_operators()},
             {panels.clusters, watch_.contains("**Clusters**")},
             {panels.events, watch_.contains("**Event time**")},
             {panels.dashboards, watch_.contains("**Dashboard**")},
             {panels.catalog, watch_.contains("catalog") || has_badges},
             {panels.inspector, watch_.contains("inspector")}}) {
        if (is_named) named_ << panel;
    }
    // In the Debug layout the inspector's card is also the selected operator's.
    if (is_about_operators()) window_.work_area().show_layout(LayoutId::Debug);
    if (!named_.contains(panels.catalog)) window_.work_area().conceal(panels.catalog);
    if (!named_.contains(panels.inspector) && window_.work_area().layout_id() != LayoutId::Debug)
        window_.work_area().conceal(panels.inspector);
    if (panels.results->tab_count() == 0) window_.work_area().conceal(panels.results);
    for (QWidget* panel : std::as_const(named_)) window_.reveal(panel);
    select_object();
}

void StepFocus::follow_run() {
    select_object();
    show_result();
    // Beside a lesson there is room for two of the catalog, the editor and the results.
    if (named_.contains(window_.panels().catalog) && !watch_.contains("Changes") && !watch_.contains("` tab"))
        window_.work_area().conceal(window_.panels().results);
    // Once it has been laid out. Its explanations come after a list of facts, which may fill a small panel.
    if (Inspector* inspector = window_.panels().inspector; named_.contains(inspector)) {
        QTimer::singleShot(0, inspector, [inspector] {
            const QList<Callout*> all = inspector->findChildren<Callout*>();
            const auto first = std::ranges::find_if(all, &QWidget::isVisible);
            auto* scroller = inspector->findChild<QScrollArea*>();
            if (first != all.end())
                scroller->verticalScrollBar()->setValue((*first)->mapTo(scroller->widget(), QPoint()).y());
        });
    }
}

/// The one that it says to select, or else the first that it names.
void StepFocus::select_object() {
    static const QRegularExpression name("`([^`]+)`");
    for (const QRegularExpressionMatch& match : name.globalMatch(
             watch_, std::max<qsizetype>(watch_.indexOf("select `", 0, Qt::CaseInsensitive), 0))) {
        const api::Object* object = find_displayed(context_.overview(), match.captured(1));
        if (object == nullptr) continue;
        if (is_about_operators())
            window_.panels().dataflow->open(object->id);
        else
            emit object_named(object->id);
        return;
    }
}

/// The tab that it names, or the plan. Otherwise the latest live one, unless the step has a result of its own
/// to look at.
void StepFocus::show_result() {
    const bool wants_changes = watch_.contains("Changes");
    const bool wants_live = wants_changes || made_.isEmpty() || watch_.startsWith("the subscription");
    ResultPage* chosen = nullptr;
    for (ResultPage* page : window_.panels().results->pages()) {
        const bool is_live = page->source().result().subscription;
        const bool is_named = is_live
                                  ? watch_.contains('`' + page->windowTitle() + "` tab")
                                  : watch_.contains("the plan") && page->statement().keyword() == "EXPLAIN";
        if (is_named || (is_live && wants_live)) chosen = page;
        if (is_named) break;
    }
    if (chosen == nullptr) return;
    window_.panels().results->bring_forward(*chosen);
    if (wants_changes) (showing_changes_ = chosen)->set_view(ResultPage::View::Changes);
}

}  // namespace tideline::widgets
