#include "catalog/catalog_model.h"

#include <algorithm>

#include "parts/badge.h"
#include "theme/wording.h"

namespace tideline::widgets {

namespace {

CatalogEntry entry_for(const api::Overview& /*overview*/, const api::Timeline& timeline) {
    const QString name = QString::fromStdString(timeline.name);
    QString tooltip = CatalogModel::tr("Its times come with its data.");
    if (timeline.follows_clock) tooltip = CatalogModel::tr("The clock moves it, in Unix milliseconds.");
    if (is_dated(timeline)) tooltip = CatalogModel::tr("Its times are its data's own dates.");
    return {.name = name, .timeline = name, .tooltip = tooltip};
}

CatalogEntry entry_for(const api::Overview& overview, const api::Object& object) {
    QString trouble;
    if (is_behind_clock(overview, object) && !object.is_loading) trouble = CatalogModel::tr("behind");
    if (object.check && object.check->first_failed_at) trouble = "✕ " + format_status(*object.check);
    if (is_halted(object)) trouble = QString::fromStdString(object.status);
    QString note = trouble;
    if (note.isEmpty() && object.is_loading) note = CatalogModel::tr("loading");
    if (note.isEmpty() && object.check) note = format_status(*object.check);
    const QString timeline = QString::fromStdString(object.timeline);
    QStringList lines{display_name(object) + ", " + format_kind(object.kind)};
    if (!timeline.isEmpty()) lines << CatalogModel::tr("timeline: %1").arg(timeline);
    lines << volatility_name(object.volatility) + ": " + QString::fromStdString(object.volatility_reason);
    if (object.comments.contains("")) lines << QString::fromStdString(object.comments.at(""));
    if (!object.error.empty()) lines << QString::fromStdString(object.error);
    return {.name = display_name(object),
            .object = object.id,
            .has_columns = !object.columns.empty(),
            .timeline = timeline,
            .volatility = object.check || object.is_loading ? std::nullopt : std::optional(object.volatility),
            .note = note,
            .troubled = !trouble.isEmpty(),
            .tooltip = lines.join('\n')};
}

CatalogEntry entry_for(const api::Overview& /*overview*/, const api::Declaration& declared) {
    QStringList lines{declared_name(declared) + ", " + QString::fromStdString(declared.kind)};
    if (declared.comments.contains("")) lines << QString::fromStdString(declared.comments.at(""));
    const bool has_failed = !declared.error.empty();
    if (has_failed) lines << QString::fromStdString(declared.error);
    return {.name = declared_name(declared),
            .object = declared.id,
            .note = has_failed ? CatalogModel::tr("failed") : QString(),
            .troubled = has_failed,
            .tooltip = lines.join('\n')};
}

CatalogEntry entry_for(const api::Overview& /*overview*/, const api::Cluster& cluster) {
    QString replicas = CatalogModel::tr("%1 replicas").arg(cluster.replicas.size());
    if (cluster.replicas.empty()) replicas = CatalogModel::tr("no replicas");
    if (cluster.replicas.size() == 1) replicas = CatalogModel::tr("1 replica");
    return {
        .name = QString::fromStdString(cluster.name), .note = replicas, .troubled = cluster.replicas.empty()};
}

}  // namespace

void CatalogModel::set_overview(const OverviewPtr& overview) {
    overview_ = overview;
    refresh();
}

void CatalogModel::set_filter(const QString& text) {
    filter_ = text.trimmed();
    refresh();
}

void CatalogModel::toggle_partitions(api::Id table) {
    if (!open_tables_.insert(table).second) open_tables_.erase(table);
    refresh();
}

void CatalogModel::set_expanded(api::Id object, bool is_expanded) {
    const api::Object* found = find_object(*overview_, object);
    if (found == nullptr) return;
    if (is_expanded)
        expanded_.insert(display_name(*found));
    else
        expanded_.erase(display_name(*found));
    refresh();
}

void CatalogModel::reveal(api::Id object) {
    if (index_of(object).isValid()) return;
    const api::Object* inner = find_object(*overview_, object);
    if (inner != nullptr && inner->kind == api::ObjectKind::Index)
        inner = find_object(*overview_, inner->owner);
    for (; inner != nullptr && inner->partition_of != 0; inner = find_object(*overview_, inner->partition_of))
        open_tables_.insert(inner->partition_of);
    refresh();
}

const api::Object* CatalogModel::object(const QModelIndex& index) const {
    return index.isValid() ? find_object(*overview_, entry(index).object) : nullptr;
}

QModelIndex CatalogModel::index_of(api::Id object) const {
    const auto found = std::ranges::find(entries_, object, &CatalogEntry::object);
    return index(static_cast<int>(found - entries_.begin()));
}

int CatalogModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant CatalogModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    switch (role) {
        case Qt::DisplayRole: return entry(index).name;
        case Qt::ToolTipRole: return plain_tooltip(entry(index).tooltip);
        case Qt::AccessibleDescriptionRole: return entry(index).tooltip;
        default: return {};
    }
}

Qt::ItemFlags CatalogModel::flags(const QModelIndex& index) const {
    return index.isValid() && (entry(index).object || entry(index).partitions_of)
               ? QAbstractListModel::flags(index)
               : Qt::NoItemFlags;
}

