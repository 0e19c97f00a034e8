#include "results/result_panel.h"

#include <QApplication>
#include <QRegularExpression>
#include <QTabBar>

#include "parts/tab_stack.h"
#include "theme/state_look.h"

namespace tideline::widgets {
namespace {

QWidget* make_results_placeholder() {
    QLabel* label = make_paragraph(
        ui_font(), Ink::Muted,
        ResultPanel::tr(
            "Results appear here. SELECT answers once,\nand SUBSCRIBE keeps its answer up to date."));
    label->setAlignment(Qt::AlignCenter);
    label->setMargin(20);
    return label;
}

/// The name after its query's first FROM, without the schema.
QString subscription_title(const std::string& query) {
    static const QRegularExpression name_after_from(
        R"re(\bFROM\s+(?:(?:\w+|"[^"]+")\.)*(?:(\w+)|"((?:[^"]|"")+)"))re",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption);
    const auto match = name_after_from.match(QString::fromStdString(query.substr(0, 4000)));
    if (!match.hasMatch()) return ResultPanel::tr("Subscription");
    return match.captured(1) + match.captured(2).replace("\"\"", "\"");
}

}  // namespace

class ResultPane final : public TabStack {
public:
    ResultPane() : TabStack(make_results_placeholder()) {}

    using TabStack::tabs;

    void take(ResultPage& page) {
        add_tab(&page);
        label_tab(&page, page.windowTitle(), page.statement().summary());
        show_state(page);
    }

    void replace(ResultPage& earlier, ResultPage& page) {
        take(page);
        tabs().tabBar()->moveTab(tabs().indexOf(&page), tabs().indexOf(&earlier));
        close_tab(tabs().indexOf(&earlier));
    }

    void show_state(ResultPage& page) {
        const auto state = page.statement().state();
        const StateLook look = state_look(state);
        tabs().setTabIcon(tabs().indexOf(&page),
                          state == Statement::State::Done ? QIcon() : glyph_icon(look.glyph, look.ink));
    }

protected:
    bool release_tab(QWidget* page) override {
        qobject_cast<ResultPage*>(page)->statement().stop();
        return true;
    }
};

ResultPanel::ResultPanel(PanelContext& context)
    : context_(context), sync_(context.cursor, [this] { return synced_results(); }) {
    setHandleWidth(1);
    setChildrenCollapsible(false);
    active_ = add_pane();
    connect(qApp, &QApplication::focusChanged, this, [this](const QWidget* /*old*/, const QWidget* now) {
        if (ResultPane* pane = pane_of(now); pane != nullptr && std::exchange(active_, pane) != pane)
            emit current_changed();
    });
}

ResultPanel::~ResultPanel() {
    // The panes signal as they are taken apart, by which time the members have gone.
    qApp->disconnect(this);
    for (const QObject* part : findChildren<QObject*>()) part->disconnect(this);
}

ResultPage* ResultPanel::current() const {
    return qobject_cast<ResultPage*>(active_->tabs().currentWidget());
}

QList<ResultPage*> ResultPanel::pages() const {
    QList<ResultPage*> all;
    for (int pane = 0; pane < count(); ++pane) {
        const QTabWidget& tabs = static_cast<ResultPane*>(widget(pane))->tabs();
        for (int tab = 0; tab < tabs.count(); ++tab) all << qobject_cast<ResultPage*>(tabs.widget(tab));
    }
    return all;
}

int ResultPanel::live_count() const {
    return static_cast<int>(std::ranges::count_if(
        pages(), [](const ResultPage* page) { return page->statement().state() == Statement::State::Live; }));
}

void ResultPanel::follow(const StatementPtr& statement, bool is_from_script) {
    // Dropped here, and not when they finish, which would be inside their own signal.
    std::erase_if(awaited_, [](const StatementPtr& earlier) { return earlier->finished(); });
    awaited_.push_back(statement);
    connect(statement.get(), &Statement::started, this,
            [this, is_from_script, weak = std::weak_ptr(statement)](const api::Started& result) {
                add_page(weak.lock(), result, is_from_script && result.subscription);
                std::erase(awaited_, weak.lock());
            });
}

int ResultPanel::pane_number(const ResultPage& page) const {
    return indexOf(pane_of(&page));
}

void ResultPanel::close_current_tab() {
    active_->close_current_tab();
}

void ResultPanel::move_to_next_pane(ResultPage& page) {
    const int next = pane_number(page) + 1;
    move_to_pane(page, next == count() && pane_of(&page)->tab_count() == 1 ? 0 : next);
}

void ResultPanel::move_to_pane(ResultPage& page, int number) {
    if (number == pane_number(page)) return;
    ResultPane* from = pane_of(&page);
    const bool is_new = number >= count();
    ResultPane* to = active_ = is_new ? add_pane() : static_cast<ResultPane*>(widget(number));
    from->tabs().removeTab(from->tabs().indexOf(&page));
    to->take(page);
    page.setFocus();
    if (is_new) emit pane_added();
    setSizes(QList<int>(count(), width()));
}

ResultPane* ResultPanel::add_pane() {
    auto* pane = new ResultPane;
    addWidget(pane);
    connect(pane, &TabStack::current_changed, this, [this, pane] {
        if (pane->tab_count() == 0) QTimer::singleShot(0, this, &ResultPanel::tidy_panes);
        sync_.regroup();
        emit current_changed();
    });
    return pane;
}

ResultPane* ResultPanel::pane_of(const QWidget* inside) const {
    for (int pane = 0; pane < count(); ++pane) {
        if (widget(pane)->isAncestorOf(inside)) return static_cast<ResultPane*>(widget(pane));
    }
    return nullptr;
}

void ResultPanel::tidy_panes() {
    for (int index = count() - 1; index >= 0 && count() > 1; --index) {
        auto* pane = static_cast<ResultPane*>(widget(index));
        if (pane->tab_count() > 0) continue;
        if (active_ == pane) active_ = static_cast<ResultPane*>(widget(index == 0 ? 1 : index - 1));
        pane->setParent(nullptr);
        pane->deleteLater();
    }
    emit current_changed();
}

void ResultPanel::add_page(const StatementPtr& statement, const api::Started& result, bool replaces) {
    auto* page = new ResultPage(context_, statement, result);
    page->setWindowTitle(result.subscription ? subscription_title(page->source().query())
                                             : tr("Result %1").arg(++query_count_));
    connect(page, &ResultPage::pane_requested, this, [this, page] { move_to_next_pane(*page); });
    connect(statement.get(), &Statement::state_changed, page, [this, page] {
        if (ResultPane* pane = pane_of(page)) pane->show_state(*page);
        emit states_changed();
    });
    const QList<ResultPage*> all = pages();
    const auto earlier = std::ranges::find_if(all, [&](const ResultPage* each) {
        return replaces && each->statement().sql() == statement->sql() &&
               each->source().result().cluster == result.cluster;
    });
    if (earlier == all.end())
        active_->take(*page);
    else
        (active_ = pane_of(*earlier))->replace(**earlier, *page);
    emit page_added(page);
}

std::vector<TimeTravelSync::Member> ResultPanel::synced_results() const {
    std::vector<TimeTravelSync::Member> members;
    for (ResultPage* page : pages()) {
        if (page->source().has_past())
            members.push_back({&page->source(), pane_of(page)->tabs().currentWidget() == page});
    }
    return members;
}

}  // namespace tideline::widgets
