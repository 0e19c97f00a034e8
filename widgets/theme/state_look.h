#pragma once

#include "bridge/statement.h"
#include "theme/glyphs.h"
#include "theme/theme.h"

namespace tideline::widgets {

/// How a statement's state is shown, alike in the margin, the log and the result tabs.
struct StateLook {
    Glyph glyph = Glyph::Dot;
    QString symbol;
    Ink ink = Ink::Text;
};

inline StateLook state_look(Statement::State state) {
    using enum Statement::State;
    switch (state) {
        case Live: return {Glyph::Dot, "●", Ink::Accent};
        case Done: return {Glyph::Dot, "✓", Ink::Good};
        case Stopped: return {Glyph::Stop, "■", Ink::Muted};
        case RolledBack: return {Glyph::Cross, "✗", Ink::Caution};
        case Failed: return {Glyph::Alert, "✗", Ink::Bad};
        default: return {Glyph::Ring, "○", Ink::Accent};
    }
}

}  // namespace tideline::widgets
