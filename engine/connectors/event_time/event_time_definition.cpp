// The clauses of CREATE SOURCE on event time.

#include "connectors/connectors.h"
#include "connectors/definition.h"
#include "connectors/event_time/event_source.h"
#include "sql/ddl/event_time.h"

namespace tideline::connectors {
namespace {

Error invalid_clause(std::string_view message) {
    return Error(sqlstate::kInvalidParameterValue, "{}", message);
}

/// Of several, it is the one that has the column.
SourceRelation& timed_relation(const sql::ast::CreateSource& statement, PreparedSource& prepared) {
    const std::string column = event_time_column(statement);
    for (SourceRelation& relation : prepared.relations) {
        if (relation.is_stream && (prepared.relations.size() == 1 ||
                                   std::ranges::count(relation.columns, column, &Field::name) > 0))
            return relation;
    }
    throw Error(sqlstate::kUndefinedColumn,
                "no relation of the source that only gains rows has a column \"{}\"", column);
}

void check_timeline(const sql::ast::CreateSource& statement, const PreparedSource& prepared,
                    const catalog::EventTime& terms) {
    const sql::ast::Position position = statement.timestamp_by->position;
    if (std::holds_alternative<sql::ast::GeneratorConnector>(statement.connector))
        throw unsupported("TIMESTAMP BY for a load generator")
            .with_hint("Its rows already come at their own times.")
            .at(position);
    if (!terms.watermark && (!prepared.is_finite || prepared.pace.is_set())) {
        throw invalid_clause("TIMESTAMP BY needs a watermark, unless the source is read to its end at once")
            .with_detail("Until then, no time would be complete.")
            .with_hint("After the source's name, write (WATERMARK FOR at AS at - INTERVAL '5 seconds').")
            .at(position);
    }
    if (!terms.column && terms.forgets())
        throw invalid_clause("RETAIN ROWS needs TIMESTAMP BY a column, and not a constant").at(position);
}

}  // namespace

void add_event_time(const sql::ast::CreateSource& statement, PreparedSource& prepared) {
    const Time retention = duration_option(statement.options, "retain rows");
    const Time idle_timeout = duration_option(statement.options, "idle_timeout");
    if (idle_timeout > 0 && !statement.watermark)
        throw invalid_clause("idle_timeout applies only to a source with a watermark");
    if (!has_event_time(statement)) return;
    if (std::ranges::none_of(prepared.relations, &SourceRelation::is_stream)) {
        throw unsupported("WATERMARK, RETAIN ROWS or TIMESTAMP BY for a source whose rows can change")
            .with_detail(
                "They are for files and streams of events with no ENVELOPE, and the generators of those.")
            .with_hint(
                "TUMBLE, HOP and SESSION need no watermark, and a filter on mz_now() keeps a view's rows "
                "recent.");
    }

    for (SourceRelation& relation : prepared.relations)
        relation.event_time.retention = relation.is_stream ? retention : 0;
    std::vector<SourceRelation> companions;
    if (statement.watermark || statement.timestamp_by) {
        SourceRelation& relation = timed_relation(statement, prepared);
        const catalog::Catalog none;
        catalog::EventTime& terms = relation.event_time = sql::define_event_time(
            relation.name, relation.columns, statement.watermark, statement.timestamp_by, {none});
        terms.retention = retention;
        terms.idle_timeout = idle_timeout;
        if (terms.is_timeline) check_timeline(statement, prepared, terms);
        if (terms.watermark)
            companions.push_back(
                {catalog::companion_name(relation.name, catalog::kLateSuffix), relation.columns});
        if (terms.column) {
            companions.push_back({catalog::companion_name(relation.name, catalog::kWatermarkSuffix),
                                  catalog::watermark_columns(terms.time->type)});
        }
    }
    for (SourceRelation& companion : companions)
        prepared.relations.emplace_back(std::move(companion)).is_companion = true;

    prepared.carries_times = statement.timestamp_by != nullptr;
    if (prepared.carries_times) prepared.definition += " TIMESTAMP BY " + statement.timestamp_by_text;
    prepared.source = (prepared.carries_times ? make_timeline_source : make_stamped_source)(
        std::move(prepared.source), prepared.relations);
}

}  // namespace tideline::connectors
