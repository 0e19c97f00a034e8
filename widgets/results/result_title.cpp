#include "results/result_title.h"

#include "editor/script_text.h"
#include "sheets/sheet.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

struct QueryOutline {
    QString relation;  ///< The first of the outermost that it reads by name.
    bool groups = false;
};

QueryOutline outline_of(const std::vector<Word>& words) {
    QueryOutline outline;
    // A FROM belongs to a query only at the depth of its SELECT, and not as in extract(hour FROM t).
    std::vector<bool> is_query{false};
    std::size_t depth = words.size();
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
        const Word& word = words[at];
        if (word.text == "(") is_query.push_back(false);
        if (word.text == ")" && is_query.size() > 1) is_query.pop_back();
        if (!word.is_bare_name) continue;
        if (word.text == "select") is_query.back() = true;
        outline.groups |= word.text == "group" && words[at + 1].text == "by";
        const bool names_relation = word.text == "table" || (word.text == "from" && is_query.back());
        if (!names_relation || is_query.size() >= depth) continue;
        std::size_t name = at + 1;
        if (QStringList{"tumble", "hop", "session"}.contains(words[name].text) && name + 2 < words.size() &&
            words[name + 1].text == "(")
            name += 2;
        if (words[name].text == "(") continue;
        depth = is_query.size();
        outline.relation = words[name].text;
        if (name + 2 < words.size() && words[name + 1].text == ".")
            outline.relation =
                (outline.relation == "public" ? "" : outline.relation + '.') + words[name + 2].text;
    }
    return outline;
}

QString query_title(const Statement& statement, const std::string& query, const api::Started& result) {
    QStringList columns;
    for (const api::ResultColumn& column : row_columns(result))
        columns << QString::fromStdString(column.name);
    columns.removeAll("?column?");
    const auto [relation, groups] = outline_of(words_of(std::string_view(query).substr(0, 4000)));
    if (groups && columns.size() > 1) return QObject::tr("%1 by %2").arg(columns.back(), columns.front());
    if (relation.isEmpty()) return columns.isEmpty() ? statement.summary() : columns.mid(0, 3).join(", ");
    const bool is_total =
        columns.size() == 1 && QStringList{"count", "sum", "avg", "min", "max"}.contains(columns.front());
    return is_total ? QObject::tr("%1 of %2").arg(columns.front(), relation) : relation;
}

}  // namespace

QString result_title(const Statement& statement, const api::Started& result) {
    if (statement.is_upstream())
        return QObject::tr("PostgreSQL: %1").arg(result_title(Statement(statement.sql()), result));
    const std::string query = api::query_of(statement.sql());
    if (statement.keyword() == "EXPLAIN")
        return statement.summary().contains("EXPLAIN TIMESTAMP", Qt::CaseInsensitive)
                   ? QObject::tr("timestamp")
                   : QObject::tr("plan");
    if (query.empty()) return statement.summary().section(' ', 0, 2);
    // What follows a SELECT's query is its AS OF.
    const bool names_time = !result.subscription && result.as_of && query.size() < statement.sql().size();
    const QString title = query_title(statement, query, result);
    return names_time
               ? QObject::tr("%1 at %2").arg(title, format_time(*result.as_of, result.unix_milliseconds))
               : title;
}

}  // namespace tideline::widgets
