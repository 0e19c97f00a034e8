// The rounded white cards that the window is made of.
#pragma once

#include <QDockWidget>

namespace tideline::widgets {

inline constexpr int kHeadingHeight = 30;

class Card : public QWidget {
public:
    explicit Card(QWidget* content);

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// A card that can be moved by the grip along its top edge.
class DockCard : public QDockWidget {
public:
    DockCard(const QString& title, QWidget* content);

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// A card's title row, with a rule under it.
QWidget* make_heading(QWidget* title, QWidget* aside = nullptr);
QWidget* make_heading(const QString& title, QWidget* aside = nullptr);

/// Stacks widgets edge to edge. The last one takes the spare height, unless another is named.
void stack_in(QWidget* parent, std::initializer_list<QWidget*> widgets, QWidget* stretched = nullptr);
QWidget* in_a_row(std::initializer_list<QWidget*> widgets);

}  // namespace tideline::widgets
