#include "shell/line_editor.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <filesystem>

#include "output/standard_output.h"
#include "output/terminal_text.h"
#include "shell/completion.h"
#include "tideline/tideline.h"

namespace tideline::cli {

namespace {

constexpr int kLongestHistory = 1000;

/// SQL is UTF-8 whatever the user's locale, and in another one the editor would drop letters in silence.
locale_t use_utf8_on_this_thread() {
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    uselocale(utf8);
    return utf8;
}

/// Empty if there is nowhere to keep it.
std::filesystem::path history_path() {
    const char* state = std::getenv("XDG_STATE_HOME");
    const char* home = std::getenv("HOME");
    if (state != nullptr && *state == '/') return std::filesystem::path(state) / "tideline/shell_history";
    return home != nullptr ? std::filesystem::path(home) / ".local/state/tideline/shell_history" : "";
}

bool more_is_typed() {
    pollfd keyboard{STDIN_FILENO, POLLIN, 0};
    return poll(&keyboard, 1, 0) > 0;
}

}  // namespace

LineEditor::LineEditor(Vocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)),
      utf8_(use_utf8_on_this_thread()),
      history_(load_history()),
      editor_(el_init("tideline-cli", stdin, stdout, stderr), el_end) {
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_PROMPT, +[](EditLine* asking) { return owner_of(asking).prompt_.data(); });
    el_set(
        editor, EL_ADDFN, "complete", "Complete a name",
        +[](EditLine* asking, int /*key*/) { return owner_of(asking).complete(); });
    for (const auto& [keys, action] : {std::pair{"^I", "complete"},
                                       {"^R", "em-inc-search-prev"},
                                       {"^W", "ed-delete-prev-word"},
                                       {"\\e[3~", "ed-delete-next-char"},
                                       {"\\e[1~", "ed-move-to-beg"},
                                       {"\\e[4~", "ed-move-to-end"},
                                       {"\\e[1;5C", "em-next-word"},
                                       {"\\e[1;5D", "ed-prev-word"}})
        el_set(editor, EL_BIND, keys, action, nullptr);
    el_source(editor, nullptr);
}

LineEditor::~LineEditor() {
    editor_.reset();
    uselocale(LC_GLOBAL_LOCALE);
    if (utf8_ != nullptr) freelocale(utf8_);
}

LineEditor& LineEditor::owner_of(EditLine* editor) {
    void* owner = nullptr;
    el_get(editor, EL_CLIENTDATA, &owner);
    return *static_cast<LineEditor*>(owner);
}

LineEditor::HistoryPtr LineEditor::load_history() {
    HistoryPtr entries(history_init(), history_end);
    HistEvent ignored{};
    history(entries.get(), &ignored, H_SETSIZE, kLongestHistory);
    history(entries.get(), &ignored, H_SETUNIQUE, 1);
    history(entries.get(), &ignored, H_LOAD, history_path().c_str());
    return entries;
}

std::optional<std::string> LineEditor::read(std::string prompt) {
    prompt_ = std::move(prompt);
    flush_output();
    el_resize(editor_.get());
    int length = 0;
    const char* line = el_gets(editor_.get(), &length);
    return line != nullptr ? std::optional<std::string>(line) : std::nullopt;
}

void LineEditor::remember(const std::string& text) {
    HistEvent ignored{};
    history(history_.get(), &ignored, H_ENTER, text.c_str());
    if (!api::find_secrets(text).empty()) return;
    // The file is read again, since another shell may have added to it. Only its owner can read it.
    const HistoryPtr saved = load_history();
    std::error_code unwritable;
    std::filesystem::create_directories(history_path().parent_path(), unwritable);
    history(saved.get(), &ignored, H_ENTER, text.c_str());
    history(saved.get(), &ignored, H_SAVE, history_path().c_str());
}

unsigned char LineEditor::complete() {
    const LineInfo* line = el_line(editor_.get());
    const std::string word(word_at_end({line->buffer, line->cursor}));
    // A tab that is pasted is text, and may be in a string.
    if (word.empty() || more_is_typed()) {
        el_insertstr(editor_.get(), "\t");
        return CC_REFRESH;
    }
    const Completion completion = complete_word(word, vocabulary_());
    if (!completion.addition.empty()) {
        el_insertstr(editor_.get(), completion.addition.c_str());
        return CC_REFRESH;
    }
    if (completion.choices.size() < 2) return CC_REFRESH_BEEP;
    fmt::print("\n{}\n", printable(fmt::to_string(fmt::join(completion.choices, "  "))));
    return CC_REDISPLAY;
}

}  // namespace tideline::cli
