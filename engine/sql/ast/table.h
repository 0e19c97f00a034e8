// CREATE TABLE and ALTER TABLE, as written.
#pragma once

#include "sql/ast/create.h"

namespace tideline::sql::ast {

/// What follows REFERENCES.
struct Reference {
    enum class Action : std::uint8_t { NoAction, Restrict, Cascade, SetNull, SetDefault };

    Name table{};
    std::vector<std::string> columns{};
    Action on_update = Action::NoAction;
    Action on_delete = Action::NoAction;
    bool matches_fully = false;
    bool is_deferrable = false;
    bool is_initially_deferred = false;
};

/// A table's constraint, whether written beside a column or after them all.
struct Constraint {
    enum class Kind : std::uint8_t { PrimaryKey, Unique, Check, ForeignKey };
    Kind kind;
    std::string name;
    std::vector<Name> columns;  ///< For a CHECK beside a column, that column.
    ExprPtr check;
    Position position;
    std::string check_text{};  ///< With its parentheses.
    bool is_valid = true;
    bool nulls_are_equal = false;
    Reference reference{};
};

enum class PartitionStrategy : std::uint8_t { Range, List, Hash };

struct PartitionBy {
    PartitionStrategy strategy = PartitionStrategy::Range;
    Exprs key{};
    std::string text{};  ///< From its strategy on.
};

/// MINVALUE and MAXVALUE arrive as columns of those names.
struct PartitionBound {
    std::optional<PartitionStrategy> strategy{};  ///< Nothing for DEFAULT.
    Exprs from{}, to{}, list{};
    std::int64_t modulus = 0;
    std::int64_t remainder = 0;
    Position position{};
};

struct PartitionOf {
    Name parent;
    PartitionBound bound;
    /// PostgreSQL's form lists none, or only their constraints. The form that is saved lists them all.
    bool takes_columns = false;
};

struct CreateTable : Create {
    std::vector<ColumnDefinition> columns;
    std::vector<Constraint> constraints;
    std::optional<Watermark> watermark{};
    bool is_append_only = false;
    std::optional<PartitionBy> partition_by{};
    std::optional<PartitionOf> partition_of{};
    bool drops_on_commit = false;
};

/// Any form but RENAME TO.
struct AlterTable {
    struct AddColumn {
        ColumnDefinition column;
        std::vector<Constraint> constraints;
        bool if_not_exists = false;
    };
    struct DropColumn {
        std::string column;
        bool if_exists = false;
        bool cascade = false;
    };
    struct RenameColumn {
        std::string column, new_name;
    };
    struct SetType {
        std::string column;
        TypeName type;
        ExprPtr conversion;  ///< USING
        std::string collation{};
    };
    struct SetDefault {
        std::string column;
        ExprPtr value;  ///< Null for DROP DEFAULT.
        std::string text;
    };
    struct SetNotNull {
        std::string column;
        bool not_null = true;
    };
    struct AddConstraint {
        Constraint constraint;
    };
    struct DropConstraint {
        std::string constraint;
        bool if_exists = false;
        bool cascade = false;
    };
    struct RenameConstraint {
        std::string constraint, new_name;
    };
    struct ValidateConstraint {
        std::string constraint;
    };
    /// ADD, SET or DROP of an identity.
    struct SetIdentity {
        std::string column;
        std::optional<ColumnDefinition::Identity> identity{};  ///< Nothing to leave it as it is.
        SequenceOptions sequence{};
        bool adds = false;
        bool if_exists = false;
    };
    struct Attach {
        Name partition;
        PartitionBound bound;
    };
    struct Detach {
        Name partition;
    };
    /// A change of owner or of storage.
    struct Inert {};
    using Action = std::variant<AddColumn, DropColumn, RenameColumn, SetType, SetDefault, SetNotNull,
                                AddConstraint, DropConstraint, RenameConstraint, ValidateConstraint,
                                SetIdentity, Attach, Detach, Inert>;

    Name name;
    bool if_exists = false;
    std::vector<Action> actions{};
    bool is_only = false;    ///< It leaves the table's partitions alone.
    bool is_domain = false;  ///< ALTER DOMAIN arrives as actions on a column named `value`.
};

}  // namespace tideline::sql::ast
