#include "editor/signature_hint.h"

#include <QObject>

#include "editor/script_text.h"

namespace tideline::widgets {

std::optional<OpenCall> open_call(std::string_view before_caret,
                                  const QHash<QString, FunctionHelp>& functions) {
    std::vector<OpenCall> open;
    QString before;
    for (const Word& word : words_of(before_caret)) {
        const char first = before_caret[word.span.offset];
        if (first == '(' || first == '[') open.push_back({first == '(' ? before : QString()});
        if ((first == ')' || first == ']') && !open.empty()) open.pop_back();
        if (first == ',' && !open.empty()) ++open.back().argument;
        before = word.text;
    }
    while (!open.empty() && !functions.contains(open.back().function)) open.pop_back();
    return open.empty() ? std::nullopt : std::optional(open.back());
}

QString describe_call(const FunctionHelp& help, int argument) {
    constexpr qsizetype kMostSignatures = 4;
    QStringList lines;
    for (const QString& signature : help.signatures) {
        const qsizetype start = signature.indexOf('(') + 1;
        const qsizetype end = signature.lastIndexOf(')');
        QStringList arguments = signature.mid(start, end - start).toHtmlEscaped().split(", ");
        if (argument >= arguments.size() && !arguments.back().contains("…")) continue;
        QString& current = arguments[std::min<qsizetype>(argument, arguments.size() - 1)];
        current = "<b>" + current + "</b>";
        lines << signature.left(start).toHtmlEscaped() + arguments.join(", ") +
                     signature.mid(end).toHtmlEscaped();
    }
    if (lines.isEmpty()) return {};
    if (const qsizetype rest = lines.size() - kMostSignatures; rest > 0)
        lines = lines.mid(0, kMostSignatures) << QObject::tr("and %1 more: press F1").arg(rest);
    return lines.join("<br>") + "<br><i>" + help.summary.toHtmlEscaped().remove('`') + "</i>";
}

}  // namespace tideline::widgets
