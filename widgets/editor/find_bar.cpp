#include "editor/find_bar.h"

#include <QDeadlineTimer>
#include <QKeyEvent>
#include <QLineEdit>
#include <QRegularExpression>
#include <QToolButton>

#include "parts/card.h"
#include "parts/controls.h"
#include "parts/labels.h"
#include "theme/wording.h"

namespace tideline::widgets {

FindBar::FindBar()
    : wanted_(make_line_edit(tr("Find"))),
      replacement_(make_line_edit(tr("Replace with"))),
      match_case_(make_chip("Aa")),
      whole_words_(make_chip(tr("Word"))),
      is_pattern_(make_chip(".*")),
      count_(make_label(ui_font(12), Ink::Muted)) {
    const auto chip = [this](const QString& text, const QString& name, auto act) {
        QToolButton* button = make_chip(text);
        button->setAccessibleName(name);
        button->setToolTip(name);
        connect(button, &QToolButton::clicked, this, act);
        return button;
    };
    const auto search_again = [this] {
        if (editor_) select_match(editor_->selected_span().offset, false);
    };
    for (const auto& [option, name] :
         {std::pair(match_case_, tr("Match case")), std::pair(whole_words_, tr("Whole words")),
          std::pair(is_pattern_, tr("Regular expression"))}) {
        option->setCheckable(true);
        option->setAccessibleName(name);
        option->setToolTip(name);
        connect(option, &QToolButton::toggled, this, search_again);
    }
    connect(wanted_, &QLineEdit::textEdited, this, search_again);

    replace_row_ =
        in_a_row({replacement_, chip(tr("Replace"), tr("Replace this match"), &FindBar::replace_one),
                  chip(tr("All"), tr("Replace all"), &FindBar::replace_all)});
    replace_row_->setContentsMargins(0, 4, 0, 0);
    stack_in(this, {in_a_row({wanted_, count_, match_case_, whole_words_, is_pattern_,
                              chip("↑", tr("Previous match"), [this] { find(true); }),
                              chip("↓", tr("Next match"), [this] { find(false); })}),
                    replace_row_});
    setTabOrder(wanted_, replacement_);
    setContentsMargins(10, 4, 10, 6);
    hide();
}

void FindBar::set_editor(SqlEditor* editor) {
    if (editor_) {
        editor_->tint_matches({});
        editor_->disconnect(this);
    }
    editor_ = editor;
    if (editor == nullptr) return hide();
    // Queued, because Scintilla must not be changed from inside its own notification.
    connect(editor, &SqlEditor::textChanged, this, [this] {
        if (isVisible()) QTimer::singleShot(0, this, &FindBar::show_matches);
    });
    if (isVisible()) show_matches();
}

void FindBar::open(bool to_replace) {
    if (!editor_) return;
    if (const QString selected = editor_->selectedText(); !selected.isEmpty() && !selected.contains('\n'))
        wanted_->setText(selected);
    replace_row_->setVisible(to_replace);
    show();
    wanted_->setFocus();
    wanted_->selectAll();
    show_matches();
}

void FindBar::find(bool backwards) {
    if (!editor_) return;
    const api::TextSpan selected = editor_->selected_span();
    select_match(backwards ? selected.offset : selected.offset + selected.length, backwards);
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        editor_->setFocus();
        editor_->tint_matches({});
        hide();
    } else if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
        QWidget::keyPressEvent(event);
    } else if (replacement_->hasFocus()) {
        replace_one();
    } else {
        find(event->modifiers().testFlag(Qt::ShiftModifier));
    }
}

