// Finds the keys and types of a JSON file's objects.
#include "connectors/debezium/connect_schema.h"
#include "connectors/debezium/placeholder.h"
#include "connectors/formats/document_decoder.h"
#include "connectors/survey/column_survey.h"

namespace tideline::connectors {

namespace {

/// The objects in a record that become rows.
std::vector<Json> rows_in(Json document, sql::ast::EnvelopeClause::Kind envelope) {
    std::vector<Json> rows;
    const auto add_member = [&](Json object, std::string_view name) {
        if (const auto row = present_member(object, name)) rows.push_back(*row);
    };
    if (envelope == sql::ast::EnvelopeClause::Kind::Debezium) {
        add_member(connect_payload(document), "after");
    } else if (envelope != sql::ast::EnvelopeClause::Kind::Materialize) {
        rows.push_back(document);
    } else if (const auto updates = document.find("updates")) {
        for (std::size_t i = 0; i < updates->size(); ++i) add_member((*updates)[i], "data");
    }
    return rows;
}

struct KeySurvey {
    void observe(Json value, std::size_t line) {
        if (value.is(Json::Kind::Null)) return;
        is_mixed |= kind != Json::Kind::Null && kind != value.kind();
        kind = value.kind();
        if (kind == Json::Kind::String) strings.observe(value.string(), line);
        if (kind == Json::Kind::Number && !has_fraction) {
            const Numeric number = value.number();
            has_fraction = number.scale() > 0 || !number.coefficient().is_small() ||
                           !fits_word(number.coefficient().small());
        }
    }

    /// A column that changes its type upstream gets one that holds both.
    void state(const Type& type) {
        const bool are_numbers = stated && stated->is_number() && type.is_number();
        stated = !stated || stated == type ? type : Type(are_numbers ? TypeId::Numeric : TypeId::Text);
    }

    /// Unknown for strings, which may be dates.
    Type type() const {
        if (stated) return *stated;
        if (is_mixed) return TypeId::Jsonb;
        switch (kind) {
            case Json::Kind::Null: return TypeId::Text;
            case Json::Kind::String: return TypeId::Unknown;
            case Json::Kind::Boolean: return TypeId::Boolean;
            case Json::Kind::Number: return has_fraction ? TypeId::Numeric : TypeId::BigInt;
            default: return TypeId::Jsonb;
        }
    }

