#include "export/query/grammar.h"

#include "core/spelling.h"
#include "expr/scalars/quoting.h"

namespace tideline::exporting {

void Grammar::require(Feature feature, std::string_view construct) const {
    if (!has(feature)) throw lacks(std::string(construct));
}

Inexpressible Grammar::lacks(std::string construct) const {
    return {std::move(construct),
            fmt::format("No equivalent in {} is known to give the same answer.", title_)};
}

void Grammar::check_one_line(std::string_view name) const {
    if (name.find_first_of("\r\n") != std::string_view::npos) throw lacks("a name with a line end in it");
}

std::string Grammar::name(std::string_view name) const {
    check_one_line(name);
    return expr::quote_name_if_needed(name);
}

std::string Grammar::text(std::string_view text) const {
    if (text.find_first_of("\r\n") == std::string_view::npos) return quote_literal(text);
    std::string escaped = "E'";
    for (const char c : text) {
        if (c == '\n' || c == '\r') {
            escaped += c == '\n' ? "\\n" : "\\r";
        } else {
            escaped.append(c == '\\' || c == '\'' ? 2 : 1, c);
        }
    }
    return escaped + "'";
}

std::string Grammar::relation(const Object& object) const {
    const auto& [schema, own] = object.name;
    return schema == catalog::kDefaultSchema ? name(own) : name(schema) + "." + name(own);
}

std::string Grammar::type(const Type& type) const {
    if (type.id == TypeId::Record) throw lacks("a column of row values");
    if (type.named && !has(Feature::Everything)) throw lacks("the type " + type.short_name());
    return type.short_name();
}

std::string Grammar::constant(const Type& type, const std::string& value) const {
    return fmt::format("CAST({} AS {})", text(value), this->type(type));
}

}  // namespace tideline::exporting
