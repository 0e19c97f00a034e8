#include "connectors/avro/avro_datum.h"

#include "connectors/formats/document_decoder.h"
#include "core/values/bytea.h"
#include "core/values/numbers/floating.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"
#include "core/values/utf8.h"
#include "core/zigzag.h"

namespace tideline::connectors {

namespace {

constexpr int kMaxAvroDepth = 100;
constexpr std::size_t kMaxAvroDecimalBytes = 512;

std::string integer_as_json(const AvroType& type, Word value) {
    if (!type.logical) return json_number(Numeric(value));
    const Int128 scaled = Int128{value} * type.micros_per_unit;
    if (type.logical->is(TypeId::TimeOfDay) && (scaled < 0 || scaled > kMicrosPerDay))
        throw bad_avro("a time of day is out of range");
    const Word checked = type.logical->is(TypeId::Date) ? checked_date(value) : checked_timestamp(scaled);
    return json_string(format_value(*type.logical, Datum::of(checked)));
}

std::string float_as_json(TypeId width, double value) {
    const std::string text = format_float(width, value);
    return std::isfinite(value) && text != "-0" ? json_number(Numeric::parse(text)) : json_string(text);
}

std::string bytes_as_json(const AvroType& type, std::string_view bytes) {
    if (!type.logical) return json_string(format_bytea(bytes));
    if (bytes.size() > kMaxAvroDecimalBytes) throw bad_avro("a decimal is too long");
    return json_number(decimal_from_bytes(bytes, type.logical->scale));
}

std::string default_as_json(const AvroType& declared, Json value) {
    const AvroType& type = declared.without_null();
    if (value.is(Json::Kind::Number) &&
        (type.kind == AvroType::Kind::Int || type.kind == AvroType::Kind::Long))
        return integer_as_json(type, value.number().to_integer(TypeId::BigInt));
    if (value.is(Json::Kind::String) &&
        (type.kind == AvroType::Kind::Bytes || type.kind == AvroType::Kind::Fixed)) {
        std::string bytes;
        for (std::string_view rest = value.string(); !rest.empty();)
            bytes += static_cast<char>(utf8::code_point(utf8::take(rest)));
        return bytes_as_json(type, bytes);
    }
    if (!value.is(Json::Kind::Array) || type.kind != AvroType::Kind::Array) return std::string(value.bytes());
    JsonArrayBuilder items;
    for (std::size_t i = 0; i < value.size(); ++i) items.push(default_as_json(*type.items, value[i]));
    return items.finish();
}

/// The part of the reader's schema that a written value falls under; failing that, the writer's own.
const AvroType* counterpart(const AvroType& writer, const AvroType& reader) {
    for (const AvroType* branch : reader.branches) {
        if (branch->kind == writer.kind && branch->name == writer.name) return branch;
    }
    return reader.without_null().kind == writer.kind ? &reader.without_null() : &writer;
}

/// Whether the specification has bytes read as a string, or a string as bytes.
bool is_promoted(const AvroType& writer, const AvroType& reader, AvroType::Kind other) {
    if (writer.logical) return false;
    const auto has = [&](AvroType::Kind kind) {
        return reader.kind == kind || std::ranges::count(reader.branches, kind, &AvroType::kind) > 0;
    };
    return !has(writer.kind) && has(other);
}

/// What a value is read for.
struct Purpose {
    Purpose of_field(const AvroField& field) const {
        return {depth + 1, is_needed && field.is_needed, field.column ? field.column : of_item().column};
    }
    Purpose of_item() const {
        return {depth + 1, is_needed, column ? std::optional(inner_type(*column)) : std::nullopt};
    }

    int depth = 0;
    bool is_needed = true;
    std::optional<Type> column;  ///< Nothing outside any column, where it stays as it was sent.
};

std::string respelled(const AvroType& type, std::string json, const Purpose& purpose) {
    if (!type.connect || !purpose.column) return json;
    return type.connect->respell(Json(json), *purpose.column);
}

class DatumReader {
public:
    explicit DatumReader(std::string_view bytes) : rest_(bytes) {}

    std::string_view rest() const { return rest_; }

    std::string value(const AvroType& writer, const AvroType& reader, const Purpose& purpose) {
        if (!writer.connect) return plain_value(writer, reader, purpose);
        return respelled(writer, plain_value(writer, reader, purpose), purpose);
    }

private:
    std::string plain_value(const AvroType& writer, const AvroType& reader, const Purpose& purpose) {
        if (purpose.depth > kMaxAvroDepth)
            throw bad_avro(fmt::format("values nest more than {} deep", kMaxAvroDepth));
        if (++values_ > kMaxAvroValues)
            throw bad_avro(fmt::format("it holds more than {} values", kMaxAvroValues));
        switch (writer.kind) {
            using enum AvroType::Kind;
            case Null: return json_null();
            case Boolean: return json_boolean(boolean());
            case Int: return integer_as_json(writer, checked_integer(TypeId::Integer, varint()));
            case Long: return integer_as_json(writer, varint());
            case Float: return float_as_json(TypeId::Real, little_endian<float>());
            case Double: return float_as_json(TypeId::Double, little_endian<double>());
            case Bytes:
                if (purpose.is_needed && is_promoted(writer, reader, String)) return json_string(string());
                return bytes_as_json(writer, take(varint()));
            case Fixed: return bytes_as_json(writer, take(writer.size));
            case String:
                if (purpose.is_needed && is_promoted(writer, reader, Bytes))
                    return json_string(format_bytea(take(varint())));
                return json_string(string());
            case Enum: return json_string(choose(writer.symbols, "symbol"));
            case Union: return value(*choose(writer.branches, "branch"), reader, purpose);
            case Record: return record(writer, *counterpart(writer, reader), purpose);
            case Array: return array(*writer.items, *counterpart(writer, reader)->items, purpose.of_item());
            case Map: return map(*writer.items, *counterpart(writer, reader)->items, purpose.of_item());
        }
        return {};
    }

