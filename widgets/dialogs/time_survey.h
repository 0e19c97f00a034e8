// Which of a file's columns are event times, and how far out of order they are.
#pragma once

#include "bridge/lookup.h"

namespace tideline::widgets {

/// Times and spans are in milliseconds. A row is as far behind as the greatest time before it is later.
struct TimeColumn {
    QString name;
    bool is_integer = false;
    std::int64_t rows = 0;
    std::int64_t without_time = 0;
    std::int64_t out_of_order = 0;
    double least = 0, greatest = 0;
    double most_behind = 0;
    double usually_behind = 0;  ///< No more than one row in a hundred is further behind.
};

/// The names and types of the columns that could be times, and the query that reads them in `order`.
struct SurveyPlan {
    std::vector<std::pair<std::string, std::string>> columns;
    std::string query;
};

SurveyPlan plan_survey(const std::string& relation, const std::string& order,
                       const std::vector<api::ResultColumn>& columns);
/// Measures the answer to that query, and puts the likeliest column first. An integer is left out unless its
/// values look like Unix milliseconds.
std::vector<TimeColumn> survey_times(const SurveyPlan& plan, const Answer& answer);

/// A round length of time that is at least so long, as an interval is written: "15 minutes".
QString round_interval(double milliseconds, bool as_number);

}  // namespace tideline::widgets
