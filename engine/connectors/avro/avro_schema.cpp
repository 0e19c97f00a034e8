#include "connectors/avro/avro_schema.h"

#include "connectors/formats/document_decoder.h"

namespace tideline::connectors {

namespace {

using AvroKind = AvroType::Kind;

constexpr std::array<std::string_view, 13> kAvroKindNames{"null",   "boolean", "int",    "long",   "float",
                                                          "double", "bytes",   "string", "record", "enum",
                                                          "array",  "map",     "fixed"};
constexpr Word kMaxDecimalPrecision = 1000;

struct LogicalType {
    std::string_view name;
    AvroKind base;
    TypeId type;
    std::int64_t micros_per_unit = 1;
};

constexpr std::array<LogicalType, 8> kLogicalTypes{{
    {"uuid", AvroKind::String, TypeId::Uuid},
    {"date", AvroKind::Int, TypeId::Date},
    {"time-millis", AvroKind::Int, TypeId::TimeOfDay, 1000},
    {"time-micros", AvroKind::Long, TypeId::TimeOfDay},
    {"timestamp-millis", AvroKind::Long, TypeId::TimestampTz, 1000},
    {"timestamp-micros", AvroKind::Long, TypeId::TimestampTz},
    {"local-timestamp-millis", AvroKind::Long, TypeId::Timestamp, 1000},
    {"local-timestamp-micros", AvroKind::Long, TypeId::Timestamp},
}};

std::vector<std::string> texts_member(Json object, std::string_view name) {
    const Json list = member(object, name, Json::Kind::Array);
    std::vector<std::string> texts;
    texts.reserve(list.size());
    for (std::size_t i = 0; i < list.size(); ++i) texts.push_back(list[i].to_text().value_or(""));
    return texts;
}

/// The specification has one that is unknown or invalid ignored.
void apply_logical_type(Json declaration, AvroType& type) {
    const std::optional<std::string> name = present_text(declaration, "logicalType");
    for (const LogicalType& logical : kLogicalTypes) {
        if (logical.name != name || logical.base != type.kind) continue;
        type.logical = logical.type;
        type.micros_per_unit = logical.micros_per_unit;
    }
    if (name != "decimal" || (type.kind != AvroKind::Bytes && type.kind != AvroKind::Fixed)) return;
    const Word precision = declaration.find("precision") ? whole_member(declaration, "precision") : 0;
    const Word scale = declaration.find("scale") ? whole_member(declaration, "scale") : 0;
    if (precision < 1 || precision > kMaxDecimalPrecision || scale < 0 || scale > precision) return;
    type.logical = TypeId::Numeric;
    type.logical->precision = precision;
    type.logical->scale = scale;
}

class SchemaReader {
public:
    explicit SchemaReader(std::deque<AvroType>& types) : types_(types) {}

    const AvroType* read(Json declaration, const std::string& space) {
        if (declaration.is(Json::Kind::Array)) return read_union(declaration, space);
        const bool is_bare = declaration.is(Json::Kind::String);
        const std::optional<Json> kind = is_bare ? declaration : declaration.find("type");
        if (!kind)
            throw Error(sqlstate::kDataException,
                        "a type must be a name, a union, or an object with \"type\"");
        if (!kind->is(Json::Kind::String)) return read(*kind, space);

        const auto* const builtin = std::ranges::find(kAvroKindNames, kind->string());
        const auto found = static_cast<AvroKind>(builtin - kAvroKindNames.begin());
        if (builtin == kAvroKindNames.end() || (is_bare && found >= AvroKind::Record))
            return look_up(std::string(kind->string()), space);
        AvroType& type = types_.emplace_back(AvroType{found});
        read_attributes(declaration, type, space);
        apply_logical_type(declaration, type);
        if (const auto name = present_text(declaration, "connect.name"); name && !type.logical)
            type.connect = ConnectLogicalType::named(*name, declaration.find("connect.parameters"));
        return &type;
    }

private:
    const AvroType* read_union(Json branches, const std::string& space) {
        AvroType& type = types_.emplace_back(AvroType{AvroKind::Union});
        for (std::size_t i = 0; i < branches.size(); ++i) {
            type.branches.push_back(read(branches[i], space));
            if (type.branches.back()->kind == AvroKind::Union)
                throw Error(sqlstate::kDataException, "a union cannot be a branch of a union");
        }
        return &type;
    }

