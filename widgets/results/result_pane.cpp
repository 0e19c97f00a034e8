#include "results/result_pane.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>
#include <QTabBar>

#include "parts/questions.h"
#include "theme/state_look.h"

namespace tideline::widgets {
namespace {

QWidget* make_results_placeholder() {
    QLabel* label = make_paragraph(
        ui_font(), Ink::Muted,
        ResultPane::tr(
            "Results appear here. SELECT answers once, and SUBSCRIBE keeps its answer up to date."));
    label->setAlignment(Qt::AlignCenter);
    label->setMargin(20);
    return label;
}

}  // namespace

ResultPane::ResultPane() : TabStack(make_results_placeholder()) {
    setContentsMargins(0, 2, 0, 0);
    setMinimumWidth(80);
    tabs().tabBar()->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(tabs().tabBar(), &QWidget::customContextMenuRequested, this, &ResultPane::show_menu);
    connect(tabs().tabBar(), &QTabBar::tabMoved, this, &TabStack::current_changed);
}

void ResultPane::take(ResultPage& page, int place) {
    tabs().setCurrentIndex(tabs().insertTab(place, &page, {}));
    relabel(page);
}

void ResultPane::relabel(ResultPage& page) {
    label_tab(&page, (page.is_pinned() ? "⚑ " : "") + page.windowTitle(), page.statement().summary());
    const auto state = page.statement().state();
    const StateLook look = state_look(state);
    tabs().setTabIcon(tabs().indexOf(&page),
                      state == Statement::State::Done ? QIcon() : glyph_icon(look.glyph, look.ink));
}

void ResultPane::set_marked(bool is_marked) {
    if (std::exchange(is_marked_, is_marked) != is_marked) update();
    setAccessibleDescription(is_marked ? tr("The active pane") : QString());
}

bool ResultPane::release_tab(QWidget* page) {
    qobject_cast<ResultPage*>(page)->statement().stop();
    return true;
}

void ResultPane::paintEvent(QPaintEvent* /*event*/) {
    if (!is_marked_) return;
    QPainter painter(this);
    painter.fillRect(0, 0, width(), tabs().tabBar()->height() + 1, theme().accent.wash);
    painter.fillRect(0, 0, width(), 2, theme().accent.ink);
}

void ResultPane::show_menu(const QPoint& point) {
    auto* page = qobject_cast<ResultPage*>(tabs().widget(tabs().tabBar()->tabAt(point)));
    if (page == nullptr) return;
    tabs().setCurrentWidget(page);
    auto* menu = new QMenu(page);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Run again"), page, [this, page] { emit rerun_requested(page); })
        ->setEnabled(!page->source().query().empty());
    menu->addAction(tr("Rename…"), page, [this, page] { ask_for_title(*page); });
    menu->addAction(page->is_pinned() ? tr("Unpin") : tr("Pin"), page,
                    [page] { page->set_pinned(!page->is_pinned()); });
    menu->addAction(tr("Copy the SQL"), page, [page] {
        QGuiApplication::clipboard()->setText(QString::fromStdString(page->statement().sql()));
    });
    menu->addSeparator();
    page->add_actions(*menu);
    menu->addSeparator();
    menu->addAction(tr("Close"), page, [this, page] { close_page(*page); });
    menu->addAction(tr("Close the others"), page, [this, page] { close_all_but(page); });
    menu->addAction(tr("Close all"), page, [this] { close_all_but(nullptr); });
    menu->popup(tabs().tabBar()->mapToGlobal(point));
}

void ResultPane::ask_for_title(ResultPage& page) {
    ask_for_text(&page, tr("Rename the result"), page.windowTitle(),
                 [&page](const QString& title) { page.rename(title); });
}

/// Pinned tabs stay too.
void ResultPane::close_all_but(const ResultPage* kept) {
    for (int index = tab_count() - 1; index >= 0; --index) {
        const auto* page = qobject_cast<ResultPage*>(tabs().widget(index));
        if (page != kept && !page->is_pinned()) close_tab(index);
    }
}

}  // namespace tideline::widgets
