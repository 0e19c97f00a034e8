#include "catalog/references.h"

#include "expr/coercion.h"
#include "expr/type_category.h"

namespace tideline::catalog {
namespace {

/// Whether equal values of the two have the same bytes, once those are canonical.
bool are_alike(const Type& a, const Type& b) {
    const auto is_text = [](const Type& type) { return type.is(TypeId::Text) || type.is(TypeId::Varchar); };
    return expr::same_base_type(a, b) || (a.is_integer() && b.is_integer()) || (is_text(a) && is_text(b));
}

std::string hint_for_partition(const Object& table) {
    return table.as<Table>()->partition ? "If the key is that of the partitioned table, refer to that, or "
                                          "declare it on this partition too."
                                        : "";
}

plan::Columns referenced_columns(const Object& parent, const ForeignKey& key) {
    const std::vector<UniqueKey>& keys = parent.constraints().keys;
    if (key.parent_columns.empty()) {
        const auto primary = std::ranges::find(keys, true, &UniqueKey::primary);
        if (primary != keys.end()) return primary->columns;
        throw Error(sqlstate::kUndefinedObject, "there is no primary key for referenced table \"{}\"",
                    parent.name.name)
            .with_hint(hint_for_partition(parent));
    }
    plan::Columns columns;
    for (const std::string& name : key.parent_columns) {
        const auto column = std::ranges::find(parent.columns, name, &Field::name);
        if (column == parent.columns.end())
            throw Error(sqlstate::kUndefinedColumn,
                        "column \"{}\" referenced in foreign key constraint does not exist", name);
        columns.push_back(static_cast<std::uint32_t>(column - parent.columns.begin()));
    }
    return columns;
}

}  // namespace

Reference::Reference(const Catalog& catalog, const Object& child, const ForeignKey& key)
    : child(&child), key(&key), parent(&catalog.resolve(key.parent.schema, key.parent.name)) {
    parent->check_usable();
    if (!parent->is<Table>())
        throw Error(sqlstate::kWrongObjectType, "referenced relation \"{}\" is not a table",
                    parent->name.name);
    parent_columns = referenced_columns(*parent, key);
    if (parent_columns.size() != key.columns.size())
        throw Error(sqlstate::kInvalidForeignKey,
                    "number of referencing and referenced columns for foreign key disagree");
    const std::vector<UniqueKey>& keys = parent->constraints().keys;
    parent_key = std::ranges::find_if(keys,
                                      [&](const UniqueKey& each) {
                                          return each.is_plain() &&
                                                 std::ranges::is_permutation(each.columns, parent_columns);
                                      }) -
                 keys.begin();
    if (parent_key == keys.size())
        throw Error(sqlstate::kInvalidForeignKey,
                    "there is no unique constraint matching given keys for referenced table \"{}\"",
                    parent->name.name)
            .with_hint(hint_for_partition(*parent));
    for (std::size_t i = 0; i < parent_columns.size(); ++i) {
        const Field& own = child.columns[key.columns[i]];
        const Field& other = parent->columns[parent_columns[i]];
        if (are_alike(own.type, other.type)) continue;
        if (expr::can_coerce(own.type, other.type, expr::CastContext::Implicit))
            throw unsupported(fmt::format("a foreign key from {} to {}", own.type.name(), other.type.name()))
                .with_hint("Give both columns the same type.");
        throw Error(sqlstate::kDatatypeMismatch, "foreign key constraint \"{}\" cannot be implemented",
                    key.name)
            .with_detail(fmt::format(R"(Key columns "{}" and "{}" are of incompatible types: {} and {}.)",
                                     own.name, other.name, own.type.name(), other.type.name()));
    }
}

const Object* parent_of(const Catalog& catalog, const Object& object) {
    const auto* table = object.as<Table>();
    return table != nullptr && table->partition ? catalog.find(table->partition->parent) : nullptr;
}

std::vector<std::pair<const Object*, const ForeignKey*>> keys_referring_to(const Catalog& catalog,
                                                                           const Name& table) {
    std::vector<std::pair<const Object*, const ForeignKey*>> keys;
    for (const Object* child : catalog.linked_to(table)) {
        for (const ForeignKey& key : child->constraints().foreign_keys) {
            if (key.parent == table) keys.emplace_back(child, &key);
        }
    }
    return keys;
}

}  // namespace tideline::catalog
