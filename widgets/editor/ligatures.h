#pragma once

class QsciScintilla;

namespace tideline::widgets {

/// Has the editor draw any `<>` or `->>` that it is given as the characters typed, and not as one symbol.
void keep_symbols_apart(QsciScintilla& editor);

}  // namespace tideline::widgets
