// What to say about the function that is being called at the caret.
#pragma once

#include <QHash>
#include <QStringList>
#include <optional>
#include <string_view>

namespace tideline::widgets {

/// A call whose parentheses the caret is in.
struct OpenCall {
    QString function;
    int argument = 0;  ///< Counting from zero.
};

struct FunctionHelp {
    QStringList signatures;  ///< Such as "round(numeric, integer) → numeric".
    QString summary;
};

/// The innermost call to one of `functions` that the text leaves open.
std::optional<OpenCall> open_call(std::string_view before_caret,
                                  const QHash<QString, FunctionHelp>& functions);

/// The signatures that have room for that argument, with it in bold, and then the summary. As HTML.
QString describe_call(const FunctionHelp& help, int argument);

}  // namespace tideline::widgets
