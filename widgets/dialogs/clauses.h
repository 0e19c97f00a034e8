// Pieces of SQL from what was typed into a form, which can never become more than what it is meant to be.
#pragma once

#include "dialogs/form.h"

namespace tideline::widgets {

/// `a, B c` gives `a, "B c"`.
QString name_list(const QString& typed);
/// `id int, name` as a column list. A type is kept only if it is written as types are.
QString column_list(const QString& typed);
/// Bare if it is a number, and otherwise a string, for the engine to refuse by name.
QString number_or_literal(const QString& typed);
/// Milliseconds if it is a number, and otherwise an interval.
QString length_of_time(const QString& typed);
/// ` WITH (key = value, …)` on a line of its own, for those of the keys that have values.
QString with_options(const FormValues& values, const QStringList& keys);

}  // namespace tideline::widgets
