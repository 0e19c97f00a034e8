#include "parts/picture.h"

#include <QBuffer>
#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMimeData>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <cmath>

#include "parts/file_choice.h"
#include "theme/theme.h"

namespace tideline::widgets {
namespace {

constexpr int kPictureResolution = 96;

void paint_picture_on(const Picture& picture, QPaintDevice& device) {
    QPainter painter(&device);
    painter.fillRect(QRect({}, picture.size), theme().surface);
    picture.paint(painter);
}

QByteArray encode_picture(const Picture& picture, const QString& format) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == "svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(kPictureResolution);
        svg.setViewBox(QRect({}, picture.size));
        svg.setSize(picture.size);
        svg.setTitle(picture.title.toHtmlEscaped());  // Qt writes it as it is.
        svg.setDescription({});
        paint_picture_on(picture, svg);
    } else if (format == "pdf") {
        QPdfWriter pdf(&buffer);
        pdf.setTitle(picture.title);
        pdf.setResolution(kPictureResolution);
        pdf.setPageSize(
            QPageSize(QSizeF(picture.size) / kPictureResolution, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        paint_picture_on(picture, pdf);
    } else {
        picture.image().save(&buffer, "PNG");
    }
    return buffer.data();
}

}  // namespace

QStringList Picture::file_kinds() {
    return {QObject::tr("SVG (*.svg)"), QObject::tr("PNG (*.png)"), QObject::tr("PDF (*.pdf)")};
}

bool Picture::is_picture_file(const QString& path) {
    return QStringList{"png", "svg", "pdf"}.contains(QFileInfo(path).suffix().toLower());
}

QString Picture::save(const QString& path) const {
    const QByteArray bytes = encode_picture(*this, QFileInfo(path).suffix().toLower());
    if (bytes.isEmpty()) return QObject::tr("the image could not be made");
    return save_bytes(path, bytes);
}

void Picture::copy() const {
    auto* data = new QMimeData;
    data->setImageData(image());
    data->setData("image/svg+xml", encode_picture(*this, "svg"));
    data->setData("application/pdf", encode_picture(*this, "pdf"));
    QGuiApplication::clipboard()->setMimeData(data);
}

/// Twice as sharp as the screen, within what an image can hold.
QImage Picture::image() const {
    const double ratio = std::min({2.0, std::sqrt(1e8 / size.width() / size.height()),
                                   32000.0 / std::max(size.width(), size.height())});
    QImage image(size * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    paint_picture_on(*this, image);
    return image;
}

}  // namespace tideline::widgets
