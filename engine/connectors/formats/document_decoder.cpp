#include "connectors/formats/document_decoder.h"

#include "core/values/utf8.h"

namespace tideline::connectors {

constexpr std::size_t kLongestJsonComplaint = 120;

std::string DocumentDecoder::parse(std::string_view bytes) {
    return read_json(bytes);
}

void DocumentDecoder::fill(Json document, std::span<Column> out) const {
    if (unpacks_ && !document.is(Json::Kind::Object))
        throw Error(sqlstate::kDatatypeMismatch, "expected an object, but found a JSON {}",
                    Json::name_of(document.kind()));
    for_each_column([&](std::size_t i) {
        const std::optional<Json> value = unpacks_ ? member_for(document, columns()[i].name) : document;
        if (!value || value->is(Json::Kind::Null)) {
            push_null(i, out[i]);
        } else {
            push(columns()[i].type, *value, out[i]);
        }
    });
}

std::optional<Json> DocumentDecoder::member_for(Json object, const std::string& column) const {
    if (const auto exact = object.find(column)) return exact;
    for (std::size_t i = 0; i < object.size(); ++i) {
        const std::string_view key = object.key(i);
        if (key.size() < column.size() || fold_name(key) != column) continue;
        if (std::ranges::count(columns(), key, &SourceColumn::name) == 0) return object[i];
    }
    return std::nullopt;
}

void DocumentDecoder::push(const Type& type, Json value, Column& out) const {
    if (value.is(Json::Kind::Null)) {
        out.push_null();
    } else if (type.is(TypeId::Jsonb)) {
        out.push_bytes(value.bytes());
    } else if (type.is(TypeId::Json)) {
        out.push_bytes(value.to_string());
    } else if (value.is(Json::Kind::String)) {
        spelling_.push(type, value.string(), out);
    } else if (type.array && value.is(Json::Kind::Array)) {
        const Type element = type.element();
        Column elements(element.physical());
        ListBuilder list;
        for (std::size_t i = 0; i < value.size(); ++i) {
            push(element, value[i], elements);
            list.push(elements.datum(i), element.physical());
        }
        out.push_bytes(list.finish());
    } else if (type.is_integer() && value.is(Json::Kind::Number) && value.number().is_whole()) {
        out.push_word(value.number().to_integer(type.id));
    } else if (type.is_string() || type.is_number() || type.is(TypeId::Boolean)) {
        LocalSpelling{'.'}.push(type, value.to_string(), out);
    } else {
        throw Error(sqlstate::kDatatypeMismatch, "a JSON {} cannot be read as {}",
                    Json::name_of(value.kind()), type.name());
    }
}

std::string read_json(std::string_view text) {
    check_text(text);
    try {
        return parse_json(text);
    } catch (const Error& error) {
        if (error.detail.empty()) throw;
        throw Error(error.state, "invalid JSON: {}", utf8::clip(error.detail, kLongestJsonComplaint));
    }
}

Json member(Json object, std::string_view name, Json::Kind kind) {
    const std::optional<Json> found = object.find(name);
    if (!found) throw Error(sqlstate::kDataException, "\"{}\" is missing", name);
    if (!found->is(kind))
        throw Error(sqlstate::kDataException, "\"{}\" cannot be a JSON {}", name,
                    Json::name_of(found->kind()));
    return *found;
}

std::string text_member(Json object, std::string_view name) {
    return std::string(member(object, name, Json::Kind::String).string());
}

Word whole_member(Json object, std::string_view name) {
    const Numeric number = member(object, name, Json::Kind::Number).number();
    if (!number.is_whole()) throw Error(sqlstate::kDataException, "\"{}\" must be a whole number", name);
    return number.to_integer(TypeId::BigInt);
}

std::optional<Json> present_member(Json object, std::string_view name) {
    const std::optional<Json> found = object.find(name);
    return found && !found->is(Json::Kind::Null) ? found : std::nullopt;
}

std::optional<std::string> present_text(Json object, std::string_view name) {
    const std::optional<Json> found = object.find(name);
    return found ? found->to_text() : std::nullopt;
}

}  // namespace tideline::connectors
