#pragma once

#include "dialogs/form.h"

namespace tideline::widgets {

/// Two choices of its field `virtual_time`.
inline constexpr const char* kFromTimeColumn = "its time column";
inline constexpr const char* kFromTheStart = "the start, as reference data";
/// The names of the source that its survey makes, and of the column that numbers the records.
inline constexpr const char* kSurveyedSource = "surveyed";
inline constexpr const char* kSurveyedOrder = "tideline_record_number";

/// For every connector but PostgreSQL, which has a dialog of its own.
Form source_form();
/// What to fill in for a file that was dropped on the window.
FormValues source_values_for(const QString& path);

}  // namespace tideline::widgets
