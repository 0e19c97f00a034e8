#include "editor/sql_editor.h"

#include <Qsci/qscicommandset.h>
#include <QFileInfo>
#include <QKeyEvent>
#include <QLabel>
#include <QMimeData>

#include <ranges>

#include "bridge/paths.h"
#include "bridge/sql_text.h"
#include "editor/completion_list.h"
#include "editor/ligatures.h"
#include "editor/script_text.h"
#include "editor/sql_lexer.h"
#include "editor/statement_marks.h"
#include "theme/theme.h"

namespace tideline::widgets {

namespace {

constexpr int kNumberMargin = 0;
constexpr int kMarkMargin = 1;

}  // namespace

SqlEditor::SqlEditor(const QString& text) {
    setAccessibleName(tr("SQL editor"));
    setUtf8(true);
    setEolMode(text.contains("\r\n") ? EolWindows : EolUnix);
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setTabWidth(2);
    for (const int feature : {SCI_SETMULTIPLESELECTION, SCI_SETADDITIONALSELECTIONTYPING, SCI_SETMULTIPASTE})
        SendScintilla(feature, 1);
    set_up_look();
    take_up_colors();
    connect(&ThemeWatch::instance(), &ThemeWatch::changed, this, &SqlEditor::take_up_colors);
    release_window_shortcuts();
    keep_symbols_apart(*this);

    setText(text);
    setCursorPosition(0, 0);  // Newer QScintilla leaves the caret after the text.
    SendScintilla(SCI_EMPTYUNDOBUFFER);
    setModified(false);
    fit_line_numbers();
    marks_ = new StatementMarks(*this);
    completions_ = new CompletionList(*this);
    hint_ = new QLabel(this);
    hint_->setObjectName("hint");
    hint_->setTextFormat(Qt::RichText);
    hint_->setFont(ui_font(12));
    hint_->setWordWrap(true);
    hint_->hide();

    // Finding the statements scans the whole script, so a burst of typing does it once.
    tint_timer_.setSingleShot(true);
    tint_timer_.start(std::chrono::milliseconds(30));
    connect(&tint_timer_, &QTimer::timeout, this, &SqlEditor::tint_current_statement);
    connect(this, &SqlEditor::SCN_UPDATEUI, this, [this](int what) {
        if (what & SC_UPDATE_SELECTION) tint_timer_.start();
    });
    connect(this, &SqlEditor::textChanged, this, [this] {
        statements_.reset();
        tint_timer_.start();
    });
    connect(this, &SqlEditor::linesChanged, this, &SqlEditor::fit_line_numbers);
    connect(this, &SqlEditor::SCN_ZOOM, this, &SqlEditor::fit_line_numbers);
}

void SqlEditor::set_name(const QString& name) {
    name_ = name;
    emit renamed();
}

void SqlEditor::set_path(const QString& path) {
    path_ = path;
    set_name(QFileInfo(path).fileName());
}

std::string_view SqlEditor::bytes() const {
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
            static_cast<std::size_t>(length())};
}

int SqlEditor::line_at(std::size_t offset) const {
    return static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, offset));
}

QPoint SqlEditor::point_at(std::size_t offset) const {
    return {static_cast<int>(SendScintilla(SCI_POINTXFROMPOSITION, 0UL, static_cast<long>(offset))),
            static_cast<int>(SendScintilla(SCI_POINTYFROMPOSITION, 0UL, static_cast<long>(offset)))};
}

std::size_t SqlEditor::caret() const {
    return SendScintilla(SCI_GETCURRENTPOS);
}

api::TextSpan SqlEditor::selected_span() const {
    const std::size_t start = SendScintilla(SCI_GETSELECTIONSTART);
    return {start, SendScintilla(SCI_GETSELECTIONEND) - start};
}

void SqlEditor::select_span(api::TextSpan span) {
    SendScintilla(SCI_SETSEL, span.offset, static_cast<long>(span.offset + span.length));
}

bool SqlEditor::change_paths(const std::function<QString(const QString&)>& change) {
    bool has_changed = false;
    const std::vector<WrittenPath> written = find_paths(bytes());
    for (const WrittenPath& each : std::views::reverse(written)) {
        const QString path = change(each.path);
        if (path == each.path) continue;
        replace_span(each.span, as_literal(path));
        has_changed = true;
    }
    return has_changed;
}

