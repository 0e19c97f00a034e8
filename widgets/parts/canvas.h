#pragma once

#include <QAbstractScrollArea>

namespace tideline::widgets {

/// A scrolling picture that paints itself and has a tooltip for each point. A subclass paints, and gets the
/// mouse, in the units of `area`, and so need not know that it is magnified.
class Canvas : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit Canvas(const QString& name);

    void magnify(double factor);
    /// Empty if there is nothing at that point.
    virtual QString describe(const QPoint& point) const = 0;

protected:
    QRect area() const { return {{}, viewport()->size() / magnification_}; }
    double magnification() const { return magnification_; }
    void show_tip(const QPoint& point, const QString& text);

    virtual void paint(QPainter& painter) const = 0;
    /// What to say while there is nothing to paint.
    virtual QString placeholder() const = 0;
    /// The area has changed size.
    virtual void lay_out() = 0;

private:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

    double magnification_ = 1;
};

}  // namespace tideline::widgets
