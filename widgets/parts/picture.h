#pragma once

#include <QSize>
#include <QString>

#include <QImage>
#include <QStringList>
#include <functional>

class QPainter;

namespace tideline::widgets {

/// All of a drawing, whatever part of it is on screen.
struct Picture {
    /// For a file dialog.
    static QStringList file_kinds();
    static bool is_picture_file(const QString& path);

    /// As SVG or PDF if the name ends so, and otherwise as PNG. Gives what went wrong, or nothing.
    QString save(const QString& path) const;
    /// In all three formats, of which the program that it is pasted into chooses.
    void copy() const;
    QImage image() const;

    QString title;
    QSize size;
    std::function<void(QPainter&)> paint;
};

}  // namespace tideline::widgets
