#pragma once

#include <QDialog>
#include <QTimer>

#include "dialogs/form.h"
#include "time/panel_context.h"

class QFormLayout;
class QPlainTextEdit;

namespace tideline::widgets {

class Preview;

/// A form, with the SQL that it gives and a preview. It runs nothing itself: accepted, its script goes to the
/// editor.
class FormDialog : public QDialog {
    Q_OBJECT

public:
    FormDialog(PanelContext& context, Form form, const FormValues& initial, QWidget* parent);

    QString script() const;
    /// For the script's tab.
    QString script_name() const;

private:
    QWidget* make_fields(const FormValues& initial);
    QWidget* make_input(const FormField& field, const QString& initial) const;
    QWidget* with_browse_button(QWidget* input, const FormField& field);
    FormValues values() const;
    void follow_fields();

    Form form_;
    QFormLayout* rows_ = nullptr;
    std::vector<QWidget*> inputs_;  ///< One for each field.
    QPlainTextEdit* sql_;
    Preview* preview_ = nullptr;
    QPushButton *write_ = nullptr, *try_ = nullptr;
    QTimer preview_timer_;
};

}  // namespace tideline::widgets
