// The catalog as PostgreSQL would describe it, where a key is both a constraint and an index.
#pragma once

#include "catalog/catalog.h"

namespace tideline::sql::pg {

/// Held as a bigint, and not limited to 32 bits, so that none is ever used twice.
using ObjectNumber = Word;

struct Attribute {
    ObjectNumber relation = 0;
    catalog::Name relation_name;
    std::int16_t number = 0;  ///< From 1.
    Field field;
    bool not_null = false;
    std::optional<std::string> default_value{};
    std::string identity{};       ///< "a" for always, "d" for by default, or empty.
    std::string indexed_value{};  ///< In an index, the column or expression that this stands for.
};

struct Index {
    ObjectNumber table = 0;
    std::string table_name;
    bool unique = false;
    bool primary = false;
    std::vector<Word> key{};  ///< The table's column numbers, with zero for an expression.
};

struct Relation {
    ObjectNumber oid = 0;
    catalog::Name name;
    char kind = 'r';  ///< As in `pg_class.relkind`. A source counts as a table.
    std::vector<Attribute> attributes{};
    std::int16_t checks = 0;
    bool has_index = false;
    std::optional<std::string> definition{};  ///< A view's query, or the statement for an index.
    Index index{};
};

struct Constraint {
    ObjectNumber oid = 0;
    std::string name;
    char kind = 'c';  ///< As in `pg_constraint.contype`.
    ObjectNumber table = 0;
    catalog::Name table_name;
    std::string definition;
    ObjectNumber index = 0;
    std::vector<Attribute> key{};
};

struct Model {
    explicit Model(const catalog::Catalog& catalog);

    std::vector<Relation> relations;
    std::vector<Constraint> constraints;
};

ObjectNumber schema_oid(const std::string& schema);
/// Whether the name finds its relation without the schema.
bool is_visible(const catalog::Name& name, const catalog::Catalog& catalog);

}  // namespace tideline::sql::pg
