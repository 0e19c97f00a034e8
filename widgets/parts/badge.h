// The volatility badge: a symbol and a word, so that it does not rely on its colour.
#pragma once

#include <QWidget>

#include "tideline/overview.h"

namespace tideline::widgets {

QString volatility_name(api::Volatility volatility);
QSize badge_size(api::Volatility volatility);
void paint_badge(QPainter& painter, const QRect& rect, api::Volatility volatility);

/// The symbol alone, where there is no room for the word.
void paint_badge_symbol(QPainter& painter, QPointF center, api::Volatility volatility);

class Badge : public QWidget {
public:
    Badge();

    /// With no volatility, the badge hides.
    void set_volatility(std::optional<api::Volatility> volatility);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<api::Volatility> volatility_;
};

}  // namespace tideline::widgets
