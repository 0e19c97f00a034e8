#pragma once

#include <QMultiHash>
#include <QWidget>

#include "bridge/operator_feed.h"

namespace tideline::widgets {

class SqlEditor;

/// Ties a script's clauses to the operators that run them: a margin with what each line costs, and a mark on
/// one clause. A clause is found by its text, within the statement that defines its view.
class ClauseMarks : public QWidget {
    Q_OBJECT

public:
    /// It becomes the editor's child.
    explicit ClauseMarks(SqlEditor& editor);

    std::optional<api::TextSpan> find(const Clause& clause);
    /// Scrolls to it too. False if the script lacks it, which leaves nothing marked.
    bool mark(const Clause& clause);
    const std::optional<api::TextSpan>& marked() const { return marked_; }

    /// Each line gets its share of the time that this script's clauses take. With none, the margin goes.
    void show_costs(const std::vector<std::pair<Clause, Cost>>& costs);
    /// Empty if the margin has nothing beside that line.
    QString figure_at(int line) const;

signals:
    /// The costliest on a line whose figure was clicked.
    void clause_chosen(const tideline::widgets::Clause& clause);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct CostlyLine {
        Cost cost;
        Clause costliest;
        double most_time = 0;
    };

    void fit();
    QRect row_of(int line) const;

    SqlEditor& editor_;
    int indicator_;
    std::optional<QMultiHash<QString, api::TextSpan>> definitions_;  ///< Worked out when next needed.
    std::optional<api::TextSpan> marked_;
    std::map<int, CostlyLine> lines_;
    Cost whole_;
};

}  // namespace tideline::widgets
