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
    if (is_behind_clock(overview, object)) trouble = CatalogModel::tr("behind");
    if (is_halted(object)) trouble = QString::fromStdString(object.status);
    const QString timeline = QString::fromStdString(object.timeline);
    QStringList lines{display_name(object) + ", " + format_kind(object.kind)};
    if (!timeline.isEmpty()) lines << CatalogModel::tr("timeline: %1").arg(timeline);
    lines << volatility_name(object.volatility) + ": " + QString::fromStdString(object.volatility_reason);
    if (!object.error.empty()) lines << QString::fromStdString(object.error);
    return {.name = display_name(object),
            .object = object.id,
            .timeline = timeline,
            .volatility = object.volatility,
            .note = trouble,
            .troubled = !trouble.isEmpty(),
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
    return index.isValid() && entry(index).object ? QAbstractListModel::flags(index) : Qt::NoItemFlags;
}

std::vector<CatalogEntry> CatalogModel::list_entries() const {
    std::vector<CatalogEntry> entries;
    const auto add_group = [&](const QString& heading, const auto& items, auto belongs) {
        const std::size_t start = entries.size();
        for (const auto& item : items) {
            if (!belongs(item)) continue;
            CatalogEntry entry = entry_for(*overview_, item);
            if (!entry.name.contains(filter_, Qt::CaseInsensitive)) continue;
            if (entries.size() == start) entries.push_back({.name = heading, .heading = true});
            entries.push_back(std::move(entry));
        }
    };
    const auto all = [](const auto&) { return true; };
    // A filter finds even the hidden parts.
    const std::set<api::Id> hidden = filter_.isEmpty() ? hidden_parts(*overview_) : std::set<api::Id>();
    const auto add_objects = [&](const QString& heading, api::ObjectKind kind) {
        add_group(heading, overview_->objects, [&](const api::Object& object) {
            return object.kind == kind && !hidden.contains(object.id);
        });
    };

    using enum api::ObjectKind;
    add_group(tr("Timelines"), overview_->timelines, all);
    add_objects(tr("Sources"), Source);
    add_objects(tr("Tables"), Table);
    add_objects(tr("Views"), View);
    add_objects(tr("Materialized views"), MaterializedView);
    add_objects(tr("Indexes"), Index);
    add_objects(tr("Sinks"), Sink);
    add_objects(tr("Subscriptions"), Subscription);
    add_group(tr("Clusters"), overview_->clusters, all);
    return entries;
}

void CatalogModel::refresh() {
    std::vector<CatalogEntry> entries = list_entries();
    if (entries == entries_) return;

    emit layoutAboutToBeChanged();
    entries_.swap(entries);
    for (const QModelIndex& index : persistentIndexList()) {
        const auto object = entries.at(index.row()).object;
        changePersistentIndex(index, object ? index_of(*object) : QModelIndex());
    }
    emit layoutChanged();
}

}  // namespace tideline::widgets