    ColumnSurvey strings{{}, true};
    std::optional<Type> stated;                      ///< By a schema in the messages.
    std::pair<std::size_t, std::size_t> first_seen;  ///< A record, and a place in it.
    Json::Kind kind = Json::Kind::Null;
    bool is_mixed = false;
    bool has_fraction = false;  ///< Or is otherwise no bigint.
};

using KeySurveys = std::map<std::string, KeySurvey, std::less<>>;

/// Takes the keys of a Debezium message's rows, and their types, from its schema. False if it has none.
bool survey_schema(Json message, std::size_t count, ConnectSchemaCache& schemas, KeySurveys& keys) {
    const ConnectSchema* row = nullptr;
    try {
        const ConnectSchema* schema = schemas.schema_of(message);
        row = schema == nullptr ? nullptr : schema->field("after");
    } catch (const Error&) {
        // It is a bad record, which says nothing about the others.
        return true;
    }
    if (row == nullptr) return false;
    for (std::size_t i = 0; i < row->parts.size(); ++i) {
        const auto [key, is_new] = keys.try_emplace(row->parts[i].name);
        if (is_new) key->second.first_seen = {count, i};
        key->second.state(row->parts[i].sql_type());
        check_column_count(keys.size(), 0);
    }
    return true;
}

/// Nothing if no record is an object, though there are records.
std::optional<KeySurveys> survey_keys(Survey& survey) {
    const auto bytes = survey.open();
    RecordStream records(*bytes, survey.framing, survey.may_grow, survey.stop);
    KeySurveys keys;
    ConnectSchemaCache schemas;
    const bool is_debezium = survey.envelope == sql::ast::EnvelopeClause::Kind::Debezium;
    bool has_other_values = false;
    bool lacks_schemas = false;
    std::string invalid_start;
    for (std::size_t count = 0; const Record* record = records.next(); ++count) {
        const std::optional<std::string> document = try_json(*record->value);
        if (!document) {
            survey.check_encoding(*record);
            if (count == 0) invalid_start = record->place();
            continue;
        }
        if (is_debezium && survey_schema(Json(*document), count, schemas, keys)) continue;
        lacks_schemas |= is_debezium && Json(*document).find("source");
        for (const Json row : rows_in(Json(*document), survey.envelope)) {
            has_other_values |= !row.is(Json::Kind::Object);
            for (std::size_t i = 0; row.is(Json::Kind::Object) && i < row.size(); ++i) {
                auto key = keys.find(row.key(i));
                if (key == keys.end()) {
                    key = keys.try_emplace(std::string(row.key(i))).first;
                    // jsonb sorts an object's keys, and columns should come in the order written.
                    key->second.first_seen = {count, record->value->find(fmt::format("\"{}\"", key->first))};
                    check_column_count(keys.size(), 0);
                }
                if (!is_debezium || !is_unavailable(row[i])) key->second.observe(row[i], record->line);
            }
        }
    }
    if (keys.empty() && survey.columns.empty() && !invalid_start.empty()) {
        throw Error(sqlstate::kInvalidTextRepresentation,
                    "the columns cannot be inferred, because {} is not JSON", invalid_start)
            .with_hint("The option skip_lines passes over lines above the data.");
    }
    note_unfinished_record(survey, records);
    if (lacks_schemas && survey.columns.empty()) {
        survey.notices.emplace_back(
            "the messages have no schema, so times stay numbers, and decimals and bytes stay base64, unless "
            "their columns are declared");
    }
    return keys.empty() && has_other_values ? std::nullopt : std::optional(std::move(keys));
}

void name_columns_after_keys(Survey& survey, const KeySurveys& keys) {
    if (keys.empty() || keys.contains("")) {
        throw Error(sqlstate::kInvalidTableDefinition, "the columns cannot be inferred, because {}",
                    keys.empty() ? "no record is a JSON object with keys" : "a key is empty")
            .with_hint(
                "Declare them after the source's name, or read each record whole WITH (unpack = false).");
    }
    std::vector<std::string> names;
    for (const auto& [key, seen] : keys) names.push_back(key);
    std::ranges::sort(names, {},
                      [&](const std::string& key) { return std::pair(keys.at(key).first_seen, key); });
    for (std::string& name : fold_distinct_names(names)) survey.columns.push_back({std::move(name)});
}

const KeySurvey* key_for(const KeySurveys& keys, const std::string& column) {
    auto found = keys.find(column);
    if (found == keys.end())
        found = std::ranges::find(keys, column, [](const auto& key) { return fold_name(key.first); });
    return found == keys.end() ? nullptr : &found->second;
}

}  // namespace

void survey_json(Survey& survey) {
    const std::optional<KeySurveys> keys = survey_keys(survey);
    if (!keys && survey.columns.empty()) {
        survey.options.settle("unpack", "false");
        survey.notices.emplace_back(
            "the records are not objects, so each is read whole, as the column \"data\"");
    }
    if (!keys) return;
    if (survey.columns.empty()) name_columns_after_keys(survey, *keys);

    std::vector<ColumnSurvey> strings;
    for (SourceColumn& column : survey.columns) {
        const KeySurvey* key = key_for(*keys, column.name);
        if (key == nullptr && !keys->empty())
            survey.notices.push_back(fmt::format("no record so far has the key \"{}\"", column.name));
        if (key != nullptr && column.type.is(TypeId::Unknown)) column.type = key->type();
        strings.push_back(key != nullptr && !column.type.is_string() ? key->strings : ColumnSurvey(column));
    }
    ColumnSurvey::conclude(strings, survey);
}

}  // namespace tideline::connectors