void CatalogModel::add_partitions(api::Id table, int depth, std::vector<CatalogEntry>& entries) const {
    const auto count = std::ranges::count(overview_->objects, table, &api::Object::partition_of);
    if (count == 0) return;
    const bool is_open = open_tables_.contains(table);
    entries.push_back({.name = count == 1 ? tr("1 partition") : tr("%1 partitions").arg(format_count(count)),
                       .partitions_of = table,
                       .is_open = is_open,
                       .depth = depth,
                       .tooltip = is_open ? tr("Hide them") : tr("Show them")});
    for (const api::Object& partition : overview_->objects) {
        if (!is_open || partition.partition_of != table) continue;
        entries.emplace_back(entry_for(*overview_, partition)).depth = depth;
        add_partitions(partition.id, depth + 1, entries);
    }
}

/// The object's own entry must be the last.
void CatalogModel::add_details(const api::Object& object, std::vector<CatalogEntry>& entries) const {
    if (object.columns.empty() || !expanded_.contains(entries.back().name)) return;
    entries.back().is_open = true;
    for (const auto& [name, type] : object.columns) {
        const QString column = QString::fromStdString(name);
        QString kind = QString::fromStdString(type);
        QString tooltip = column + ": " + kind;
        if (const auto comment = object.comments.find("column " + name); comment != object.comments.end())
            tooltip += '\n' + QString::fromStdString(comment->second);
        entries.push_back({.name = column,
                           .depth = 1,
                           .note = kind.remove(" without time zone").replace(" with time zone", "tz"),
                           .tooltip = tooltip});
    }
    for (const api::Object& reader : overview_->objects) {
        if (reader.kind != api::ObjectKind::Subscription || reader.dependencies.empty() ||
            reader.dependencies.front() != object.id || is_behind_clock(*overview_, reader))
            continue;
        CatalogEntry& entry = entries.emplace_back(entry_for(*overview_, reader));
        entry.name = tr("subscription");
        entry.depth = 1;
    }
}

std::vector<CatalogEntry> CatalogModel::list_entries() const {
    std::vector<CatalogEntry> entries;
    const bool is_folded =
        filter_.isEmpty() && std::ranges::any_of(overview_->objects, [](const api::Object& object) {
            return object.partition_of != 0;
        });
    std::set<api::Id> subscribed;
    for (const api::Object& object : overview_->objects) {
        if (object.kind == api::ObjectKind::Subscription)
            subscribed.insert(object.dependencies.begin(), object.dependencies.end());
    }
    const auto add_group = [&](const QString& heading, const auto& items, auto belongs) {
        const std::size_t start = entries.size();
        for (const auto& item : items) {
            if (!belongs(item)) continue;
            CatalogEntry entry = entry_for(*overview_, item);
            if (!entry.name.contains(filter_, Qt::CaseInsensitive)) continue;
            if (entries.size() == start) entries.push_back({.name = heading, .heading = true});
            entries.push_back(std::move(entry));
            const auto id = entries.back().object;
            if constexpr (std::is_same_v<decltype(item), const api::Object&>) {
                entries.back().is_subscribed = subscribed.contains(item.id);
                add_details(item, entries);
            }
            if (id && is_folded) add_partitions(*id, 1, entries);
        }
    };
    const auto all = [](const auto&) { return true; };
    // A filter finds even the hidden parts.
    const std::set<api::Id> hidden = filter_.isEmpty() ? hidden_parts(*overview_) : std::set<api::Id>();
    const auto add_objects = [&](const QString& heading, api::ObjectKind kind) {
        add_group(heading, overview_->objects, [&](const api::Object& object) {
            if (object.kind != kind || hidden.contains(object.id)) return false;
            if (!is_folded) return true;
            if (kind != api::ObjectKind::Index) return object.partition_of == 0;
            const api::Object* indexed = find_object(*overview_, object.owner);
            return indexed == nullptr || indexed->partition_of == 0 ||
                   open_tables_.contains(indexed->partition_of);
        });
    };
    const auto add_declarations = [&](const QString& heading, std::string_view kind) {
        add_group(heading, overview_->declarations,
                  [&](const api::Declaration& declared) { return declared.kind == kind; });
    };

    using enum api::ObjectKind;
    add_group(tr("Timelines"), overview_->timelines, all);
    add_objects(tr("Sources"), Source);
    add_objects(tr("Tables"), Table);
    add_objects(tr("Views"), View);
    add_objects(tr("Materialized views"), MaterializedView);
    add_objects(tr("Indexes"), Index);
    add_objects(tr("Checks"), Check);
    add_objects(tr("Sinks"), Sink);
    add_objects(filter_.isEmpty() ? tr("Subscriptions behind") : tr("Subscriptions"), Subscription);
    add_declarations(tr("Sequences"), "sequence");
    add_declarations(tr("Types"), "type");
    add_declarations(tr("Domains"), "domain");
    add_declarations(tr("Functions"), "function");
    add_declarations(tr("Aggregates"), "aggregate");
    add_declarations(tr("Connections"), "connection");
    add_declarations(tr("Secrets"), "secret");
    add_group(tr("Clusters"), overview_->clusters, all);
    return entries;
}

void CatalogModel::refresh() {
    std::vector<CatalogEntry> entries = list_entries();
    if (entries == entries_) return;

    emit layoutAboutToBeChanged();
    entries_.swap(entries);
    for (const QModelIndex& index : persistentIndexList()) {
        const CatalogEntry& old = entries.at(index.row());
        const auto now = std::ranges::find_if(entries_, [&](const CatalogEntry& entry) {
            return (old.object || old.partitions_of) && entry.object == old.object &&
                   entry.partitions_of == old.partitions_of;
        });
        changePersistentIndex(index, this->index(static_cast<int>(now - entries_.begin())));
    }
    emit layoutChanged();
}

}  // namespace tideline::widgets
