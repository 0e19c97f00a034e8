#include "dialogs/clauses.h"

#include <QRegularExpression>

#include "bridge/sql_text.h"

namespace tideline::widgets {

QString name_list(const QString& typed) {
    QStringList names;
    for (const QString& name : typed.split(',')) {
        if (!name.trimmed().isEmpty()) names << as_identifier(name.trimmed());
    }
    return names.join(", ");
}

QString column_list(const QString& typed) {
    static const QRegularExpression separator(R"(,(?![\d\s]*\)))");
    static const QRegularExpression type(R"(^[A-Za-z][\w ]*(\(\d+(, ?\d+)?\))?(\[\])?$)");
    QStringList columns;
    for (const QString& part : typed.split(separator)) {
        const QString column = part.simplified();
        if (column.isEmpty()) continue;
        const QString rest = column.section(' ', 1);
        columns << (rest.contains(type) ? as_identifier(column.section(' ', 0, 0)) + ' ' + rest
                                        : as_identifier(column));
    }
    return columns.join(", ");
}

QString number_or_literal(const QString& typed) {
    static const QRegularExpression number(R"(^[0-9]+(\.[0-9]+)?\z)");
    return typed.contains(number) ? typed : as_literal(typed);
}

QString length_of_time(const QString& typed) {
    const QString value = number_or_literal(typed);
    return value == typed ? typed : "INTERVAL " + value;
}

QString with_options(const FormValues& values, const QStringList& keys) {
    static const QStringList unquoted{"tail", "exactly_once", "epoch_ms_timeline"};
    static const QStringList numbers{"rows_per_second", "replay_speed"};
    QStringList options;
    for (const QString& key : keys) {
        if (values[key].isEmpty()) continue;
        const QString value =
            numbers.contains(key) ? number_or_literal(values[key]) : as_literal(values[key]);
        options << (key == "retention" ? "RETAIN ROWS FOR " : key + " = ") +
                       (unquoted.contains(key) ? "true" : value);
    }
    return options.isEmpty() ? QString()
                             : "\nWITH (" + options.join(options.size() > 2 ? ",\n  " : ", ") + ')';
}

}  // namespace tideline::widgets
