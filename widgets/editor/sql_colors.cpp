#include "editor/sql_colors.h"

#include <QRegularExpression>
#include <QSyntaxHighlighter>

#include "editor/sql_lexer.h"
#include "theme/theme.h"

namespace tideline::widgets {
namespace {

class SqlHighlighter final : public QSyntaxHighlighter {
public:
    explicit SqlHighlighter(QTextDocument& document) : QSyntaxHighlighter(&document) {
        connect(&ThemeWatch::instance(), &ThemeWatch::changed, this, &QSyntaxHighlighter::rehighlight);
    }

protected:
    void highlightBlock(const QString& line) override {
        static const QRegularExpression token(R"((--.*)|('[^']*'?)|"[^"]*"?|`[^`]*`?|(\d[\d.]*)|(\w+))",
                                              QRegularExpression::UseUnicodePropertiesOption);
        static const QSet<QString> keywords(sql_keywords().begin(), sql_keywords().end());
        for (const QRegularExpressionMatch& match : token.globalMatch(line)) {
            const std::array inks{Ink::Text, Ink::Muted, Ink::Good, Ink::Caution,
                                  keywords.contains(match.captured().toLower()) ? Ink::Accent : Ink::Text};
            setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                      theme().tone(inks.at(match.lastCapturedIndex())).ink);
        }
    }
};

}  // namespace

void color_sql(QTextDocument& document) {
    new SqlHighlighter(document);
}

}  // namespace tideline::widgets
