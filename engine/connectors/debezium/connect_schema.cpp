#include "connectors/debezium/connect_schema.h"

#include "connectors/formats/document_decoder.h"

namespace tideline::connectors {

ConnectSchema::ConnectSchema(Json declaration)
    : name(present_text(declaration, "field").value_or("")),
      base(text_member(declaration, "type")),
      logical(ConnectLogicalType::named(present_text(declaration, "name").value_or(""),
                                        declaration.find("parameters"))) {
    if (base == "array") parts.emplace_back(member(declaration, "items", Json::Kind::Object));
    if (base == "map") {
        for (const std::string_view side : {"keys", "values"})
            parts.emplace_back(member(declaration, side, Json::Kind::Object));
    }
    if (const auto fields = declaration.find("fields"); fields && base == "struct") {
        check_column_count(std::max<std::size_t>(fields->size(), 1), 0);
        for (std::size_t i = 0; i < fields->size(); ++i) parts.emplace_back((*fields)[i]);
    }
}

const ConnectSchema* ConnectSchema::field(std::string_view wanted) const {
    const auto found = std::ranges::find(parts, wanted, &ConnectSchema::name);
    return found == parts.end() ? nullptr : &*found;
}

Type ConnectSchema::sql_type() const {
    if (logical) return logical->type;
    if (base.starts_with("int")) return TypeId::BigInt;
    if (base == "float" || base == "float32") return TypeId::Real;
    if (base == "double" || base == "float64") return TypeId::Double;
    if (base == "boolean") return TypeId::Boolean;
    if (base == "string") return TypeId::Text;
    if (base == "bytes") return TypeId::Bytea;
    if (base != "array") return TypeId::Jsonb;
    const Type element = parts.front().sql_type();
    return element.array || element.is(TypeId::Jsonb) ? TypeId::Jsonb : Type::array_of(element);
}

const ConnectSchema* ConnectSchemaCache::schema_of(Json message) {
    const std::optional<Json> declaration = message.find("schema");
    if (!declaration || !declaration->find("type") || !message.find("payload")) return nullptr;
    if (declaration->bytes() != declaration_) {
        try {
            schema_ = ConnectSchema(*declaration);
        } catch (Error& error) {
            error.message.insert(0, "invalid schema: ");
            throw;
        }
        declaration_ = declaration->bytes();
    }
    return &*schema_;
}

}  // namespace tideline::connectors
