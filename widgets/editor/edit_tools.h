// Edits that Scintilla does not have of its own.
#pragma once

namespace tideline::widgets {

class SqlEditor;

/// Comments out the selected lines, or if all are comments already, brings them back.
void toggle_comment(SqlEditor& editor);
/// Selects the word at the caret, and then adds a cursor at its next occurrence each time.
void select_next_occurrence(SqlEditor& editor);
/// On the line above (−1) or below (1).
void add_cursor(SqlEditor& editor, int lines);

/// Formats the statements that the selection touches, or else all of them, as one step to undo.
void format_sql(SqlEditor& editor);

}  // namespace tideline::widgets
