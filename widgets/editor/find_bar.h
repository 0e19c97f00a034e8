#pragma once

#include <QPointer>
#include <QWidget>

#include "editor/sql_editor.h"

class QLabel;
class QLineEdit;
class QToolButton;

namespace tideline::widgets {

/// Finds and replaces text or a pattern in an editor, and tints every match.
class FindBar : public QWidget {
    Q_OBJECT

public:
    FindBar();

    void set_editor(SqlEditor* editor);
    void open(bool to_replace);
    /// Wraps around at either end.
    void find(bool backwards);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Match : api::TextSpan {
        QString replacement;
    };

    std::vector<Match> matches();
    std::vector<Match> pattern_matches();
    void select_match(std::size_t from, bool backwards);
    void show_matches();
    void replace_one();
    void replace_all();

    QPointer<SqlEditor> editor_;
    QLineEdit *wanted_, *replacement_;
    QToolButton *match_case_, *whole_words_, *is_pattern_;
    QString problem_;  ///< With the pattern.
    QLabel* count_;
    QWidget* replace_row_;
};

}  // namespace tideline::widgets
