#include "dialogs/time_survey.h"

#include <algorithm>
#include <cmath>

#include "bridge/event_times.h"
#include "frontiers/time_scale.h"

namespace tideline::widgets {
namespace {

TimeColumn measure_column(const Answer& answer, std::size_t place) {
    TimeColumn column{.least = HUGE_VAL, .greatest = -HUGE_VAL};
    std::vector<double> behind;
    for (const api::RowsPtr& batch : answer.rows) {
        for (std::size_t row = 0; row < batch->size(); ++row) {
            const std::int64_t copies = batch->diff(row);
            const double time = parse_milliseconds(batch->text(row, place));
            column.rows += copies;
            if (std::isnan(time)) column.without_time += copies;
            if (!std::isfinite(time)) continue;
            if (time < column.greatest) behind.insert(behind.end(), copies, column.greatest - time);
            column.least = std::min(column.least, time);
            column.greatest = std::max(column.greatest, time);
        }
    }
    std::ranges::sort(behind, std::greater());
    column.out_of_order = std::ssize(behind);
    if (!behind.empty()) column.most_behind = behind.front();
    if (column.out_of_order > column.rows / 100) column.usually_behind = behind[column.rows / 100];
    return column;
}

}  // namespace

SurveyPlan plan_survey(const std::string& relation, const std::string& order,
                       const std::vector<api::ResultColumn>& columns) {
    SurveyPlan plan;
    std::string list;
    for (const api::ResultColumn& column : columns) {
        if (column.name == order || (!is_dated_type(column.type) && column.type != "bigint")) continue;
        plan.columns.emplace_back(column.name, column.type);
        list += (list.empty() ? "" : ", ") + milliseconds_sql(column.name, column.type);
    }
    if (!list.empty())
        plan.query = "SELECT " + list + " FROM " + api::quote_identifier(relation) + " ORDER BY " +
                     api::quote_identifier(order);
    return plan;
}

std::vector<TimeColumn> survey_times(const SurveyPlan& plan, const Answer& answer) {
    std::vector<TimeColumn> columns;
    for (std::size_t place = 0; place < plan.columns.size(); ++place) {
        TimeColumn column = measure_column(answer, place);
        column.name = QString::fromStdString(plan.columns[place].first);
        column.is_integer = is_integer_type(plan.columns[place].second);
        if (column.least <= column.greatest &&
            (!column.is_integer || (is_plausible_date(column.least) && is_plausible_date(column.greatest))))
            columns.push_back(std::move(column));
    }
    // The time of a log is in every row, changes, and is nearly in order.
    std::ranges::stable_sort(columns, {}, [](const TimeColumn& column) {
        return std::tuple(column.without_time > 0, column.least == column.greatest,
                          column.most_behind * 2 > column.greatest - column.least, column.is_integer);
    });
    return columns;
}

QString round_interval(double milliseconds, bool as_number) {
    const api::Time length = milliseconds > 0 ? round_up(milliseconds, true) : 0;
    if (as_number) return QString::number(length);
    if (length == 0) return "0 seconds";
    for (const auto& [unit, name] : {std::pair(86'400'000U, "day"), std::pair(3'600'000U, "hour"),
                                     std::pair(60'000U, "minute"), std::pair(1000U, "second")}) {
        if (length % unit == 0)
            return QString("%1 %2%3").arg(length / unit).arg(name, length == unit ? "" : "s");
    }
    return QString("%1 ms").arg(length);
}

}  // namespace tideline::widgets
