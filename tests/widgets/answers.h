// A user's eyes and hands on the panels that answer questions.
#pragma once

#include <QTest>

#include "desk.h"

namespace tideline::widgets {

[[nodiscard]] inline bool comes_to_have_tabs(const AnswerPanel& panel, const QStringList& titles) {
    const bool has_them =
        wait_until(&panel, &AnswerPanel::refreshed, [&] { return panel.tab_titles() == titles; });
    if (!has_them) qWarning() << panel.title() << panel.tab_titles() << panel.message();
    return has_them;
}

/// Clicks the tab whose title starts so, and gives its lines with their marks once they have come.
inline QStringList open_tab(const AnswerPanel& panel, const QString& opening) {
    auto& tabs = *panel.findChild<QTabBar*>();
    for (int tab = 0; tab < tabs.count(); ++tab) {
        if (tabs.tabText(tab).startsWith(opening)) tabs.setCurrentIndex(tab);
    }
    if (!wait_until(&panel, &AnswerPanel::refreshed, [&] { return !panel.current()->is_working(); }))
        return {};
    if (const api::Failure* failure = panel.current()->failure())
        return {QString::fromStdString(failure->message)};
    return marked_rows(panel.current()->table()->result_model());
}

inline void ask_about(ResultTable& table, int row, const QString& question) {
    choose_from_menu(*table.viewport(), table.visualRect(table.model()->index(row, 0)).center(), question);
}

inline constexpr const char* kShop = R"(
CREATE TABLE people (id int, town text); CREATE TABLE sales (id int, person int, amount int);
INSERT INTO people VALUES (1, 'Oslo'), (2, 'Oslo'), (3, 'Lima');
INSERT INTO sales VALUES (10, 1, 5), (11, 1, -1), (12, 2, 7), (13, 3, 5), (14, 9, 5);
CREATE VIEW paid AS SELECT * FROM sales WHERE amount > 0;
CREATE MATERIALIZED VIEW towns AS
  SELECT town, sum(amount) FROM paid s
  JOIN people p ON p.id = s.person
  GROUP BY town;
)";

}  // namespace tideline::widgets