std::vector<FindBar::Match> FindBar::pattern_matches() {
    static const QRegularExpression reference(R"([\\$](\d)|\\(.))");
    const QRegularExpression pattern(
        whole_words_->isChecked() ? "\\b(?:" + wanted_->text() + ")\\b" : wanted_->text(),
        QRegularExpression::MultilineOption | QRegularExpression::UseUnicodePropertiesOption |
            (match_case_->isChecked() ? QRegularExpression::NoPatternOption
                                      : QRegularExpression::CaseInsensitiveOption));
    if (!pattern.isValid()) problem_ = pattern.errorString();
    const auto expand = [this](const QRegularExpressionMatch& match) {
        QString text = replacement_->text();
        qsizetype shift = 0;
        for (const QRegularExpressionMatch& each : reference.globalMatch(replacement_->text())) {
            const QString value = each.hasCaptured(1)
                                      ? match.captured(each.captured(1).toInt())
                                      : each.captured(2).replace('n', '\n').replace('t', '\t');
            text.replace(each.capturedStart() + shift, each.capturedLength(), value);
            shift += value.size() - each.capturedLength();
        }
        return text;
    };

    std::vector<Match> found;
    const QString script = QString::fromUtf8(editor_->bytes());
    const QDeadlineTimer patience(std::chrono::seconds(1));
    std::size_t bytes = 0;
    for (qsizetype counted = 0, from = 0; problem_.isEmpty() && from <= script.size();) {
        const QRegularExpressionMatch match =
            pattern.match(script, from, QRegularExpression::NormalMatch,
                          QRegularExpression::DontCheckSubjectStringMatchOption);
        // Some matches would be worse than none, as the start of a replacement of all.
        if (!match.isValid() || patience.hasExpired()) problem_ = tr("the pattern takes too long");
        if (!match.hasMatch()) break;
        bytes += QStringView(script).sliced(counted, match.capturedStart() - counted).toUtf8().size();
        counted = match.capturedStart();
        found.push_back(
            {{bytes, static_cast<std::size_t>(match.capturedView().toUtf8().size())}, expand(match)});
        from = match.capturedEnd() + int{match.capturedLength() == 0};
        if (from < script.size() && script[from].isLowSurrogate()) ++from;
    }
    return problem_.isEmpty() ? found : std::vector<Match>();
}

std::vector<FindBar::Match> FindBar::matches() {
    problem_.clear();
    std::vector<Match> found;
    const QByteArray wanted = wanted_->text().toUtf8();
    if (!editor_ || wanted.isEmpty()) return found;
    if (is_pattern_->isChecked()) return pattern_matches();
    editor_->SendScintilla(SqlEditor::SCI_SETSEARCHFLAGS,
                           (match_case_->isChecked() ? SqlEditor::SCFIND_MATCHCASE : 0) |
                               (whole_words_->isChecked() ? SqlEditor::SCFIND_WHOLEWORD : 0));
    for (long from = 0;;) {
        editor_->SendScintilla(SqlEditor::SCI_SETTARGETRANGE, from, static_cast<long>(editor_->length()));
        const long start =
            editor_->SendScintilla(SqlEditor::SCI_SEARCHINTARGET, wanted.size(), wanted.constData());
        if (start < 0) return found;
        from = editor_->SendScintilla(SqlEditor::SCI_GETTARGETEND);
        found.push_back({{static_cast<std::size_t>(start), static_cast<std::size_t>(from - start)},
                         replacement_->text()});
    }
}

void FindBar::select_match(std::size_t from, bool backwards) {
    if (const std::vector<Match> all = matches(); !all.empty()) {
        const std::size_t next =
            std::ranges::lower_bound(all, from, {}, &api::TextSpan::offset) - all.begin();
        editor_->select_span(all[(backwards ? next + all.size() - 1 : next) % all.size()]);
    }
    if (isVisible()) show_matches();
}

void FindBar::show_matches() {
    if (!editor_ || isHidden()) return;
    const std::vector<Match> all = matches();
    editor_->tint_matches({all.begin(), all.end()});
    const auto current = std::ranges::find(all, editor_->selected_span().offset, &api::TextSpan::offset);
    const QString total = format_count(std::ssize(all));
    set_ink(*count_, problem_.isEmpty() ? Ink::Muted : Ink::Bad);
    if (!problem_.isEmpty())
        count_->setText(problem_);
    else if (current != all.end())
        count_->setText(tr("%1 of %2").arg(format_count(current - all.begin() + 1), total));
    else
        count_->setText(wanted_->text().isEmpty() ? QString() : tr("%1 found").arg(total));
}

void FindBar::replace_one() {
    const api::TextSpan selected = editor_->selected_span();
    const auto is_selected = [&](api::TextSpan match) {
        return match.offset == selected.offset && match.length == selected.length;
    };
    const std::vector<Match> all = matches();
    const auto match = std::ranges::find_if(all, is_selected);
    if (match == all.end()) return select_match(selected.offset, false);
    editor_->replace_span(selected, match->replacement);
    select_match(selected.offset + match->replacement.toUtf8().size(), false);
}

/// As one edit, which is one step to undo and signals once.
void FindBar::replace_all() {
    const std::vector<Match> all = matches();
    if (all.empty()) return;
    const std::string_view script = editor_->bytes();
    std::string text;
    std::size_t end = all.front().offset;
    for (const Match& match : all) {
        text.append(script.substr(end, match.offset - end)).append(match.replacement.toStdString());
        end = match.offset + match.length;
    }
    editor_->replace_span({all.front().offset, end - all.front().offset}, QString::fromStdString(text));
}

}  // namespace tideline::widgets
