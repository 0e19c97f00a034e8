// The volatility badge: a symbol and a word, so that it does not rely on its colour.
#pragma once

#include <QWidget>

#include "tideline/overview.h"

namespace tideline::widgets {

/// The usual size of its type.
inline constexpr int kBadgePixels = 11;

QString volatility_name(api::Volatility volatility);
QSize badge_size(const QFontMetrics& metrics, api::Volatility volatility);
/// In the painter's font.
void paint_badge(QPainter& painter, const QRect& rect, api::Volatility volatility);

/// The symbol alone, where there is no room for the word.
void paint_badge_symbol(QPainter& painter, QPointF center, api::Volatility volatility);

class Badge : public QWidget {
public:
    Badge();

    /// With no volatility, the badge hides.
    void set_volatility(std::optional<api::Volatility> volatility);
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<api::Volatility> volatility_;
};

}  // namespace tideline::widgets
