#include "lessons/handout.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextCursor>

#include "lessons/lesson_panel.h"
#include "parts/file_choice.h"
#include "parts/markdown.h"

namespace tideline::widgets {
namespace {

constexpr int kHandoutWidth = 560;
/// It is for paper, and so the same in either theme.
constexpr const char* kHandoutStyle =
    "body { font-family: Inter, sans-serif; color: #1c2430; max-width: 46em; margin: auto }"
    "pre { background: #f6f8fa; white-space: pre-wrap; font-family: 'JetBrains Mono', monospace; font-size: "
    "small }"
    "table { border-collapse: collapse } th, td { border: 1px solid #d0d5de; padding: 2px 8px; font-size: "
    "small }"
    "th { background: #f6f8fa } .caption { color: #667085; font-size: small; margin-bottom: 2px } .claim { "
    "color: #14804a }";

QString data_url(const QImage& image) {
    QBuffer png;
    image.save(&png, "PNG");
    return "data:image/png;base64," + png.data().toBase64();
}

/// With its figures in it, and no link but to a page on the web.
QString prose_html(const lessons::Lesson& lesson, const QString& markdown) {
    QTextDocument document;
    set_markdown(document, markdown);
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        for (auto [start, length, format] : block.textFormats()) {
            if (format.isImageFormat()) {
                const QImage figure = load_figure(lesson, QUrl(format.toImageFormat().name()).path());
                format = {};
                format.setObjectType(QTextFormat::ImageObject);
                format.setProperty(QTextFormat::ImageName, data_url(figure));
                format.setProperty(QTextFormat::ImageWidth,
                                   static_cast<double>(std::min(figure.width(), kHandoutWidth * 2 / 3)));
            } else if (format.isAnchor() &&
                       !QStringList{"http", "https"}.contains(QUrl(format.anchorHref()).scheme())) {
                format = {};
            }
            QTextCursor cursor(block);
            cursor.setPosition(block.position() + start);
            cursor.setPosition(cursor.position() + length, QTextCursor::KeepAnchor);
            cursor.setCharFormat(format);
        }
    }
    return document.toHtml().section("<body", 1).section('>', 1).section("</body>", 0, 0);
}

QString table_html(const StepRecord::Table& table) {
    const auto row_html = [](const QStringList& cells, const QString& tag) {
        QString html = "<tr>";
        for (const QString& cell : cells) html += QString("<%1>%2</%1>").arg(tag, cell.toHtmlEscaped());
        return html + "</tr>\n";
    };
    QString html = "<p class=\"caption\">" + table.caption.toHtmlEscaped() + "</p>\n<table>" +
                   row_html(table.columns, "th");
    for (const QStringList& row : table.rows) html += row_html(row, "td");
    return html + "</table>\n";
}

QString handout_html(const lessons::Lesson& lesson, const std::vector<StepRecord>& records) {
    const auto escaped = [](const std::string& text) { return QString::fromStdString(text).toHtmlEscaped(); };
    QString html = QString(
                       "<!DOCTYPE html>\n<html><head><meta "
                       "charset=\"utf-8\"><title>%1</title><style>%2</style></head><body>\n<h1>%1</h1>\n")
                       .arg(escaped(lesson.title), kHandoutStyle);
    for (std::size_t index = 0; const StepRecord& record : records) {
        const lessons::Step& step = lesson.steps.at(index);
        html += QString("<h2>%1. %2</h2>\n").arg(QString::number(index + 1), escaped(step.title));
        html += prose_html(lesson, step_markdown(lesson, index++));
        for (const QString& code : {record.sql, record.message}) {
            if (!code.isEmpty()) html += "<pre>" + code.toHtmlEscaped() + "</pre>\n";
        }
        for (const StepRecord::Table& table : record.tables) html += table_html(table);
        for (const QImage& picture : record.pictures)
            html += QString("<p><img width=\"%1\" src=\"%2\"></p>\n")
                        .arg(QString::number(kHandoutWidth), data_url(picture));
        if (!step.claim.empty()) html += "<p class=\"claim\">✓ " + escaped(step.claim) + "</p>\n";
    }
    return html + "</body></html>\n";
}

QByteArray handout_pdf(const QString& title, const QString& html) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setTitle(title);
    pdf.setResolution(96);
    pdf.setPageSize(QPageSize(QPageSize::A4));
    pdf.setPageMargins({20, 18, 20, 18}, QPageLayout::Millimeter);
    QTextDocument document;
    document.setDefaultFont(ui_font(13));
    document.setHtml(html);
    document.setPageSize(QSizeF(pdf.width(), pdf.height()));
    document.print(&pdf);
    return buffer.data();
}

}  // namespace

QString save_handout(const lessons::Lesson& lesson, const std::vector<StepRecord>& records,
                     const QString& path) {
    const QString html = handout_html(lesson, records);
    const QByteArray bytes = path.endsWith(".pdf", Qt::CaseInsensitive)
                                 ? handout_pdf(QString::fromStdString(lesson.title), html)
                                 : html.toUtf8();
    return save_bytes(path, bytes);
}

}  // namespace tideline::widgets
