#include "editor/clause_marks.h"

#include <QMouseEvent>
#include <QPainter>

#include "editor/script_text.h"
#include "editor/sql_editor.h"
#include "theme/theme.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr int kCostMarginWidth = 104;

QMultiHash<QString, api::TextSpan> definitions_in(SqlEditor& editor) {
    constexpr int kLongestSearched = 1 << 20;
    QMultiHash<QString, api::TextSpan> definitions;
    if (editor.length() > kLongestSearched) return definitions;
    for (const api::TextSpan statement : editor.statements()) {
        if (const char first = editor.bytes()[statement.offset]; first != 'C' && first != 'c') continue;
        const std::vector<Word> words = opening_words(editor.bytes(), statement);
        if (const auto name = defined_name(words)) definitions.insert(words[*name].text, statement);
    }
    return definitions;
}

/// The script may have been written a little otherwise than the definition is kept, as with OR REPLACE.
std::optional<std::size_t> nearest_place(std::string_view statement, const std::string& text,
                                         std::size_t offset) {
    const std::size_t before = statement.rfind(text, offset);
    const std::size_t after = statement.find(text, offset);
    if (before == std::string_view::npos) return after == before ? std::nullopt : std::optional(after);
    return after - offset < offset - before ? after : before;
}

}  // namespace

ClauseMarks::ClauseMarks(SqlEditor& editor)
    : QWidget(&editor), editor_(editor), indicator_(editor.indicatorDefine(QsciScintilla::FullBoxIndicator)) {
    setAccessibleName(tr("Cost margin"));
    setToolTip(tr("Each line's share of the recent time, and its memory"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setCursor(Qt::ArrowCursor);
    hide();
    editor.viewport()->installEventFilter(this);
    connect(&editor, &SqlEditor::textChanged, this, [this] { definitions_.reset(); });
    connect(&editor, &SqlEditor::SCN_UPDATEUI, this, qOverload<>(&QWidget::update));
}

std::optional<api::TextSpan> ClauseMarks::find(const Clause& clause) {
    if (clause.text.isEmpty()) return std::nullopt;
    if (!definitions_) definitions_ = definitions_in(editor_);
    const std::string text = clause.text.toStdString();
    const QString name =
        definitions_->contains(clause.object) ? clause.object : clause.object.section('.', 1);
    for (const api::TextSpan statement : definitions_->values(name)) {
        if (const auto place = nearest_place(editor_.bytes().substr(statement.offset, statement.length), text,
                                             clause.offset))
            return api::TextSpan{statement.offset + *place, text.size()};
    }
    return std::nullopt;
}

bool ClauseMarks::mark(const Clause& clause) {
    marked_ = find(clause);
    editor_.SendScintilla(SqlEditor::SCI_SETINDICATORCURRENT, indicator_);
    editor_.SendScintilla(SqlEditor::SCI_INDICATORCLEARRANGE, 0UL, static_cast<long>(editor_.length()));
    if (!marked_) return false;
    QColor wash = theme().accent.ink;
    editor_.setIndicatorOutlineColor(wash, indicator_);
    wash.setAlpha(50);
    editor_.setIndicatorForegroundColor(wash, indicator_);
    editor_.SendScintilla(SqlEditor::SCI_INDICATORFILLRANGE, marked_->offset,
                          static_cast<long>(marked_->length));
    editor_.SendScintilla(SqlEditor::SCI_SCROLLRANGE, marked_->offset + marked_->length,
                          static_cast<long>(marked_->offset));
    return true;
}

void ClauseMarks::show_costs(const std::vector<std::pair<Clause, Cost>>& costs) {
    lines_.clear();
    whole_ = {};
    for (const auto& [clause, cost] : costs) {
        const auto span = find(clause);
        if (!span) continue;
        CostlyLine& line = lines_[editor_.line_at(span->offset)];
        line.cost += cost;
        whole_ += cost;
        if (cost.time >= line.most_time)
            std::tie(line.costliest, line.most_time) = std::tie(clause, cost.time);
    }
    if (isHidden() != lines_.empty()) {
        setHidden(lines_.empty());
        editor_.SendScintilla(SqlEditor::SCI_SETMARGINRIGHT, 0UL, lines_.empty() ? 8L : kCostMarginWidth);
        fit();
    }
    update();
}

QString ClauseMarks::figure_at(int line) const {
    const auto found = lines_.find(line);
    if (found == lines_.end()) return {};
    const Cost& cost = found->second.cost;
    return format_cost(cost.share_of(whole_, Measure::Time), cost.bytes);
}

bool ClauseMarks::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) fit();
    return false;
}

void ClauseMarks::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().surface);
    painter.setFont(ui_font(11));
    painter.setPen(theme().muted);
    for (const auto& [line, costly] : lines_) {
        const QRect row = row_of(line);
        if (!row.intersects(rect())) continue;
        painter.fillRect(row, theme().heat(costly.cost.share_of(whole_, Measure::Time)));
        painter.drawText(row.adjusted(0, 0, -8, 0), Qt::AlignRight | Qt::AlignVCenter, figure_at(line));
    }
}

void ClauseMarks::mousePressEvent(QMouseEvent* event) {
    const auto clicked = std::ranges::find_if(
        lines_, [&](const auto& entry) { return row_of(entry.first).contains(event->pos()); });
    if (clicked != lines_.end()) emit clause_chosen(Clause(clicked->second.costliest));
}

void ClauseMarks::fit() {
    QRect strip = editor_.viewport()->geometry();
    strip.setLeft(strip.right() + 1 - kCostMarginWidth);
    setGeometry(strip);
}

QRect ClauseMarks::row_of(int line) const {
    const auto start = static_cast<std::size_t>(editor_.SendScintilla(SqlEditor::SCI_POSITIONFROMLINE, line));
    return {0, editor_.point_at(start).y(), width(), editor_.textHeight(line)};
}

}  // namespace tideline::widgets
