#pragma once

#include <QJsonObject>
#include <QStringList>

#include "sheets/sheet.h"

namespace tideline::widgets {

/// What a chart plots. It goes by the columns' names, so that it outlasts changes to its query.
struct ChartSpec {
    enum class Kind : std::uint8_t { Line, Area, Bar, Scatter };
    /// How the rows that share a mark are combined. A scatter chart has a mark for each row.
    enum class Aggregate : std::uint8_t { Sum, Avg, Min, Max };

    static ChartSpec from_json(const QJsonObject& json);
    QJsonObject to_json() const;
    /// Whether it has been made for a result, by the user or by `suggest_chart`.
    bool is_chosen() const { return !columns.isEmpty(); }
    bool operator==(const ChartSpec&) const = default;

    Kind kind = Kind::Line;
    QString x;           ///< Empty for virtual time.
    QStringList values;  ///< A series for each. With none, rows are counted.
    Aggregate aggregate = Aggregate::Sum;
    QString split;        ///< A column that gives a series for each of its values.
    QStringList columns;  ///< All those of the result that it was made for.
};

/// As SQL spells them, in the order of `Aggregate`.
QStringList aggregate_names();

/// With a number after each repeated name, so that each is unique.
QStringList column_names(const std::vector<api::ResultColumn>& columns);
/// What a column is called after its query has changed: the same, or the new name in its place. Empty if it
/// has gone.
QString follow_column(const QString& name, const QStringList& before, const QStringList& after);

/// The chart that suits these rows.
ChartSpec suggest_chart(const Sheet& sheet, const api::Started& result);
/// The same chart for a result whose columns may have changed. One that has gone gives way to the
/// suggestion's.
ChartSpec fit_chart(const ChartSpec& spec, const Sheet& sheet, const api::Started& result);

}  // namespace tideline::widgets
