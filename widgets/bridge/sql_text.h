// Users' text and names, written so that SQL reads them as just that.
#pragma once

#include <QString>

#include "tideline/tideline.h"

namespace tideline::widgets {

inline QString as_literal(const QString& text) {
    return QString::fromStdString(api::quote_literal(text.toStdString()));
}

inline QString as_identifier(const QString& text) {
    return QString::fromStdString(api::quote_identifier(text.toStdString()));
}

inline std::string set_statement(const QString& setting, const QString& value) {
    // SET would take a list in quotes for one schema's name.
    if (setting == "search_path")
        return ("SELECT set_config('search_path', " + as_literal(value) + ", false)").toStdString();
    return ("SET " + setting + " = " + as_literal(value)).toStdString();
}

/// With its schema, unless that is the default one.
template <class Named>
std::string sql_name(const Named& object) {
    const std::string name = api::quote_identifier(object.name);
    return object.schema == "public" ? name : api::quote_identifier(object.schema) + '.' + name;
}

/// An object's definition, as a statement that can be run while the object exists.
inline std::string as_replacement(std::string definition) {
    constexpr std::string_view kCreate = "CREATE ";
    const bool needs_words = definition.starts_with(kCreate) && !definition.starts_with("CREATE OR REPLACE ");
    return needs_words ? definition.insert(kCreate.size(), "OR REPLACE ") : definition;
}

inline std::string all_rows_of(const api::Object& relation) {
    return "SELECT * FROM " + sql_name(relation);
}

/// With a source's name, the first line of a script that runs in that source's database.
inline constexpr std::string_view kUpstreamLine = "-- Runs in PostgreSQL, through ";

inline std::optional<std::string_view> upstream_named_in(std::string_view script) {
    if (!script.starts_with(kUpstreamLine)) return {};
    script.remove_prefix(kUpstreamLine.size());
    return script.substr(0, script.find_first_of("\r\n"));
}

inline std::string subscribe_to(const std::string& query) {
    return "SUBSCRIBE (" + query + ')';
}

/// A query's contents at `from`, if wanted, and its changes after that through `to`.
inline std::string subscribe_between(const std::string& query, api::Time from, api::Time to, bool snapshot) {
    return "SUBSCRIBE (" + query + (snapshot ? ")" : ") WITH (SNAPSHOT = false)") + " AS OF " +
           std::to_string(from) + " UP TO " + std::to_string(to + 1);
}

}  // namespace tideline::widgets
