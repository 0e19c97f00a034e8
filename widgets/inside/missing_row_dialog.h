#pragma once

#include <QDialog>

#include "inside/row_questions.h"

class QLineEdit;

namespace tideline::widgets {

/// Asks for some of the values of a row that the user expected.
class MissingRowDialog : public QDialog {
    Q_OBJECT

public:
    MissingRowDialog(const Subject& subject, QWidget* parent);

    ColumnValues expected() const;

private:
    QList<QLineEdit*> fields_;
};

}  // namespace tideline::widgets
