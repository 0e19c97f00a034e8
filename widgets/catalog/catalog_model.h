#pragma once

#include <QAbstractListModel>

#include <set>

#include "bridge/overview_feed.h"

namespace tideline::widgets {

struct CatalogEntry {
    QString name;
    bool heading = false;
    std::optional<api::Id> object;         ///< Or a declaration.
    std::optional<api::Id> partitions_of;  ///< For the line that shows and hides a table's partitions.
    bool is_open = false;                  ///< Whether that line is showing them, or an object its columns.
    bool has_columns = false;
    bool is_subscribed = false;
    int depth = 0;
    std::optional<QString> timeline;  ///< For its dot. Empty for a view with no inputs.
    std::optional<api::Volatility> volatility;
    QString note;  ///< At the right, if there is no badge or there is trouble.
    bool troubled = false;
    QString tooltip;

    bool operator==(const CatalogEntry&) const = default;
};

/// Timelines, objects, declarations and clusters under headings, as one list. Overviews come ten times a
/// second, and it signals only when what it shows has changed.
class CatalogModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    void set_overview(const OverviewPtr& overview);
    void set_filter(const QString& text);
    /// Partitions and their indexes are hidden at first, since a table may have hundreds.
    void toggle_partitions(api::Id table);
    /// Shows or hides its columns, and its subscriptions.
    void set_expanded(api::Id object, bool is_expanded);
    /// Shows the partitions that the object is among.
    void reveal(api::Id object);

    const api::Overview& overview() const { return *overview_; }
    const CatalogEntry& entry(const QModelIndex& index) const { return entries_.at(index.row()); }
    /// Until the next overview. Null if the entry is not an object.
    const api::Object* object(const QModelIndex& index) const;
    QModelIndex index_of(api::Id object) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    std::vector<CatalogEntry> list_entries() const;
    void add_partitions(api::Id table, int depth, std::vector<CatalogEntry>& entries) const;
    void add_details(const api::Object& object, std::vector<CatalogEntry>& entries) const;
    void refresh();

    OverviewPtr overview_ = std::make_shared<api::Overview>();
    QString filter_;
    std::set<api::Id> open_tables_;
    std::set<QString> expanded_;  ///< By name, which outlasts a replacement.
    std::vector<CatalogEntry> entries_;
};

}  // namespace tideline::widgets
