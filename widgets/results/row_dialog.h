#pragma once

#include <QDialog>

#include "bridge/lookup.h"
#include "parts/callout.h"

class QCheckBox;
class QLineEdit;

namespace tideline::widgets {

/// Asks for a new row of a table, and inserts it. It stays open if the row is refused.
class RowDialog : public QDialog {
    Q_OBJECT

public:
    /// `settings` are run first, so that a time is read in the zone that the table is shown in.
    RowDialog(api::Engine& engine, api::Object table, std::vector<std::string> settings, QWidget* parent);

signals:
    void refused();

private:
    struct Field {
        QLineEdit* text;
        QCheckBox* is_null;
    };

    void insert();

    api::Engine& engine_;
    api::Object table_;
    std::vector<std::string> settings_;
    std::vector<Field> fields_;
    Callout* refusal_ = new Callout;
    Lookup inserting_;
};

}  // namespace tideline::widgets
