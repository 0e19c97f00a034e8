#pragma once

#include "parts/callout.h"
#include "tideline/tideline.h"

namespace tideline::widgets {

class SqlEditor;

/// A squiggle under the text at fault, and a box that explains it under that line. Scintilla's own
/// annotations cannot wrap, so a blank one makes the room and this widget floats over it.
class InlineError : public Callout {
    Q_OBJECT

public:
    explicit InlineError(SqlEditor& editor);

    void show_at(api::TextSpan span, const api::Failure& failure);
    void clear();
    /// Scrolls the editor to the box.
    void reveal();
    /// The text that has the squiggle.
    QString underlined_text() const;

private:
    void erase_from_editor();
    void keep_in_place();
    int line_height() const;

    SqlEditor& editor_;
    int squiggle_;
    std::optional<std::size_t> offset_;
    int reserved_lines_ = 0;
};

}  // namespace tideline::widgets
