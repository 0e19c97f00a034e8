#include "catalog/object_statements.h"

#include <QString>

#include "bridge/event_times.h"
#include "bridge/sql_text.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

std::string kind_and_name(const api::Object& object) {
    return format_kind(object.kind).toUpper().toStdString() + ' ' + sql_name(object);
}

std::string profile_of_column(const api::Object& object, std::size_t place) {
    const auto& [name, type] = object.columns[place];
    const bool is_number = is_integer_type(type) || type == "real" || type == "double precision" ||
                           (type.starts_with("numeric") && !type.ends_with("[]"));
    // Any other type is ordered by its text, since not all have an order of their own.
    const bool has_order = is_number || is_dated_type(type) || type == "interval";
    const QString column = as_identifier(QString::fromStdString(name));
    return QString(
               "SELECT %1 AS place, %2 AS column_name, %3 AS type, count(%4) AS filled, count(*) - count(%4) "
               "AS nulls, "
               "count(DISTINCT %5) AS different, min(%5)::text AS least_value, max(%5)::text AS "
               "greatest_value, %6 AS mean FROM %7")
        .arg(QString::number(place + 1), as_literal(QString::fromStdString(name)),
             as_literal(QString::fromStdString(type)), column, has_order ? column : column + "::text",
             is_number ? "avg(" + column + ")::float8" : "NULL::float8",
             QString::fromStdString(sql_name(object)))
        .toStdString();
}

}  // namespace

std::string explain_statement(const api::Object& object) {
    using enum api::ObjectKind;
    const bool has_plan = object.kind == View || object.kind == MaterializedView || object.kind == Index ||
                          object.kind == Check;
    return has_plan ? "EXPLAIN " + kind_and_name(object) : "";
}

std::string rename_statement(const api::Object& object, const QString& name) {
    return "ALTER " + kind_and_name(object) + " RENAME TO " + api::quote_identifier(name.toStdString());
}

/// CASCADE is said only if the user has been shown what it takes.
std::string drop_statement(const api::Overview& overview, const api::Object& object) {
    return "DROP " + kind_and_name(object) + (dependents_of(overview, object).empty() ? "" : " CASCADE");
}

std::vector<const api::Object*> dependents_of(const api::Overview& overview, const api::Object& object) {
    std::set<api::Id> going{object.id};
    std::vector<const api::Object*> dependents;
    const std::set<api::Id> hidden = hidden_parts(overview);
    for (const api::Object& other : overview.objects) {
        const auto goes = [&](api::Id input) { return going.contains(input); };
        if (!goes(other.owner) && !goes(other.partition_of) && std::ranges::none_of(other.dependencies, goes))
            continue;
        if (going.insert(other.id).second && !hidden.contains(other.id) &&
            other.kind != api::ObjectKind::Subscription)
            dependents.push_back(&other);
    }
    return dependents;
}

std::string profile_statement(const api::Object& object) {
    std::string query;
    for (std::size_t place = 0; place < object.columns.size(); ++place)
        query += (place == 0 ? "" : "\nUNION ALL ") + profile_of_column(object, place);
    return subscribe_to(query);
}

}  // namespace tideline::widgets
