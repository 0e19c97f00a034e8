#include "editor/statement_marks.h"

#include <algorithm>

#include "editor/inline_error.h"
#include "editor/script_text.h"
#include "editor/sql_editor.h"
#include "theme/state_look.h"

namespace tideline::widgets {

StatementMarks::StatementMarks(SqlEditor& editor)
    : QObject(&editor), editor_(editor), error_(new InlineError(editor)) {
    define_markers();
    connect(&ThemeWatch::instance(), &ThemeWatch::changed, this, &StatementMarks::define_markers);

    // Deferred, because Scintilla must not be changed from inside its own notification.
    redraw_timer_.setSingleShot(true);
    connect(&redraw_timer_, &QTimer::timeout, this, &StatementMarks::redraw);
    connect(&editor, &SqlEditor::SCN_MODIFIED, this, [this](int offset, int change, const char*, int length) {
        if (change & SqlEditor::SC_MOD_INSERTTEXT) adjust_to_edit(offset, 0, length);
        if (change & SqlEditor::SC_MOD_DELETETEXT) adjust_to_edit(offset, length, 0);
    });
}

void StatementMarks::follow(Statement& statement, api::TextSpan span) {
    const auto first = std::ranges::partition_point(
        marks_, [&](const Mark& mark) { return mark.span.offset + mark.span.length <= span.offset; });
    const auto last = std::ranges::partition_point(
        marks_, [&](const Mark& mark) { return mark.span.offset < span.offset + span.length; });
    const std::uint64_t run = ++runs_;
    marks_.insert(marks_.erase(first, last), {run, span});
    failed_run_ = 0;
    mistake_.reset();
    redraw_timer_.start(0);
    connect(&statement, &Statement::state_changed, this, [this, run, &statement] { update(run, statement); });
}

void StatementMarks::show_mistake(api::TextSpan statement, const api::Failure& failure) {
    mistake_ = {statement, failure};
    redraw();
}

std::optional<Statement::State> StatementMarks::state_at(int line) const {
    for (const auto& [state, marker] : markers_) {
        if (editor_.markersAtLine(line) & (1U << marker)) return state;
    }
    return std::nullopt;
}

void StatementMarks::update(std::uint64_t run, const Statement& statement) {
    using enum Statement::State;
    Mark* mark = find(run);
    const bool never_ran = mark && mark->state == Queued && statement.finished();
    if (!mark || never_ran) return;
    if (statement.state() == Failed) {
        failed_run_ = run;
        failure_ = statement.failure();
        // A subscription can fail much later, when scrolling to it would only interrupt.
        reveal_failure_ = mark->state == Running;
    }
    mark->state = statement.state();
    // A redraw visits every mark, so a long script gets fewer of them.
    if (!redraw_timer_.isActive()) redraw_timer_.start(static_cast<int>(16 + marks_.size() / 20));
}

void StatementMarks::adjust_to_edit(std::size_t offset, std::size_t removed, std::size_t inserted) {
    mistake_.reset();
    std::erase_if(marks_, [&](const Mark& mark) {
        return offset + removed > mark.span.offset && offset <= mark.span.offset + mark.span.length;
    });
    for (Mark& mark : marks_) {
        if (mark.span.offset >= offset) mark.span.offset += inserted - removed;
    }
    redraw_timer_.start(0);
}

StatementMarks::Mark* StatementMarks::find(std::uint64_t run) {
    const auto found = std::ranges::find(marks_, run, &Mark::run);
    return found == marks_.end() ? nullptr : &*found;
}

void StatementMarks::define_markers() {
    using enum Statement::State;
    for (const auto state : {Running, Live, Done, Stopped, Failed, RolledBack}) {
        const StateLook look = state_look(state);
        const QImage glyph =
            glyph_pixmap(look.glyph, theme().tone(look.ink).ink, editor_.devicePixelRatioF()).toImage();
        editor_.SendScintilla(SqlEditor::SCI_RGBAIMAGESETSCALE, qRound(100 * glyph.devicePixelRatio()));
        const int marker = editor_.markerDefine(glyph, markers_.contains(state) ? markers_[state] : -1);
        markers_[state] = marker;
    }
    redraw_timer_.start(0);
}

void StatementMarks::redraw() {
    for (const auto& [state, marker] : markers_) editor_.markerDeleteAll(marker);
    // Of several statements on one line, the last that ran speaks for it.
    std::map<int, int> marker_by_line;
    for (const Mark& mark : marks_) {
        if (markers_.contains(mark.state))
            marker_by_line[editor_.line_at(mark.span.offset)] = markers_[mark.state];
    }
    for (const auto& [line, marker] : marker_by_line) editor_.markerAdd(line, marker);

    const Mark* failed = find(failed_run_);
    if (mistake_) return show_error(mistake_->first, mistake_->second);
    if (failed == nullptr) return error_->clear();
    show_error(failed->span, with_rollback_note(*failed));
    if (std::exchange(reveal_failure_, false)) error_->reveal();
}

/// The definitions of one transaction were started one after another.
api::Failure StatementMarks::with_rollback_note(const Mark& failed) const {
    const auto place = std::ranges::find(marks_, failed.run, &Mark::run);
    std::uint64_t count = 0;
    for (auto mark = std::make_reverse_iterator(place);
         mark != marks_.rend() && mark->state == Statement::State::RolledBack &&
         mark->run + count + 1 == failed.run;
         ++mark)
        ++count;
    api::Failure failure = failure_;
    if (count == 0) return failure;
    const QString note =
        count == 1
            ? tr("The definition above ran in one transaction with it, and was rolled back.")
            : tr("The %1 definitions above ran in one transaction with it, and were rolled back.").arg(count);
    failure.hint += (failure.hint.empty() ? "" : "\n") + note.toStdString();
    return failure;
}

void StatementMarks::show_error(api::TextSpan statement, const api::Failure& failure) {
    const auto [offset, length] = statement;
    if (!failure.position) return error_->show_at({offset + length, 0}, failure);
    const api::TextSpan token = token_at(editor_.bytes().substr(offset, length), *failure.position);
    error_->show_at({offset + token.offset, token.length}, failure);
}

}  // namespace tideline::widgets
