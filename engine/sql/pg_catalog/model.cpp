#include "sql/pg_catalog/model.h"

#include "expr/function.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/lexer.h"

namespace tideline::sql::pg {
namespace {

constexpr ObjectNumber kFirstObjectOid = 16'384;
/// An object's keys and checks are numbered in the bits above its own.
constexpr ObjectNumber kPartStride = ObjectNumber{1} << 40;

using expr::quote_name_if_needed;

ObjectNumber object_oid(ObjectId id) {
    return kFirstObjectOid + static_cast<ObjectNumber>(id);
}

Attribute& add_attribute(Relation& relation, Field field) {
    const auto number = static_cast<std::int16_t>(relation.attributes.size() + 1);
    return relation.attributes.emplace_back(Attribute{relation.oid, relation.name, number, std::move(field)});
}

std::string key_list(const Relation& index) {
    std::vector<std::string> parts;
    parts.reserve(index.attributes.size());
    for (const Attribute& attribute : index.attributes) parts.push_back(attribute.indexed_value);
    return fmt::format("({})", fmt::join(parts, ", "));
}

Relation index_relation(ObjectNumber oid, const std::string& name, const catalog::Object& table,
                        const expr::Exprs& key, bool unique) {
    Relation relation{.oid = oid,
                      .name = {table.name.schema, name},
                      .kind = 'i',
                      .index = {object_oid(table.id), table.name.name, unique}};
    const auto column_name = [&](std::uint32_t column) {
        return quote_name_if_needed(table.columns[column].name);
    };
    for (expr::ExprPtr part : key) {
        while (part->calls("$canonical") || (part->is(expr::Kind::Call) && part->function->relabels))
            part = part->arguments.front();
        const bool is_column = part->is(expr::Kind::Column);
        relation.index.key.push_back(is_column ? part->column + 1 : 0);
        add_attribute(relation, is_column ? table.columns[part->column] : Field{"expr", part->type})
            .indexed_value = expr::to_string(*part, column_name);
    }
    relation.definition = fmt::format("CREATE {}INDEX {} ON {}.{} USING hash {}", unique ? "UNIQUE " : "",
                                      quote_name_if_needed(name), quote_name_if_needed(table.name.schema),
                                      quote_name_if_needed(table.name.name), key_list(relation));
    return relation;
}

/// AS is a reserved word, so the first token that spells it is no name.
std::string written_query(std::string_view statement) {
    parser::Lexer lexer(statement);
    for (auto token = lexer.next(); token && !token->is("as");) token = lexer.next();
    return lexer.take_phrase([](const parser::Token& token) { return token.is(";"); });
}

Relation readable_relation(const catalog::Object& object, const catalog::Catalog& catalog) {
    const catalog::Constraints& constraints = object.constraints();
    Relation relation{.oid = object_oid(object.id),
                      .name = object.name,
                      .checks = static_cast<std::int16_t>(constraints.checks.size()),
                      .has_index = !constraints.keys.empty() || !catalog.indexes_on(object.id).empty()};
    if (object.is<catalog::View>()) {
        relation.kind = object.kind() == catalog::Kind::View ? 'v' : 'm';
        relation.definition = written_query(object.definition);
    }
    for (std::size_t i = 0; i < object.columns.size(); ++i) {
        Attribute& attribute = add_attribute(relation, object.columns[i]);
        if (object.kind() != catalog::Kind::Table) continue;
        attribute.not_null = constraints.not_null[i];
        if (const catalog::Identity* identity = constraints.identity_of(i))
            attribute.identity = identity->is_always ? "a" : "d";
        if (constraints.defaults[i].value) attribute.default_value = constraints.defaults[i].text;
    }
    return relation;
}

void add_constraints(Model& model, const catalog::Object& table, const Relation& relation) {
    ObjectNumber part = relation.oid;
    const auto next_oid = [&] { return part += kPartStride; };
    for (const catalog::Check& check : table.constraints().checks)
        model.constraints.push_back(
            {next_oid(), check.name, 'c', relation.oid, table.name, "CHECK " + check.text});
    for (const catalog::UniqueKey& key : table.constraints().keys) {
        // The key of a unique index is listed as that index.
        if (key.index) continue;

        Constraint constraint{next_oid(), key.name, key.primary ? 'p' : 'u', relation.oid, table.name};
        expr::Exprs columns;
        for (const auto column : key.columns) {
            columns.push_back(expr::column(column, table.columns[column].type));
            constraint.key.push_back(relation.attributes[column]);
        }
        Relation& index =
            model.relations.emplace_back(index_relation(next_oid(), key.name, table, columns, true));
        index.index.primary = key.primary;
        constraint.index = index.oid;
        constraint.definition = (key.primary ? "PRIMARY KEY " : "UNIQUE ") + key_list(index);
        model.constraints.push_back(std::move(constraint));
    }
}

}  // namespace

Model::Model(const catalog::Catalog& catalog) {
    for (const catalog::Object* object : catalog.objects()) {
        if (const auto* index = object->as<catalog::Index>()) {
            relations.push_back(index_relation(object_oid(object->id), object->name.name,
                                               catalog.get(*object->owner), index->key.parts,
                                               index->key.unique));
        } else if (object->is_readable()) {
            Relation relation = readable_relation(*object, catalog);
            add_constraints(*this, *object, relation);
            relations.push_back(std::move(relation));
        }
    }
}

ObjectNumber schema_oid(const std::string& schema) {
    if (schema == "pg_catalog") return 11;
    if (schema == catalog::kDefaultSchema) return 2200;
    // A schema has no id, and its number must not change when others come and go.
    return static_cast<ObjectNumber>(std::hash<std::string>()(schema) >> 2 | std::uint64_t{1} << 62);
}

bool is_visible(const catalog::Name& name, const catalog::Catalog& catalog) {
    if (name.schema == "pg_catalog") return true;
    return name.schema == catalog::kDefaultSchema &&
           catalog.find(catalog::Name{"pg_catalog", name.name}) == nullptr;
}

}  // namespace tideline::sql::pg
