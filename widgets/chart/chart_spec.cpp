#include "chart/chart_spec.h"

#include <QJsonArray>
#include <QSet>

#include "bridge/event_times.h"

namespace tideline::widgets {
namespace {

QStringList chart_kind_names() {
    return {"line", "area", "bar", "scatter"};
}

bool is_number_column(const api::ResultColumn& column) {
    return column.category == api::ResultColumn::Category::Number;
}

bool has_repeats(const Lines& rows, std::size_t column) {
    QSet<QByteArray> seen;
    for (std::size_t i = 0; i < std::min<std::size_t>(rows.size(), 2000); ++i) {
        if (rows[i].copies == 0) continue;
        const QByteArray text = QByteArray::fromStdString(rows[i].row.text(column).value_or(""));
        if (seen.contains(text)) return true;
        seen << text;
    }
    return false;
}

/// Summing what is already an average or an extreme would mean nothing.
ChartSpec::Aggregate aggregate_for(const QString& name) {
    using enum ChartSpec::Aggregate;
    const QStringList words = name.toLower().split('_');
    if (words.contains("avg") || words.contains("average") || words.contains("mean")) return Avg;
    if (words.contains("min")) return Min;
    return words.contains("max") ? Max : Sum;
}

}  // namespace

ChartSpec ChartSpec::from_json(const QJsonObject& json) {
    const auto place = [&](const QStringList& names, const char* key) {
        return std::max<qsizetype>(names.indexOf(json[key].toString()), 0);
    };
    return {static_cast<Kind>(place(chart_kind_names(), "kind")),
            json["x"].toString(),
            json["values"].toVariant().toStringList(),
            static_cast<Aggregate>(place(aggregate_names(), "aggregate")),
            json["split"].toString(),
            json["columns"].toVariant().toStringList()};
}

QJsonObject ChartSpec::to_json() const {
    return {{"kind", chart_kind_names()[static_cast<int>(kind)]},
            {"x", x},
            {"values", QJsonArray::fromStringList(values)},
            {"aggregate", aggregate_names()[static_cast<int>(aggregate)]},
            {"split", split},
            {"columns", QJsonArray::fromStringList(columns)}};
}

QStringList aggregate_names() {
    return {"sum", "avg", "min", "max"};
}

QStringList column_names(const std::vector<api::ResultColumn>& columns) {
    QStringList names;
    for (const api::ResultColumn& column : columns) {
        const QString own = QString::fromStdString(column.name);
        QString name = own;
        for (int repeat = 2; names.contains(name); ++repeat)
            name = QString("%1 (%2)").arg(own, QString::number(repeat));
        names << name;
    }
    return names;
}

QString follow_column(const QString& name, const QStringList& before, const QStringList& after) {
    if (after.contains(name)) return name;
    const QString successor = after.value(before.indexOf(name));
    return before.contains(successor) ? QString() : successor;
}

/// The number that it is ranked by, or else the last: over time if there is one row, and otherwise by a date,
/// or text, or the first column.
ChartSpec suggest_chart(const Sheet& sheet, const api::Started& result) {
    const std::vector<api::ResultColumn>& columns = row_columns(result);
    const Lines& rows = sheet.unfiltered(SheetPart::Rows);
    ChartSpec spec{.columns = column_names(columns)};
    const auto name_of = [&](auto column) { return spec.columns.value(column - columns.begin()); };
    for (auto column = columns.begin(); column != columns.end(); ++column) {
        if (is_number_column(*column)) spec.values = QStringList{name_of(column)};
    }
    // A sort key that is not shown is numbered after the columns.
    if (const auto key = result.order.begin(); key != result.order.end() && key->descending &&
                                               key->column < columns.size() &&
                                               is_number_column(columns[key->column]))
        spec.values = QStringList{spec.columns[static_cast<qsizetype>(key->column)]};
    spec.aggregate = aggregate_for(spec.values.value(0));

    const auto date = std::ranges::find_if(columns, is_dated_type, &api::ResultColumn::type);
    const auto text = std::ranges::find_if(columns, [](const api::ResultColumn& column) {
        return column.category == api::ResultColumn::Category::Text && !is_dated_type(column.type);
    });
    const bool has_label = date != columns.end() || text != columns.end();
    const bool is_total = columns.size() <= 1 || (rows.size() <= 1 && !has_label);
    if (columns.empty() || (is_total && result.subscription && !result.enveloped)) return spec;

    if (date == columns.end()) {
        spec.kind = ChartSpec::Kind::Bar;
        spec.x = name_of(text != columns.end() ? text : columns.begin());
    } else {
        spec.x = name_of(date);
        if (has_repeats(rows, date - columns.begin())) spec.split = name_of(text);
    }
    return spec;
}

ChartSpec fit_chart(const ChartSpec& spec, const Sheet& sheet, const api::Started& result) {
    const std::vector<api::ResultColumn>& columns = row_columns(result);
    ChartSpec suggested = suggest_chart(sheet, result);
    if (!spec.is_chosen()) return suggested;
    const auto follow = [&](const QString& name) {
        return follow_column(name, spec.columns, suggested.columns);
    };

    ChartSpec fitted{spec.kind, follow(spec.x), {}, spec.aggregate, follow(spec.split), suggested.columns};
    const bool has_history = result.subscription && !result.enveloped;
    if (fitted.x.isEmpty() && (!spec.x.isEmpty() || !has_history)) fitted.x = suggested.x;
    for (const QString& value : spec.values) {
        const qsizetype place = fitted.columns.indexOf(follow(value));
        if (place >= 0 && is_number_column(columns[place])) fitted.values << fitted.columns[place];
    }
    if (fitted.values.isEmpty() && !spec.values.isEmpty()) fitted.values = suggested.values;
    return fitted;
}

}  // namespace tideline::widgets
