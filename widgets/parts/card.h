// The rounded white cards that the window is made of.
#pragma once

#include <QWidget>

namespace tideline::widgets {

inline constexpr int kHeadingHeight = 30;

/// The strip along its top edge moves it, and has the buttons that maximise and hide it.
class Card : public QWidget {
    Q_OBJECT

public:
    Card(const QString& title, QWidget* content);

    /// Marks it as the one that has the focus.
    void set_active(bool is_active);

signals:
    void maximize_requested();
    void hide_requested();
    /// Its strip was dragged to that place on the screen.
    void dropped_at(const QPoint& point);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    QWidget* strip_ = new QWidget;
    bool is_active_ = false;
    bool is_dragged_ = false;
};

void paint_card(QPainter& painter, const QRect& rect, bool is_active);

/// A card's title row, with a rule under it.
QWidget* make_heading(QWidget* title, QWidget* aside = nullptr);
QWidget* make_heading(const QString& title, QWidget* aside = nullptr);

/// Stacks widgets edge to edge. The last one takes the spare height, unless another is named.
void stack_in(QWidget* parent, std::initializer_list<QWidget*> widgets, QWidget* stretched = nullptr);
QWidget* in_a_row(std::initializer_list<QWidget*> widgets);

}  // namespace tideline::widgets
