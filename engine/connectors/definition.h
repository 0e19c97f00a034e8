// Reads a source's clauses, and writes its definition back with nothing left to infer.
#pragma once

#include "connectors/options.h"
#include "connectors/source_column.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

/// Applies the option `volatility`. `thing` is "file" or "topic", and `risk` what can happen to one.
void judge_volatility(const ConnectorOptions& options, std::string_view thing, std::string_view risk,
                      PreparedSource& prepared);

/// Whether it has a WATERMARK, RETAIN ROWS or TIMESTAMP BY.
bool has_event_time(const sql::ast::CreateSource& statement);
/// The column that its WATERMARK or TIMESTAMP BY names. Empty if there is none.
std::string event_time_column(const sql::ast::CreateSource& statement);

SourceColumns declared_columns(const std::vector<sql::ast::ColumnDefinition>& definitions);
/// Throws for a column that has none, where there is no data to infer it from.
void require_types(const SourceColumns& columns);
/// For a source that decodes nothing: throws if the statement says how to.
void refuse_decoding_clauses(const sql::ast::CreateSource& statement, std::string_view source,
                             bool takes_columns = false);

/// The keywords of an envelope, an inclusion or a sink's format.
template <class Clause>
std::string phrase_of(const Clause& clause) {
    return ascii::uppered(Clause::kPhrases.at(static_cast<std::size_t>(clause.kind)));
}
/// ` (name type, …)`, or nothing.
std::string column_list(const SourceColumns& columns,
                        const std::optional<sql::ast::Watermark>& watermark = {});
/// `CREATE SOURCE name (columns)`
std::string definition_head(const sql::ast::CreateSource& statement, const SourceColumns& columns = {});

}  // namespace tideline::connectors
