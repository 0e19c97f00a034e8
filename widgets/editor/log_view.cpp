#include "editor/log_view.h"

#include <QScrollBar>
#include <QTextBlock>

#include <QTimer>
#include "theme/state_look.h"
#include "theme/wording.h"

namespace tideline::widgets {

namespace {

QTextCharFormat inked(Ink ink) {
    QTextCharFormat format;
    format.setForeground(theme().tone(ink).ink);
    format.setProperty(QTextFormat::UserProperty, static_cast<int>(ink));
    return format;
}

/// A statement's opening words, which are enough to know it by.
QString log_name(const Statement& statement) {
    const QString summary = statement.summary();
    const QString opening = summary.left(summary.indexOf(" AS ", 0, Qt::CaseInsensitive));
    // An AS in parentheses is a watermark's, and does not start a query.
    const bool has_query = statement.keyword() == "CREATE" && opening.count('(') == opening.count(')');
    return shortened(has_query ? opening : summary, 64);
}

}  // namespace

LogView::LogView() {
    setAccessibleName(tr("Log"));
    setPlaceholderText(tr("What you run is listed here."));
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setMaximumBlockCount(5000);
    setFont(code_font(13));
    setViewportMargins(10, 2, 0, 0);
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    connect(&ThemeWatch::instance(), &ThemeWatch::changed, this, &LogView::recolor);
}

void LogView::follow(const Statement& statement) {
    connect(&statement, &Statement::state_changed, this, [this, &statement] { add_outcome(statement); });
    connect(&statement, &Statement::noticed, this, &LogView::add_notice);
}

void LogView::add_notice(const QString& message) {
    add_line("!", Ink::Caution, message);
}

void LogView::add_success(const QString& message) {
    const StateLook look = state_look(Statement::State::Done);
    add_line(look.symbol, look.ink, message);
    emit reported(look.ink, message);
}

void LogView::add_problem(const QString& message) {
    const StateLook look = state_look(Statement::State::Failed);
    add_line(look.symbol, look.ink, message);
}

void LogView::showEvent(QShowEvent* event) {
    QPlainTextEdit::showEvent(event);
    // Once its card has been given its size.
    QTimer::singleShot(0, this, [this] { verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum); });
}

void LogView::recolor() {
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
            cursor.setCharFormat(
                inked(static_cast<Ink>(range.format.intProperty(QTextFormat::UserProperty))));
        }
    }
    cursor.endEditBlock();
}

void LogView::add_outcome(const Statement& statement) {
    using enum Statement::State;
    const StateLook look = state_look(statement.state());
    const auto add = [&](const QString& aside) {
        add_line(look.symbol, look.ink, log_name(statement), aside);
    };
    const QString tag = QString::fromStdString(statement.tag());
    const QString took = format_duration(statement.duration().count());
    bool counts_rows = false;
    const qint64 rows = tag.section(' ', -1).toLongLong(&counts_rows);

    switch (statement.state()) {
        case Queued:
        case Running:
        case RolledBack: break;
        case Live: add(tr("live")); break;
        case Done: add(counts_rows ? format_row_count(rows) + " · " + took : took); break;
        case Stopped: add(tr("stopped")); break;
        case Failed:
            add_line(look.symbol, look.ink, QString::fromStdString(statement.failure().message),
                     QString::fromStdString(statement.failure().sqlstate));
            break;
    }
}

void LogView::add_line(const QString& symbol, Ink ink, const QString& text, const QString& aside) {
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.beginEditBlock();
    if (!document()->isEmpty()) cursor.insertBlock();
    cursor.insertText(symbol + ' ' + shortened(text, 1000), inked(ink));
    if (!aside.isEmpty()) cursor.insertText("  " + aside, inked(Ink::Muted));
    cursor.endEditBlock();
    verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
    if (ink == Ink::Bad) emit reported(ink, text);
}

}  // namespace tideline::widgets
