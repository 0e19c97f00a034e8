// Finds things by their numbers, and numbers by their names, as one statement sees them. Any thread may use
// it.
#pragma once

#include <mutex>

#include "sql/pg_catalog/definitions.h"

namespace tideline::sql::pg {

class Directory {
public:
    Directory(catalog::Catalog catalog, catalog::SearchPath path)
        : catalog_(std::move(catalog)), path_(std::move(path)) {}

    Definitions definitions() const { return Definitions(catalog_, path_); }
    /// Those of the path that exist, and `with_implicit` those that are searched without being in it.
    std::vector<std::string> schemas(bool with_implicit) const;

    // Each is null if nothing has the number.
    const Relation* relation(ObjectNumber oid) const { return find(index().relations, oid); }
    const Constraint* constraint(ObjectNumber oid) const { return find(index().constraints, oid); }
    const DataType* type(ObjectNumber oid) const { return find(index().types, oid); }
    const Routine* routine(ObjectNumber oid) const { return find(index().routines, oid); }
    const Model& model() const { return index().model; }

    /// `kind` is the name of a type such as `regclass`.
    std::optional<ObjectNumber> number_of(std::string_view kind, std::string_view name) const;
    std::optional<std::string> name_of(std::string_view kind, ObjectNumber oid) const;
    std::optional<std::string> type_name(ObjectNumber oid, std::int32_t modifiers = -1) const;

private:
    template <class Item>
    using ByNumber = std::map<ObjectNumber, const Item*>;
    struct Index {
        explicit Index(const catalog::Catalog& catalog);

        Model model;
        ByNumber<Relation> relations;
        ByNumber<Constraint> constraints;
        ByNumber<DataType> types;
        ByNumber<Routine> routines;
    };

    template <class Item>
    static const Item* find(const ByNumber<Item>& items, ObjectNumber oid) {
        const auto found = items.find(oid);
        return found == items.end() ? nullptr : found->second;
    }
    /// It is made when first needed.
    const Index& index() const;
    std::optional<ObjectNumber> relation_number(std::string_view written) const;
    std::optional<ObjectNumber> type_number(std::string_view written) const;

    catalog::Catalog catalog_;
    catalog::SearchPath path_;
    mutable std::once_flag is_indexed_;
    mutable std::optional<Index> index_;
};

}  // namespace tideline::sql::pg
