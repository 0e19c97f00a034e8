// The catalog as PostgreSQL would describe it, where a key is both a constraint and an index, and a serial
// column has a sequence beside it. Expressions are as their authors wrote them.
#pragma once

#include <set>

#include "sql/pg_catalog/oids.h"

namespace tideline::sql::pg {

struct Attribute {
    ObjectNumber relation = 0;
    catalog::Name relation_name;
    std::int16_t number = 0;  ///< From 1.
    Field field;
    ObjectNumber type = 0;  ///< That of its domain, if it has one.
    std::optional<catalog::Name> declared_type{};
    bool is_of_domain = false;
    bool not_null = false;
    bool is_inherited = false;
    bool is_generated = false;
    std::optional<std::string> default_value{};  ///< Or what generates it.
    ObjectNumber default_oid = 0;
    std::string identity{};       ///< "a" for always, "d" for by default, or empty.
    std::string indexed_value{};  ///< In an index, the column or expression that this stands for.
};

struct Index {
    ObjectNumber table = 0;
    catalog::Name table_name{};
    bool unique = false;
    bool primary = false;
    bool nulls_are_equal = false;
    std::vector<Word> key{};  ///< The table's column numbers, with zero for an expression.
    std::optional<std::string> condition{};
};

struct Relation {
    bool is_index() const { return kind == 'i' || kind == 'I'; }
    bool is_table() const { return kind == 'r' || kind == 'p'; }
    bool is_view() const { return kind == 'v' || kind == 'm'; }

    ObjectNumber oid = 0;
    catalog::Name name;
    char kind = 'r';                          ///< As in `pg_class.relkind`. A source counts as a table.
    const catalog::Object* object = nullptr;  ///< Null for a key's index, and for a column's sequence.
    std::vector<Attribute> attributes{};
    std::int16_t checks = 0;
    bool has_index = false;
    bool has_foreign_keys = false;  ///< From it, or to it.
    ObjectNumber parent = 0;        ///< Of a partition, or of the index of its key.
    ObjectNumber rule = 0;          ///< Of a view.
    Index index{};
    catalog::SequenceTerms terms{};
    /// The table and the column that a sequence belongs to.
    std::optional<std::pair<ObjectNumber, std::int16_t>> owner{};
};

struct Constraint {
    ObjectNumber oid = 0;
    std::string name;
    char kind = 'c';  ///< As in `pg_constraint.contype`.
    ObjectNumber table = 0;
    catalog::Name table_name;
    const catalog::Object* object = nullptr;  ///< The table or the domain.
    ObjectNumber domain = 0;
    ObjectNumber index = 0;
    std::vector<Attribute> key{};
    std::optional<std::string> check{};
    bool is_valid = true;
    bool is_inherited = false;
    bool nulls_are_equal = false;
    // Of a foreign key.
    catalog::ForeignKey reference{};
    ObjectNumber parent = 0;
    std::string parent_key{};
    std::vector<Attribute> parent_columns{};
};

/// One that the user has declared. An opaque one is shown as a domain over text.
struct DataType {
    ObjectNumber oid = 0;
    catalog::Name name{};
    const catalog::Object* object = nullptr;
    std::optional<Attribute> value{};  ///< Of a domain.
    std::vector<NamedType::Label> labels{};
};

struct Routine {
    struct Parameter {
        std::string name;
        ObjectNumber type = 0;
        char mode = 'i';  ///< As in `pg_proc.proargmodes`.
        std::string default_value{};
    };

    ObjectNumber oid = 0;
    catalog::Name name{};
    bool is_aggregate = false;
    std::vector<Parameter> parameters{};
    ObjectNumber result = 0;
    bool returns_set = false;
    bool is_strict = false;
    char volatility = 'i';
    std::string body{};
    std::optional<std::string> search_path{};
    // Of an aggregate.
    ObjectNumber state = 0;
    std::string step{}, finish = "-";
    std::optional<std::string> initial{};
};

/// A row of one of the catalogs, or a column of one.
struct Address {
    ObjectNumber catalog = 0;
    ObjectNumber oid = 0;
    std::int32_t column = 0;
};

struct Dependency {
    Address dependent, needed;
    char kind = 'n';  ///< As in `pg_depend.deptype`.
};

struct Description {
    Address subject;
    std::string text;
};

/// It points into the catalog, which must outlive it.
struct Model {
    explicit Model(const catalog::Catalog& catalog);

    std::vector<Relation> relations;
    std::vector<Constraint> constraints;
    std::vector<DataType> types;
    std::vector<Routine> routines;
    std::vector<Dependency> dependencies;
    std::vector<Description> descriptions;
};

/// Schema `tideline` belongs to an extension with this number, by which a dump knows to leave it out.
inline constexpr ObjectNumber kExtensionOid = 9000;

Routine describe_routine(const catalog::Object& routine, const catalog::Catalog& catalog);
/// The types that a routine's parameters may have, and a value may not.
const std::map<std::string_view, ObjectNumber>& pseudo_types();

/// The default of a serial column whose sequence is written so.
std::string serial_default(const std::string& sequence);

}  // namespace tideline::sql::pg
