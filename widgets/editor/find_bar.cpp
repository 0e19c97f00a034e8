#include "editor/find_bar.h"

#include <QKeyEvent>
#include <QLineEdit>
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
         {std::pair(match_case_, tr("Match case")), std::pair(whole_words_, tr("Whole words"))}) {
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
    stack_in(this, {in_a_row({wanted_, count_, match_case_, whole_words_,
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

std::vector<api::TextSpan> FindBar::matches() const {
    std::vector<api::TextSpan> found;
    const QByteArray wanted = wanted_->text().toUtf8();
    if (!editor_ || wanted.isEmpty()) return found;
    editor_->SendScintilla(SqlEditor::SCI_SETSEARCHFLAGS,
                           (match_case_->isChecked() ? SqlEditor::SCFIND_MATCHCASE : 0) |
                               (whole_words_->isChecked() ? SqlEditor::SCFIND_WHOLEWORD : 0));
    for (long from = 0;;) {
        editor_->SendScintilla(SqlEditor::SCI_SETTARGETRANGE, from, static_cast<long>(editor_->length()));
        const long start =
            editor_->SendScintilla(SqlEditor::SCI_SEARCHINTARGET, wanted.size(), wanted.constData());
        if (start < 0) return found;
        from = editor_->SendScintilla(SqlEditor::SCI_GETTARGETEND);
        found.push_back({static_cast<std::size_t>(start), static_cast<std::size_t>(from - start)});
    }
}

void FindBar::select_match(std::size_t from, bool backwards) {
    if (const std::vector<api::TextSpan> all = matches(); !all.empty()) {
        const std::size_t next =
            std::ranges::lower_bound(all, from, {}, &api::TextSpan::offset) - all.begin();
        editor_->select_span(all[(backwards ? next + all.size() - 1 : next) % all.size()]);
    }
    if (isVisible()) show_matches();
}

void FindBar::show_matches() {
    if (!editor_ || isHidden()) return;
    const std::vector<api::TextSpan> all = matches();
    editor_->tint_matches(all);
    const auto current = std::ranges::find(all, editor_->selected_span().offset, &api::TextSpan::offset);
    const QString total = format_count(std::ssize(all));
    if (current != all.end())
        count_->setText(tr("%1 of %2").arg(format_count(current - all.begin() + 1), total));
    else
        count_->setText(wanted_->text().isEmpty() ? QString() : tr("%1 found").arg(total));
}

void FindBar::replace_one() {
    const api::TextSpan selected = editor_->selected_span();
    const auto is_selected = [&](api::TextSpan match) {
        return match.offset == selected.offset && match.length == selected.length;
    };
    if (std::ranges::none_of(matches(), is_selected)) return select_match(selected.offset, false);
    editor_->replace_span(selected, replacement_->text());
    select_match(selected.offset + replacement_->text().toUtf8().size(), false);
}

/// As one edit, which is one step to undo and signals once.
void FindBar::replace_all() {
    const std::vector<api::TextSpan> all = matches();
    if (all.empty()) return;
    const std::string_view script = editor_->bytes();
    const std::string replacement = replacement_->text().toStdString();
    std::string text;
    std::size_t end = all.front().offset;
    for (const api::TextSpan match : all) {
        text.append(script.substr(end, match.offset - end)).append(replacement);
        end = match.offset + match.length;
    }
    editor_->replace_span({all.front().offset, end - all.front().offset}, QString::fromStdString(text));
}

}  // namespace tideline::widgets