void SqlEditor::replace_span(api::TextSpan span, const QString& text) {
    const QByteArray bytes = text.toUtf8();
    SendScintilla(SCI_SETTARGETRANGE, span.offset, static_cast<long>(span.offset + span.length));
    SendScintilla(SCI_REPLACETARGET, bytes.size(), bytes.constData());
}

void SqlEditor::tint_matches(const std::vector<api::TextSpan>& matches) {
    constexpr std::size_t kMostTinted = 5000;
    SendScintilla(SCI_SETINDICATORCURRENT, match_tint_);
    SendScintilla(SCI_INDICATORCLEARRANGE, 0UL, static_cast<long>(length()));
    for (std::size_t i = 0; i < std::min(matches.size(), kMostTinted); ++i)
        SendScintilla(SCI_INDICATORFILLRANGE, matches[i].offset, static_cast<long>(matches[i].length));
}

void SqlEditor::show_hint(const QString& html) {
    hint_->setVisible(!html.isEmpty());
    if (html.isEmpty()) return;
    hint_->setText(html);
    const int hint_width = std::min(460, width() - 16);
    const QSize size(hint_width, hint_->heightForWidth(hint_width));
    const QPoint place = viewport()->mapTo(this, point_at(caret()));
    // The completions go below, where there is room.
    const int top = place.y() >= size.height() ? place.y() - size.height() : place.y() + textHeight(0);
    hint_->setGeometry({QPoint(std::max(std::min(place.x() - 40, width() - hint_width - 12), 4), top), size});
}

const std::vector<api::TextSpan>& SqlEditor::statements() {
    if (!statements_) statements_ = api::split_statements(bytes());
    return *statements_;
}

std::optional<api::TextSpan> SqlEditor::statement_at_caret() {
    return statement_at(bytes(), statements(), caret());
}

std::vector<StatementPtr> SqlEditor::prepare(Scope scope) {
    completions_->hide();
    show_hint({});
    emit run_prepared();
    auto written = std::make_shared<QSet<std::size_t>>();
    for (const api::TextSpan span : this->statements())
        written->insert(std::hash<std::string_view>()(bytes().substr(span.offset, span.length)));
    const Statement::Origin origin{id_, ++runs_, scope == Scope::All, written};

    std::vector<StatementPtr> statements;
    for (const api::TextSpan span : statements_in(scope)) {
        statements.push_back(
            std::make_shared<Statement>(std::string(bytes().substr(span.offset, span.length)), origin));
        marks_->follow(*statements.back(), span);
    }
    return statements;
}

void SqlEditor::keyPressEvent(QKeyEvent* event) {
    // Finding the statement scans the whole script.
    constexpr int kLongestCompletedUnasked = 1 << 20;
    if (completions_->take_key(*event)) return;
    if (event->key() == Qt::Key_Escape) show_hint({});
    // Scintilla would type the character of a shortcut that it does not know. With Alt too, it may be AltGr.
    const bool is_shortcut =
        (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) == Qt::ControlModifier;
    if (is_shortcut && !event->text().isEmpty() && event->text().front().isPrint() &&
        standardCommands()->boundTo(event->keyCombination().toCombined()) == nullptr)
        return event->ignore();
    QsciScintilla::keyPressEvent(event);
    if (event->key() == Qt::Key_Shift) return;
    if (hint_->isVisible() || event->text() == "(" || event->text() == ",") emit hint_wanted();
    const QChar typed = event->text().isEmpty() ? QChar() : event->text().back();
    const bool goes_on = typed.isLetterOrNumber() || typed == '_' || typed == '.' ||
                         (event->key() == Qt::Key_Backspace && completions_->isVisible());
    if (goes_on && SendScintilla(SCI_GETSELECTIONS) == 1 && length() < kLongestCompletedUnasked &&
        !is_in_comment())
        emit completion_wanted(false);
    else
        completions_->hide();
}

void SqlEditor::mousePressEvent(QMouseEvent* event) {
    completions_->hide();
    show_hint({});
    QsciScintilla::mousePressEvent(event);
}

void SqlEditor::focusOutEvent(QFocusEvent* event) {
    completions_->hide();
    show_hint({});
    QsciScintilla::focusOutEvent(event);
}

