// The small controls that sit inside panels.
#pragma once

#include <QWidget>

class QButtonGroup;
class QDialog;
class QDialogButtonBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QMenu;
class QPlainTextEdit;
class QScrollArea;
class QToolButton;

namespace tideline::widgets {

QToolButton* make_chip(const QString& text);
/// A chip that opens a menu, which `fill` makes afresh each time.
QToolButton* make_menu_chip(const QString& name, std::function<void(QMenu&)> fill);
/// What a menu chip shows as chosen.
void set_chip_choice(QToolButton& chip, const QString& choice);
void add_choice(QMenu& menu, const QString& text, bool is_chosen, std::function<void()> choose);

QLineEdit* make_line_edit(const QString& placeholder);
/// For a row of tools: it asks only for the room that its placeholder needs.
QLineEdit* make_short_line_edit(const QString& placeholder);
QComboBox* make_combo(const QString& name);
/// Text to read and copy, and not to edit.
QPlainTextEdit* make_text_view(const QString& name, const QFont& font);
/// It has Cancel. A button that is added with `AcceptRole` accepts the dialog.
QDialogButtonBox* make_dialog_buttons(QDialog& dialog);
/// It takes the rows over.
QScrollArea* make_scrolling_form(QFormLayout* rows);
/// Fills a dialog that asks for a value of each column, and gives the first field the focus.
void lay_out_row_form(QDialog& dialog, const QString& introduction, QFormLayout* rows,
                      std::initializer_list<QWidget*> footer);

/// A row of chips, of which one is chosen.
class Segments : public QWidget {
    Q_OBJECT

public:
    explicit Segments(const QStringList& labels);

    int current() const;
    void set_current(int index);
    void set_available(int index, bool available);

signals:
    void chosen(int index);

private:
    QButtonGroup* buttons_;
};

}  // namespace tideline::widgets
