#include "parts/markdown.h"

#include <QImage>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextTable>

#include "theme/theme.h"

namespace tideline::widgets {
namespace {

/// Gives each run of text to `change`, selected, with its format.
void for_each_run(QTextDocument& document, const std::function<void(QTextCursor&, QTextCharFormat)>& change) {
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            QTextCursor cursor(block);
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
            change(cursor, range.format);
        }
    }
}

void style_table(QTextTable& table) {
    QTextTableFormat format = table.format();
    format.setBorderCollapse(true);
    format.setBorder(1);
    format.setBorderBrush(theme().border);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setCellPadding(4);
    format.setTopMargin(6);
    format.setBottomMargin(6);
    table.setFormat(format);
}

}  // namespace

void set_markdown(QTextDocument& document, const QString& markdown, bool trusts_html) {
    QTextDocument::MarkdownFeatures features(QTextDocument::MarkdownDialectGitHub);
    document.setMarkdown(markdown, features.setFlag(QTextDocument::MarkdownNoHTML, !trusts_html));
    QTextCursor edit(&document);
    edit.beginEditBlock();
    for_each_run(document, [](QTextCursor& cursor, QTextCharFormat format) {
        if (format.isAnchor()) format.setForeground(theme().accent.ink);
        // Qt would set code in a font of its own, at a size of its own.
        if (format.fontFixedPitch() || cursor.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage) ||
            cursor.blockFormat().nonBreakableLines()) {
            format.setFontFamilies(code_font().families());
            for (const int size : {QTextFormat::FontPointSize, QTextFormat::FontPixelSize})
                format.clearProperty(size);
        }
        if (format != cursor.charFormat()) cursor.setCharFormat(format);
    });
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        if (format.headingLevel() == 0) continue;
        format.setTopMargin(16);
        format.setBottomMargin(6);
        QTextCursor(block).setBlockFormat(format);
    }
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) style_table(*table);
    }
    edit.endEditBlock();
}

void fit_pictures(QTextDocument& document, int width) {
    for_each_run(document, [&](QTextCursor& cursor, const QTextCharFormat& format) {
        if (!format.isImageFormat()) return;
        QTextImageFormat picture = format.toImageFormat();
        const auto image = document.resource(QTextDocument::ImageResource, picture.name()).value<QImage>();
        picture.setWidth(std::clamp<qreal>(image.deviceIndependentSize().width(), 1, std::max(width, 1)));
        if (picture != format) cursor.setCharFormat(picture);
    });
}

}  // namespace tideline::widgets