/// Files are for the window.
void SqlEditor::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->hasUrls())
        event->ignore();
    else
        QsciScintilla::dragEnterEvent(event);
}

bool SqlEditor::is_in_comment() const {
    const auto line_start = static_cast<std::size_t>(SendScintilla(SCI_POSITIONFROMLINE, line_at(caret())));
    const std::string_view line = bytes().substr(line_start, caret() - line_start);
    const std::vector<api::TextSpan> tokens = api::split_tokens(line);
    return line.find_first_not_of(" \t", tokens.empty() ? 0 : tokens.back().offset + tokens.back().length) !=
           std::string_view::npos;
}

void SqlEditor::take_up_colors() {
    static_cast<SqlLexer*>(lexer())->recolor();
    setCaretForegroundColor(theme().text);
    SendScintilla(SCI_SETADDITIONALCARETFORE, theme().text);
    setSelectionBackgroundColor(theme().text_selection);
    SendScintilla(SCI_SETADDITIONALSELBACK, theme().text_selection);
    setMarkerBackgroundColor(theme().current_statement, tint_marker_);
    setMatchedBraceForegroundColor(theme().text);
    setMatchedBraceBackgroundColor(theme().text_selection);
    setUnmatchedBraceForegroundColor(theme().bad.ink);
    setUnmatchedBraceBackgroundColor(theme().surface);
    setMarginsBackgroundColor(theme().surface);
    setMarginsForegroundColor(theme().faint);
    QColor match = theme().caution.ink;
    match.setAlpha(60);
    setIndicatorForegroundColor(match, match_tint_);
    setIndicatorOutlineColor(match, match_tint_);
}

void SqlEditor::set_up_look() {
    setLexer(new SqlLexer(this));
    setExtraAscent(2);
    setExtraDescent(1);
    setWrapMode(WrapWord);
    setWrapIndentMode(WrapIndentIndented);
    setCaretWidth(2);
    resetSelectionForegroundColor();
    setBraceMatching(StrictBraceMatch);

    setMarginsFont(code_font(12));
    setMarginLineNumbers(kNumberMargin, true);
    setMarginWidth(kMarkMargin, 20);
    setMarginMarkerMask(kMarkMargin, ~(SC_MASK_FOLDERS | (1 << tint_marker_)));
    SendScintilla(SCI_SETMARGINLEFT, 0UL, 4L);
    SendScintilla(SCI_SETMARGINRIGHT, 0UL, 8L);
    setViewportMargins(0, 6, 0, 0);
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
}

/// Scintilla claims keys such as Ctrl+T and Ctrl+L for edits that nobody expects of them.
void SqlEditor::release_window_shortcuts() {
    using enum QsciCommand::Command;
    for (const auto command : {LineTranspose, LineCut, LineCopy, LineDelete, SelectionDuplicate, WordPartLeft,
                               WordPartRight, ParaUp, ParaDown, ZoomIn, ZoomOut})
        standardCommands()->find(command)->setKey(0);
    standardCommands()->find(LineEndDisplay)->setKey(0);
    standardCommands()->find(Redo)->setAlternateKey((Qt::CTRL | Qt::SHIFT | Qt::Key_Z).toCombined());
}

void SqlEditor::fit_line_numbers() {
    setMarginWidth(kNumberMargin, QString::number(std::max(lines(), 10)) + "00");
}

std::vector<api::TextSpan> SqlEditor::statements_in(Scope scope) {
    const auto [start, length] = selected_span();
    if (scope == Scope::Current && length > 0) {
        auto selected = api::split_statements(bytes().substr(start, length));
        for (api::TextSpan& span : selected) span.offset += start;
        return selected;
    }
    if (scope == Scope::All) return statements();
    if (const auto current = statement_at_caret()) return {*current};
    return {};
}

void SqlEditor::tint_current_statement() {
    markerDeleteAll(tint_marker_);
    if (hasSelectedText()) return;
    for (const api::TextSpan span : statements_in(Scope::Current)) {
        // Adding a marker is slow enough to feel on a statement of thousands of lines.
        const int first = line_at(span.offset);
        const int last = line_at(span.offset + span.length);
        if (last - first > 2000) return;
        for (int line = first; line <= last; ++line) markerAdd(line, tint_marker_);
    }
}

}  // namespace tideline::widgets
