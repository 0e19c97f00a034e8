// Finds how a JSON file is laid out, and the keys and types of its objects.
#include "connectors/formats/document_decoder.h"
#include "connectors/survey/column_survey.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

std::optional<std::string> try_json(std::string_view text) {
    try {
        return read_json(text);
    } catch (const Error&) {
        return std::nullopt;
    }
}

Layout detect_json_layout(std::string_view text, std::size_t skip_lines) {
    const auto take_line = [&] {
        const std::string_view line = ascii::take_while(text, [](char c) { return c != '\n' && c != '\r'; });
        ascii::take(text, '\r');
        ascii::take(text, '\n');
        return ascii::trimmed(line);
    };
    for (; skip_lines > 0 && !text.empty(); --skip_lines) take_line();
    text = ascii::trimmed(text);
    const std::string_view first = take_line();
    if (first.starts_with('['))
        return !text.empty() && try_json(first) ? Layout::JsonLines : Layout::JsonArray;
    const bool goes_on = first.ends_with('{') || first.ends_with('[') || first.ends_with(',');
    return first.starts_with('{') && goes_on && !first.ends_with("},") ? Layout::JsonValues
                                                                       : Layout::JsonLines;
}

/// The objects in a record that become rows.
std::vector<Json> rows_in(Json document, sql::ast::EnvelopeClause::Kind envelope) {
    std::vector<Json> rows;
    const auto add_member = [&](Json object, std::string_view name) {
        if (const auto row = present_member(object, name)) rows.push_back(*row);
    };
    if (envelope == sql::ast::EnvelopeClause::Kind::Debezium) {
        add_member(document.find("payload").value_or(document), "after");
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

    /// Unknown for strings, which may be dates.
    TypeId type() const {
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
    std::pair<std::size_t, std::size_t> first_seen;  ///< A record, and a place in it.
    Json::Kind kind = Json::Kind::Null;
    bool is_mixed = false;
    bool has_fraction = false;  ///< Or is otherwise no bigint.
};

using KeySurveys = std::map<std::string, KeySurvey, std::less<>>;

/// Nothing if no record is an object, though there are records.
std::optional<KeySurveys> survey_keys(Survey& survey) {
    const auto bytes = survey.open();
    RecordStream records(*bytes, survey.framing, survey.may_grow, survey.stop);
    KeySurveys keys;
    bool has_other_values = false;
    for (std::size_t count = 0; const Record* record = records.next(); ++count) {
        const std::optional<std::string> document = try_json(*record->value);
        if (!document) continue;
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
                key->second.observe(row[i], record->line);
            }
        }
    }
    note_unfinished_record(survey, records);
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

void survey_json(Survey& survey, const TextSample& sample) {
    if (survey.options.find("json_layout") == nullptr) {
        survey.framing.layout = detect_json_layout(sample.text, survey.framing.skip_lines);
        if (survey.framing.layout != Layout::JsonLines)
            survey.options.settle(
                "json_layout",
                std::string(kJsonLayoutNames.at(static_cast<std::size_t>(survey.framing.layout))));
    }
    if (survey.options.flag("unpack") == false) return;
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
