#pragma once

#include <QDialog>

#include "help/manual.h"

class QLineEdit;
class QListWidget;
class QTextBrowser;

namespace tideline::widgets {

/// The manual, with its contents or a search's findings beside it. It opens nothing outside the program.
class HelpWindow : public QDialog {
    Q_OBJECT

public:
    HelpWindow(Manual manual, QWidget* parent);

    const QString& page() const { return page_; }
    void show_page(const QString& name, const QString& heading = {}, const QString& text = {});
    /// Goes to the best finding. False if there is none.
    bool search(const QString& words);

private:
    void list_entries();
    void follow_link(const QUrl& link);

    Manual manual_;
    QString page_;
    std::vector<Manual::Hit> entries_;
    QLineEdit* search_;
    QListWidget* list_;
    QTextBrowser* text_;
};

}  // namespace tideline::widgets
