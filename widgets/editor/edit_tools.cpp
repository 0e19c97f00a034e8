#include "editor/edit_tools.h"

#include <ranges>
#include <set>

#include "editor/sql_editor.h"
#include "editor/sql_format.h"

namespace tideline::widgets {
namespace {

/// Those of every cursor, but for blank ones. A selection that ends at a line's start leaves that line out.
std::set<int> selected_lines(const SqlEditor& editor) {
    std::set<int> lines;
    for (long selection = 0; selection < editor.SendScintilla(SqlEditor::SCI_GETSELECTIONS); ++selection) {
        const long start = editor.SendScintilla(SqlEditor::SCI_GETSELECTIONNSTART, selection);
        const long end = editor.SendScintilla(SqlEditor::SCI_GETSELECTIONNEND, selection);
        for (int line = editor.line_at(start); line <= editor.line_at(std::max(start, end - 1)); ++line) {
            if (!editor.text(line).trimmed().isEmpty()) lines.insert(line);
        }
    }
    return lines;
}

}  // namespace

void toggle_comment(SqlEditor& editor) {
    const std::set<int> lines = selected_lines(editor);
    const auto first_mark = [&](int line) {
        return static_cast<std::size_t>(editor.SendScintilla(SqlEditor::SCI_GETLINEINDENTPOSITION, line));
    };
    const auto starts_with = [&](int line, std::string_view text) {
        return editor.bytes().substr(first_mark(line)).starts_with(text);
    };
    const bool restores = std::ranges::all_of(lines, [&](int line) { return starts_with(line, "--"); });
    editor.beginUndoAction();
    for (const int line : lines) {
        if (restores)
            editor.replace_span({first_mark(line), starts_with(line, "-- ") ? 3U : 2U}, {});
        else
            editor.replace_span({first_mark(line), 0}, "-- ");
    }
    editor.endUndoAction();
}

void select_next_occurrence(SqlEditor& editor) {
    editor.SendScintilla(SqlEditor::SCI_TARGETWHOLEDOCUMENT);
    editor.SendScintilla(SqlEditor::SCI_SETSEARCHFLAGS, SqlEditor::SCFIND_MATCHCASE);
    editor.SendScintilla(SqlEditor::SCI_MULTIPLESELECTADDNEXT);
}

void add_cursor(SqlEditor& editor, int lines) {
    const int line = editor.line_at(editor.caret()) + lines;
    if (line < 0 || line >= editor.lines()) return;
    const long column = editor.SendScintilla(SqlEditor::SCI_GETCOLUMN, editor.caret());
    const long place = editor.SendScintilla(SqlEditor::SCI_FINDCOLUMN, line, column);
    editor.SendScintilla(SqlEditor::SCI_ADDSELECTION, place, place);
}

void format_sql(SqlEditor& editor) {
    const auto [start, length] = editor.selected_span();
    const std::vector<api::TextSpan> statements = editor.statements();
    editor.beginUndoAction();
    // From the last, so that the places of the others hold.
    for (const api::TextSpan span : std::views::reverse(statements)) {
        if (length > 0 && (span.offset >= start + length || span.offset + span.length <= start)) continue;
        const std::string_view written = editor.bytes().substr(span.offset, span.length);
        const std::string line_end = editor.eolMode() == SqlEditor::EolWindows ? "\r\n" : "\n";
        const std::string formatted = format_statement(written, line_end);
        if (formatted != written) editor.replace_span(span, QString::fromStdString(formatted));
        // One that follows another on its line gets a line of its own.
        const std::size_t before = editor.bytes().substr(0, span.offset).find_last_not_of(" \t");
        if (before != std::string_view::npos && editor.bytes()[before] == ';')
            editor.replace_span({before + 1, span.offset - before - 1},
                                QString::fromStdString(line_end + line_end));
    }
    editor.endUndoAction();
}

}  // namespace tideline::widgets