    void read_attributes(Json declaration, AvroType& type, const std::string& space) {
        if (type.kind == AvroKind::Array || type.kind == AvroKind::Map) {
            type.items = read_member(declaration, type.kind == AvroKind::Array ? "items" : "values", space);
        } else if (type.kind >= AvroKind::Record) {
            const std::string inner_space = define(declaration, type, space);
            if (type.kind == AvroKind::Enum) type.symbols = texts_member(declaration, "symbols");
            if (type.kind == AvroKind::Fixed) type.size = whole_member(declaration, "size");
            if (type.kind == AvroKind::Record)
                read_fields(member(declaration, "fields", Json::Kind::Array), type, inner_space);
        }
    }

    const AvroType* read_member(Json object, std::string_view name, const std::string& space) {
        const std::optional<Json> declaration = object.find(name);
        if (!declaration) throw Error(sqlstate::kDataException, "\"{}\" is missing", name);
        return read(*declaration, space);
    }

    void read_fields(Json fields, AvroType& record, const std::string& space) {
        check_column_count(std::max<std::size_t>(fields.size(), 1), 0);
        for (std::size_t i = 0; i < fields.size(); ++i) {
            AvroField field{.name = text_member(fields[i], "name"),
                            .type = read_member(fields[i], "type", space)};
            if (std::ranges::count(record.fields, field.name, &AvroField::name) > 0)
                throw Error(sqlstate::kDataException, R"(record "{}" has two fields named "{}")", record.name,
                            field.name);
            if (fields[i].find("aliases")) field.aliases = texts_member(fields[i], "aliases");
            if (const auto value = fields[i].find("default")) field.default_value = value->bytes();
            record.fields.push_back(std::move(field));
        }
    }

    /// Gives the namespace of what is declared within the type.
    std::string define(Json declaration, AvroType& type, const std::string& space) {
        type.name = qualified(text_member(declaration, "name"),
                              present_text(declaration, "namespace").value_or(space));
        if (!named_.emplace(type.name, &type).second)
            throw Error(sqlstate::kDataException, "type \"{}\" is defined twice", type.name);
        const std::size_t point = type.name.rfind('.');
        return point == std::string::npos ? "" : type.name.substr(0, point);
    }

    const AvroType* look_up(const std::string& name, const std::string& space) const {
        for (const std::string& candidate : {qualified(name, space), name}) {
            if (named_.contains(candidate)) return named_.at(candidate);
        }
        throw Error(sqlstate::kDataException, "type \"{}\" is not defined", name);
    }

    static std::string qualified(const std::string& name, const std::string& space) {
        return space.empty() || name.find('.') != std::string::npos ? name : space + "." + name;
    }

    std::deque<AvroType>& types_;
    std::map<std::string, const AvroType*> named_;
};

}  // namespace

const AvroField* AvroType::field(std::string_view wanted) const {
    auto found = std::ranges::find(fields, wanted, &AvroField::name);
    if (found == fields.end())
        found = std::ranges::find_if(
            fields, [&](const AvroField& field) { return std::ranges::count(field.aliases, wanted) > 0; });
    return found == fields.end() ? nullptr : &*found;
}

const AvroType& AvroType::without_null() const {
    const auto is_filled = [](const AvroType* branch) { return branch->kind != Kind::Null; };
    return std::ranges::count_if(branches, is_filled) == 1 ? **std::ranges::find_if(branches, is_filled)
                                                           : *this;
}

Type AvroType::sql_type(bool by_connect_name) const {
    const AvroType& type = without_null();
    if (type.logical) return *type.logical;
    if (type.connect && by_connect_name) return type.connect->type;
    switch (type.kind) {
        case Kind::Boolean: return TypeId::Boolean;
        case Kind::Int: return TypeId::Integer;
        case Kind::Long: return TypeId::BigInt;
        case Kind::Float: return TypeId::Real;
        case Kind::Double: return TypeId::Double;
        case Kind::Bytes:
        case Kind::Fixed: return TypeId::Bytea;
        case Kind::String:
        case Kind::Enum: return TypeId::Text;
        case Kind::Array: {
            const Type element = type.items->sql_type(by_connect_name);
            return element.array || element.is(TypeId::Jsonb) ? TypeId::Jsonb : Type::array_of(element);
        }
        default: return TypeId::Jsonb;
    }
}

AvroType& AvroSchema::edit(const AvroType& type) {
    return *std::ranges::find_if(types_, [&](const AvroType& own) { return &own == &type; });
}

AvroSchema::AvroSchema(std::string_view text) {
    try {
        const std::string declaration = read_json(text);
        SchemaReader reader(types_);
        const std::optional<Json> references = Json(declaration).find(kAvroReferences);
        for (std::size_t i = 0; references && i < references->size(); ++i) reader.read((*references)[i], "");
        root_ = reader.read(Json(declaration), "");
    } catch (const Error& error) {
        throw Error(sqlstate::kInvalidParameterValue, "invalid Avro schema: {}", error.message);
    }
}

}  // namespace tideline::connectors
