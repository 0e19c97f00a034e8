#pragma once

#include <QDialog>
#include <QTimer>

#include "dialogs/form.h"
#include "time/panel_context.h"

class QFormLayout;
class QPlainTextEdit;
class QScrollArea;

namespace tideline::widgets {

class Preview;
class TimeOffers;

/// A form, with the SQL that it gives and a preview. It runs nothing itself: accepted, its script goes to the
/// editor.
class FormDialog : public QDialog {
    Q_OBJECT

public:
    FormDialog(PanelContext& context, Form form, const FormValues& initial, QWidget* parent);

    QString script() const;
    /// For the script's tab.
    QString script_name() const;
    /// Whether it was accepted with the button that also runs the script.
    bool wants_run() const { return wants_run_; }

private:
    QWidget* make_fields(const FormValues& initial);
    QWidget* make_input(const FormField& field, const QString& initial) const;
    QWidget* with_browse_button(QWidget* input, const FormField& field);
    FormValues values() const;
    void set_values(const FormValues& values);
    void follow_fields();

    const PanelContext& context_;
    Form form_;
    QFormLayout* rows_ = nullptr;
    std::vector<QWidget*> inputs_;  ///< One for each field.
    QPlainTextEdit* sql_;
    Preview* preview_ = nullptr;
    TimeOffers* offers_ = nullptr;
    QScrollArea* scroller_ = nullptr;
    QPushButton *write_ = nullptr, *run_ = nullptr, *try_ = nullptr;
    bool wants_run_ = false;
    QTimer preview_timer_;
};

}  // namespace tideline::widgets