    std::string_view take(std::size_t count) {
        if (count > rest_.size()) throw bad_avro("it ends in the middle of a value");
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }

    Word varint() {
        const std::optional<Word> value = take_avro_long(rest_);
        return value ? *value : throw bad_avro("it ends in the middle of a value");
    }

    bool boolean() {
        const char byte = take(1).front();
        if (byte != 0 && byte != 1) throw bad_avro("a boolean is neither 0 nor 1");
        return byte == 1;
    }

    template <class Number>
    Number little_endian() {
        static_assert(std::endian::native == std::endian::little);
        std::array<char, sizeof(Number)> bytes{};
        std::ranges::copy(take(bytes.size()), bytes.begin());
        return std::bit_cast<Number>(bytes);
    }

    std::string_view string() {
        const std::string_view text = take(varint());
        check_text(text);
        return text;
    }

    template <class Choice>
    const Choice& choose(const std::vector<Choice>& choices, std::string_view what) {
        const Word index = varint();
        if (index < 0 || index >= std::ssize(choices))
            throw bad_avro(fmt::format("there is no {} {}", what, index));
        return choices[index];
    }

    /// A negative count is followed by the block's length in bytes.
    std::uint64_t block_count() {
        const Word count = varint();
        if (count >= 0) return count;
        varint();
        return 0 - static_cast<std::uint64_t>(count);
    }

    std::string array(const AvroType& writer, const AvroType& reader, const Purpose& purpose) {
        JsonArrayBuilder items;
        while (std::uint64_t left = block_count()) {
            for (; left > 0; --left) items.push(value(writer, reader, purpose));
        }
        return items.finish();
    }

    std::string map(const AvroType& writer, const AvroType& reader, const Purpose& purpose) {
        JsonObjectBuilder entries;
        while (std::uint64_t left = block_count()) {
            for (; left > 0; --left) {
                const std::string_view key = string();
                entries.set(key, value(writer, reader, purpose));
            }
        }
        return entries.finish();
    }

    std::string record(const AvroType& writer, const AvroType& reader, const Purpose& purpose) {
        JsonObjectBuilder members;
        std::vector<bool> is_written(reader.fields.size());
        for (const AvroField& written : writer.fields) {
            const AvroField* wanted = &writer == &reader ? &written : reader.field(written.name);
            const std::string json = wanted != nullptr
                                         ? value(*written.type, *wanted->type, purpose.of_field(*wanted))
                                         : value(*written.type, *written.type, {purpose.depth + 1, false});
            if (wanted == nullptr) continue;
            members.set(wanted->name, json);
            is_written[wanted - reader.fields.data()] = true;
        }
        for (std::size_t i = 0; i < reader.fields.size(); ++i) {
            const AvroField& field = reader.fields[i];
            if (is_written[i] || (!field.default_value && !purpose.of_field(field).is_needed)) continue;
            if (!field.default_value)
                throw bad_avro(
                    fmt::format("it was written without the field \"{}\", which has no default", field.name));
            members.set(field.name, respelled(field.type->without_null(),
                                              default_as_json(*field.type, Json(*field.default_value)),
                                              purpose.of_field(field)));
        }
        return members.finish();
    }

    std::string_view rest_;
    std::size_t values_ = 0;
};

}  // namespace

Error bad_avro(std::string_view cause) {
    return Error(sqlstate::kInvalidBinaryRepresentation, "invalid Avro: {}", cause);
}

std::optional<Word> take_avro_long(std::string_view& bytes) {
    const std::optional<Word> number = zigzag::take(bytes);
    if (!number && bytes.size() >= zigzag::kLongest) throw bad_avro("a number is longer than 64 bits");
    return number;
}

std::string take_avro(std::string_view& bytes, const AvroType& writer, const AvroType& reader) {
    DatumReader in(bytes);
    std::string json = in.value(writer, reader, {});
    bytes = in.rest();
    return json;
}

std::string decode_avro(std::string_view bytes, const AvroType& writer, const AvroType& reader) {
    std::string json = take_avro(bytes, writer, reader);
    if (!bytes.empty()) throw bad_avro(fmt::format("{} bytes follow the value", bytes.size()));
    return json;
}

}  // namespace tideline::connectors
