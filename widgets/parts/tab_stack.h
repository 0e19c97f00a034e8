#pragma once

#include <QStackedWidget>
#include <QTabWidget>

namespace tideline::widgets {

/// Closable tabs, and a placeholder to show while there are none.
class TabStack : public QStackedWidget {
    Q_OBJECT

public:
    explicit TabStack(QWidget* placeholder);

    int tab_count() const { return tabs_->count(); }
    void close_current_tab();

signals:
    void current_changed();

protected:
    QTabWidget& tabs() const { return *tabs_; }
    void add_tab(QWidget* page);
    void close_tab(int index);
    void label_tab(QWidget* page, const QString& title, const QString& tooltip);
    /// Lets a subclass refuse, or do last things.
    virtual bool release_tab(QWidget* page) = 0;

private:
    QWidget* placeholder_;
    QTabWidget* tabs_ = new QTabWidget;
};

}  // namespace tideline::widgets
