// Reading lines from the terminal, with editing, completion and a history that outlives the program.
#pragma once

#include <histedit.h>

#include <clocale>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tideline::cli {

class LineEditor {
public:
    /// All the words that Tab may choose among.
    using Vocabulary = std::function<std::vector<std::string>()>;

    explicit LineEditor(Vocabulary vocabulary);
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;
    ~LineEditor();

    /// With its line end. Nothing at the end of the input, or after Ctrl-C.
    std::optional<std::string> read(std::string prompt);
    /// Adds to the history, and to its file unless the text holds a secret.
    void remember(const std::string& text);

private:
    using HistoryPtr = std::unique_ptr<History, void (*)(History*)>;

    static LineEditor& owner_of(EditLine* editor);
    static HistoryPtr load_history();
    unsigned char complete();

    Vocabulary vocabulary_;
    std::string prompt_;
    locale_t utf8_;
    HistoryPtr history_;
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
};

}  // namespace tideline::cli
