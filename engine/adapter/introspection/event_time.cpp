// Describes watermarks, windows and replays.

#include "adapter/coordinator/event_tables.h"
#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/introspection/introspection.h"
#include "core/values/text_form.h"

namespace tideline::adapter {
namespace {

api::Id public_id(std::optional<ObjectId> id) {
    return static_cast<api::Id>(id.value_or(ObjectId{}));
}

api::EventTime describe_watermark(const Coordinator& coordinator, const catalog::Object& relation) {
    const catalog::EventTime& terms = relation.event_time;
    const Type& type = terms.time->type;
    connectors::Watermark watermark = watermark_of(coordinator, relation);
    if (const Time upper = coordinator.write_frontier(relation.id);
        terms.is_timeline && upper > 0 && upper < kEndOfTime)
        watermark = {static_cast<Word>(upper) * catalog::ticks_per_ms(type),
                     {},
                     coordinator.source(relation.id)->progress().held_by};
    std::string text =
        watermark.value == kInfiniteFuture ? "infinity" : format_value(type, Datum::of(watermark.value));
    return {relation.columns[terms.column.value()].name,
            terms.watermark_clause,
            watermark.value == kInfinitePast ? "" : std::move(text),
            watermark.value == kInfiniteFuture,
            watermark.held_by,
            terms.late_rows
                ? static_cast<std::uint64_t>(coordinator.collection(*terms.late_rows)->latest_count())
                : 0,
            public_id(terms.late_rows),
            public_id(terms.watermarks),
            terms.is_timeline,
            terms.retention};
}

/// The table or source whose watermark is kept in this relation.
ObjectId watermarked_by(const catalog::Catalog& catalog, ObjectId watermarks) {
    const ObjectId owner = catalog.get(watermarks).owner.value();
    for (const catalog::Object* part : catalog.dependents_of(owner)) {
        if (part->event_time.watermarks == watermarks) return part->id;
    }
    return owner;
}

std::optional<api::Windows> describe_windows(const catalog::Catalog& catalog, const catalog::Object& view) {
    api::Windows windows{.emits_on_close = view.emits_on_close()};
    std::set<ObjectId> watermarks;
    for (const auto& [place, time] : view.time_columns) {
        std::string& name =
            time.role == catalog::TimeColumn::Role::WindowStart ? windows.start_column : windows.end_column;
        if (!time.is_window() || !name.empty()) continue;
        name = view.columns[place].name;
        windows.size = time.window_size / catalog::ticks_per_ms(view.columns[place].type);
        watermarks.insert(time.watermarks.begin(), time.watermarks.end());
    }
    if (!windows.emits_on_close && windows.start_column.empty() && windows.end_column.empty()) return {};
    for (const plan::Node& node :
         windows.emits_on_close ? std::span(view.plan()->nodes) : std::span<const plan::Node>()) {
        for (std::size_t port = 1;
             std::holds_alternative<plan::EmitOnClose>(node.op) && port < node.inputs.size(); ++port)
            watermarks.insert(std::get<plan::Scan>(view.plan()->nodes[node.inputs[port]].op).object);
    }
    for (const ObjectId id : watermarks) windows.inputs.push_back(public_id(watermarked_by(catalog, id)));
    return windows;
}

}  // namespace

void describe_event_time(const Coordinator& coordinator, const catalog::Object& object,
                         api::Object& described) {
    if (object.event_time.column) described.event_time = describe_watermark(coordinator, object);
    if (object.is<catalog::View>()) described.windows = describe_windows(coordinator.catalog(), object);
    const Ingestion* source = coordinator.source(object.id);
    if (source == nullptr || !source->prepared().is_replayable) return;
    const catalog::Pace& pace = object.as<catalog::Source>()->pace;
    described.replay = {pace.speed, pace.rows_per_second,
                        pace.column ? object.columns[*pace.column].name : "", source->progress().percent,
                        source->progress().replayed};
}

}  // namespace tideline::adapter
