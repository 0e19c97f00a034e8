// A dialog described as data: its fields, the SQL that they give, and what to preview.
#pragma once

#include <QHash>
#include <QStringList>

#include <functional>
#include <optional>

namespace tideline::widgets {

/// By key, for the fields that apply. A flag is "true" or empty.
using FormValues = QHash<QString, QString>;

struct FormField {
    enum class Kind : std::uint8_t { Text, Secret, Choice, OpenChoice, Flag, FileToOpen, FileToSave };

    FormField required() && {
        is_required = true;
        return std::move(*this);
    }
    FormField required_if(std::function<bool(const FormValues&)> test) && {
        is_needed = std::move(test);
        return std::move(*this);
    }
    /// It applies only while an earlier field has one of these values. Fields that never apply together may
    /// share a key.
    FormField when(QString other, QStringList values) && {
        condition = {std::move(other), std::move(values)};
        return std::move(*this);
    }

    QString key;
    QString label;
    Kind kind = Kind::Text;
    QString hint;
    QStringList choices;
    bool is_required = false;
    std::optional<std::pair<QString, QStringList>> condition;
    std::function<bool(const FormValues&)> is_needed;  ///< Makes it required, given the other values.
};

inline FormField text_field(QString key, QString label, QString hint = {},
                            FormField::Kind kind = FormField::Kind::Text) {
    return {std::move(key), std::move(label), kind, std::move(hint)};
}

/// An open choice also takes what is typed.
inline FormField choice_field(QString key, QString label, QStringList choices,
                              FormField::Kind kind = FormField::Kind::Choice) {
    return {std::move(key), std::move(label), kind, {}, std::move(choices)};
}

inline FormField flag_field(QString key, QString label) {
    return {std::move(key), std::move(label), FormField::Kind::Flag};
}

struct PreviewPlan {
    /// A CREATE SOURCE to try in a scratch database; or else empty, and `query` runs in the real one.
    std::string definition;
    std::string query;
    /// False where it would reach another machine, or be costly, and so must be asked for.
    bool is_automatic = true;
    /// A CREATE SOURCE that numbers a file's records, for finding its event times. Empty for anything else.
    std::string survey;
};

struct Form {
    QString title;
    QString introduction;
    std::vector<FormField> fields;
    /// These are called only when every required field has a value.
    std::function<QString(const FormValues&)> script;
    std::function<PreviewPlan(const FormValues&)> preview;
    bool can_run = false;  ///< Whether it has a button that also runs its script.
};

}  // namespace tideline::widgets
