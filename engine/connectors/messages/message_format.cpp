#include "connectors/messages/message_format.h"

#include "connectors/avro/avro_encoder.h"
#include "core/values/csv_text.h"
#include "core/values/json/json_text.h"
#include "core/values/text_form.h"
#include "core/zigzag.h"

namespace tideline::connectors {

namespace {

class JsonFormat final : public MessageFormat {
public:
    explicit JsonFormat(MessageShape shape) : shape_(std::move(shape)) {}

    void encode(std::string_view record, std::string& out) const override {
        const Members members(shape_.record, record);
        JsonTextBuilder object({"{", ",", "}", ":"});
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (shape_.is_choice && members[i].null) continue;
            object.set((*shape_.record.fields)[i].name, to_json_text(members.type(i), members[i]));
        }
        // A value of type json keeps its line ends, which can only be spacing.
        std::ranges::replace_copy_if(
            object.finish(), std::back_inserter(out), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    }

private:
    MessageShape shape_;
};

/// With a comma after it. Some readers trim a field that has no quotes.
void append_field(std::string_view text, std::string& out) {
    const auto is_padding = [](char c) { return c == ' ' || c == '\t'; };
    append_csv_field(text, {}, !text.empty() && (is_padding(text.front()) || is_padding(text.back())), out);
    out += ',';
}

void append_csv_names(const Type& type, const std::string& name, std::string& out) {
    if (!type.is(TypeId::Record)) return append_field(name, out);
    for (const Field& field : *type.fields)
        append_csv_names(field.type, name.empty() ? field.name : name + "_" + field.name, out);
}

void append_csv_values(const Type& type, Datum value, std::string& out) {
    if (type.is(TypeId::Record)) {
        for (std::size_t i = 0; i < type.fields->size(); ++i)
            append_csv_values((*type.fields)[i].type, value.null ? Datum() : Members(type, value.bytes)[i],
                              out);
    } else if (value.null) {
        out += ',';
    } else {
        const bool is_json = type.is(TypeId::Boolean) || (type.array && type.id == TypeId::Record);
        append_field(is_json ? to_json_text(type, value) : format_value(type, value), out);
    }
}

class CsvFormat final : public MessageFormat {
public:
    explicit CsvFormat(Type record) : record_(std::move(record)) {}

    void encode(std::string_view record, std::string& out) const override {
        append_csv_values(record_, Datum::of(record), out);
        out.pop_back();
    }

private:
    Type record_;
};

class AvroFormat final : public MessageFormat {
public:
    explicit AvroFormat(const MessageShape& shape) : shape_(shape), schema_(shape.avro_schema) {}

    void encode(std::string_view record, std::string& out) const override {
        if (!shape_.is_choice) return append_avro(schema_.root(), shape_.record, Datum::of(record), out);
        const Members members(shape_.record, record);
        std::size_t branch = 0;
        while (members[branch].null) ++branch;
        zigzag::append(static_cast<Word>(branch), out);
        append_avro(*schema_.root().branches.at(branch), members.type(branch), members[branch], out);
    }

private:
    MessageShape shape_;
    AvroSchema schema_;
};

}  // namespace

std::unique_ptr<MessageFormat> make_message_format(sql::ast::SinkFormat::Kind kind,
                                                   const MessageShape& shape) {
    switch (kind) {
        case sql::ast::SinkFormat::Kind::Csv: return std::make_unique<CsvFormat>(shape.record);
        case sql::ast::SinkFormat::Kind::Avro: return std::make_unique<AvroFormat>(shape);
        case sql::ast::SinkFormat::Kind::Json: break;
    }
    return std::make_unique<JsonFormat>(shape);
}

std::string csv_header(const MessageShape& shape) {
    std::string header;
    append_csv_names(shape.record, "", header);
    header.pop_back();
    return header;
}

}  // namespace tideline::connectors
