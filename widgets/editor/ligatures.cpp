// Scintilla has no switch for ligatures. But it draws apart each run of an indicator that may colour text,
// so every second symbol gets one that shows only under the pointer, and there in the usual colour.
#include "editor/ligatures.h"

#include <Qsci/qsciscintilla.h>

#include "theme/theme.h"

namespace tideline::widgets {

namespace {

bool is_operator_symbol(const QsciScintilla& editor, long offset) {
    const long byte = editor.SendScintilla(QsciScintilla::SCI_GETCHARAT, offset);
    return std::string_view("<>=!-|&~#:").find(static_cast<char>(byte)) != std::string_view::npos;
}

void divide_symbols(const QsciScintilla& editor, int divider, long start, long end) {
    while (is_operator_symbol(editor, start - 1)) --start;
    while (is_operator_symbol(editor, end)) ++end;
    editor.SendScintilla(QsciScintilla::SCI_SETINDICATORCURRENT, divider);
    editor.SendScintilla(QsciScintilla::SCI_INDICATORCLEARRANGE, start, end - start);
    int run = 0;
    for (long offset = start; offset < end; ++offset) {
        run = is_operator_symbol(editor, offset) ? run + 1 : 0;
        if (run > 0 && run % 2 == 0) editor.SendScintilla(QsciScintilla::SCI_INDICATORFILLRANGE, offset, 1L);
    }
}

}  // namespace

void keep_symbols_apart(QsciScintilla& editor) {
    const int divider = editor.indicatorDefine(QsciScintilla::HiddenIndicator);
    editor.setIndicatorHoverStyle(QsciScintilla::TextColorIndicator, divider);
    const auto recolor = [&editor, divider] {
        editor.setIndicatorHoverForegroundColor(theme().text, divider);
    };
    recolor();
    QObject::connect(&ThemeWatch::instance(), &ThemeWatch::changed, &editor, recolor);
    QObject::connect(&editor, &QsciScintilla::SCN_MODIFIED, &editor,
                     [&editor, divider](int offset, int change, const char* /*text*/, int length) {
                         if (change & QsciScintilla::SC_MOD_INSERTTEXT)
                             divide_symbols(editor, divider, offset, offset + length);
                         if (change & QsciScintilla::SC_MOD_DELETETEXT)
                             divide_symbols(editor, divider, offset, offset);
                     });
}

}  // namespace tideline::widgets
