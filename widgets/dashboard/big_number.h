#pragma once

#include "parts/canvas.h"

namespace tideline::widgets {

/// A number in large type, and a few words beside it.
class BigNumber : public Canvas {
    Q_OBJECT

public:
    BigNumber() : Canvas(tr("Number")) {}

    const QString& text() const { return text_; }
    const QString& aside() const { return aside_; }
    void show_number(const QString& text, const QString& exact, const QString& aside);
    QString describe(const QPoint& /*point*/) const override { return exact_; }

signals:
    void double_clicked();

protected:
    void paint(QPainter& painter) const override;
    QString placeholder() const override { return {}; }
    void lay_out() override {}
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override { emit double_clicked(); }

private:
    QString text_, exact_, aside_;
};

}  // namespace tideline::widgets
