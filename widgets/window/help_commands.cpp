#include "window/help_commands.h"

#include "editor/editor_tabs.h"

namespace tideline::widgets {

HelpCommands::HelpCommands(MainWindow& window) : window_(window) {
    const auto show_page = [this](const QString& name) {
        open().search({});
        help_->show_page(name);
    };
    window.action_list().on(ActionId::Manual, this, [this, show_page] {
        const QString word = word_at_caret();
        if (!open().search(word)) show_page(help_->page().isEmpty() ? "window.md" : help_->page());
    });
    window.action_list().on(ActionId::FunctionReference, this,
                            [show_page] { show_page(Manual::kFunctions); });
    window.action_list().on(ActionId::Keys, this, [show_page] { show_page(Manual::kKeys); });
}

HelpWindow& HelpCommands::open() {
    if (help_ == nullptr) help_ = new HelpWindow(Manual(window_.action_list().describe_keys()), &window_);
    help_->show();
    help_->raise();
    help_->activateWindow();
    return *help_;
}

/// Just after a call's opening parenthesis, that is the function.
QString HelpCommands::word_at_caret() const {
    const SqlEditor* editor = window_.panels().editors->current();
    if (editor == nullptr || window_.focusWidget() != editor) return {};
    if (editor->hasSelectedText()) return editor->selectedText().left(80);
    int line = 0;
    int index = 0;
    editor->getCursorPosition(&line, &index);
    return editor->wordAtLineIndex(line, index - int{editor->text(line).left(index).endsWith('(')});
}

}  // namespace tideline::widgets
