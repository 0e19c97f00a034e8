#pragma once

#include <QTabWidget>

namespace tideline::widgets {

/// Fixed tabs, each with tools of its own in the corner.
class ToolTabs : public QTabWidget {
public:
    ToolTabs();

    void add(const QString& title, QWidget* page, QWidget* tools = nullptr);

private:
    std::vector<QWidget*> tools_;
};

}  // namespace tideline::widgets
