// What the clauses of CREATE SOURCE and CREATE SINK have in common.
#pragma once

#include <fmt/ranges.h>

#include "core/values/ascii.h"
#include "sql/parser/cursor.h"

namespace tideline::sql::parser {

inline std::string string_after(Cursor& in, std::string_view phrase) {
    in.expect(phrase);
    return in.string();
}

ast::Name parse_connection_name(Cursor& in);

/// What a topic's parentheses say of how it is read is added to `options`.
ast::KafkaConnector parse_kafka_topic(Cursor& in, ast::Options& options);

/// `CONNECTION 'conninfo'` or `CONNECTION name`
template <class Postgres>
Postgres parse_postgres_connection(Cursor& in) {
    in.expect("connection");
    return in.at_identifier() ? Postgres{.connection = parse_connection_name(in)} : Postgres{in.string()};
}

/// Adds those of a `WITH (…)` that comes next.
inline void add_with_options(Cursor& in, ast::Options& options) {
    for (ast::Option& option : in.with_options()) add_option(options, std::move(option));
}

/// The kind whose phrase comes next.
template <class Clause>
Clause::Kind parse_clause_kind(Cursor& in) {
    for (std::size_t i = 0; i < Clause::kPhrases.size(); ++i) {
        if (in.accept(Clause::kPhrases.at(i))) return static_cast<Clause::Kind>(i);
    }
    throw in.syntax_error("one of " + ascii::uppered(fmt::to_string(fmt::join(Clause::kPhrases, ", "))));
}

}  // namespace tideline::sql::parser
