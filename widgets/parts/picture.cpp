#include "parts/picture.h"

#include <QImage>
#include <QPainter>
#include <QSaveFile>
#include <QSvgGenerator>

#include <cmath>

#include "theme/theme.h"

namespace tideline::widgets {

QString Picture::save(const QString& path) const {
    const auto paint_on = [this](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(QRect({}, size), theme().surface);
        paint(painter);
    };
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly)) return file.errorString();
    if (path.endsWith(".svg", Qt::CaseInsensitive)) {
        QSvgGenerator svg;
        svg.setOutputDevice(&file);
        svg.setResolution(96);
        svg.setViewBox(QRect({}, size));
        svg.setSize(size);
        svg.setTitle(title);
        svg.setDescription({});
        paint_on(svg);
    } else {
        // Twice as sharp as the screen, within what an image can hold.
        const double ratio = std::min({2.0, std::sqrt(1e8 / size.width() / size.height()),
                                       32000.0 / std::max(size.width(), size.height())});
        QImage image(size * ratio, QImage::Format_RGB32);
        image.setDevicePixelRatio(ratio);
        paint_on(image);
        if (!image.save(&file, "PNG")) return QObject::tr("the image could not be written");
    }
    return file.commit() ? QString() : file.errorString();
}

}  // namespace tideline::widgets
