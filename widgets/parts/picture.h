#pragma once

#include <QSize>
#include <QString>

#include <functional>

class QPainter;

namespace tideline::widgets {

/// All of a drawing, whatever part of it is on screen.
struct Picture {
    /// As SVG if the name ends so, and otherwise as PNG. Gives what went wrong, or nothing.
    QString save(const QString& path) const;

    QString title;
    QSize size;
    std::function<void(QPainter&)> paint;
};

}  // namespace tideline::widgets
