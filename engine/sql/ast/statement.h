// Statements as written: PostgreSQL's, and the streaming ones.
#pragma once

#include "sql/ast/sink.h"
#include "sql/ast/source.h"

namespace tideline::sql::ast {

enum class ObjectKind : std::uint8_t {
    Table,
    Source,
    View,
    MaterializedView,
    Index,
    Sink,
    Schema,
    Timeline,
    Cluster,
    Replica,  ///< Its name has its cluster in place of a schema.
};

// Reading

struct SelectStatement {
    QueryPtr query;
    ExprPtr as_of;
};

/// `SUBSCRIBE name` arrives as `SELECT * FROM name`.
struct Subscribe {
    enum class Envelope : std::uint8_t { None, Upsert, Debezium };
    QueryPtr query;
    Envelope envelope = Envelope::None;
    std::vector<Name> key;
    Options options;
    ExprPtr as_of, up_to;
};

/// Of a query; `EXPLAIN [MATERIALIZED] VIEW v` and `EXPLAIN INDEX i` give `object` instead.
struct Explain {
    bool timestamp = false;   ///< `EXPLAIN TIMESTAMP FOR`
    bool maintained = false;  ///< Of a SUBSCRIBE, or of CREATE MATERIALIZED VIEW.
    SelectStatement select;
    std::optional<Name> object;
};

/// `SHOW [FULL] SOURCES [FROM schema or, for indexes, ON object] [LIKE 'p']`; no kind for `SHOW OBJECTS`.
struct ShowObjects {
    std::optional<ObjectKind> kind;
    std::optional<Name> from;
    std::optional<std::string> like;
    std::optional<Name> cluster;
};

struct ShowCreate {
    ObjectKind kind;
    Name name;
};

struct ShowColumns {
    Name relation;
};

// Writing

struct Assignment {
    Name column;
    ExprPtr value;
};

struct OnConflict {
    std::vector<Name> columns;
    std::string constraint;
    std::vector<Assignment> assignments;  ///< None for DO NOTHING.
    ExprPtr where;
};

/// What INSERT, UPDATE and DELETE have in common.
struct Write {
    With with;
    Name table;
    std::string alias;
    std::vector<SelectItem> returning;
};

struct Insert : Write {
    std::vector<Name> columns;
    QueryPtr source;  ///< Null for DEFAULT VALUES.
    std::optional<OnConflict> on_conflict;
};

struct Update : Write {
    std::vector<Assignment> assignments;  ///< `SET (a, b) = (x, y)` arrives as two.
    std::vector<FromPtr> from;
    ExprPtr where;
};

struct Delete : Write {
    std::vector<FromPtr> from;  ///< USING
    ExprPtr where;
};

struct Truncate {
    std::vector<Name> tables;
    bool restarts_identity = false;
};

struct CopyFrom {
    Name table;
    std::vector<Name> columns;
    std::optional<std::string> path;  ///< Nothing for STDIN.
    Options options;
};

/// `COPY t (a, b) TO` arrives as `SELECT a, b FROM t`.
struct CopyTo {
    std::variant<SelectStatement, Subscribe> source;
    std::optional<std::string> path;  ///< Nothing for STDOUT.
    Options options;
};

// Defining

/// A table's constraint, whether written beside a column or after them all.
struct Constraint {
    enum class Kind : std::uint8_t { PrimaryKey, Unique, Check };
    Kind kind;
    std::string name;
    std::vector<Name> columns;  ///< For a CHECK beside a column, that column.
    ExprPtr check;
    Position position;
    std::string check_text{};  ///< With its parentheses.
};

struct CreateTable : Create {
    std::vector<ColumnDefinition> columns;
    std::vector<Constraint> constraints;
    std::optional<Watermark> watermark{};
    bool is_append_only = false;
};

struct CreateTableAs : Create {
    std::vector<Name> columns;
    QueryPtr query;
    bool with_data = true;
};

struct CreateView : Create {
    bool materialized = false;
    std::vector<std::string> columns;
    std::optional<Name> cluster;
    QueryPtr query;
};

struct CreateIndex : Create {
    Name relation;
    std::optional<Exprs> key;  ///< Nothing for CREATE DEFAULT INDEX.
    bool unique = false;
    std::optional<Name> cluster;
};

struct CreateSchema : Create {};
struct CreateTimeline : Create {};
struct CreateCluster : Create {};
struct CreateReplica : Create {};

struct Drop {
    ObjectKind kind;
    std::vector<Name> names;
    bool if_exists = false;
    bool cascade = false;
};

struct Rename {
    ObjectKind kind;
    bool if_exists = false;
    Name name, new_name;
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
    using Action = std::variant<AddColumn, DropColumn, RenameColumn, SetType, SetDefault, SetNotNull,
                                AddConstraint, DropConstraint, RenameConstraint>;

    Name name;
    bool if_exists = false;
    std::vector<Action> actions{};
};

struct AlterCluster {
    Name name;
    Options options;
};

struct PauseSource {
    Name name;
    bool paused;
};

/// `ALTER SOURCE name SET (…)`, whose options take the place of its pace.
struct PaceSource {
    Name name;
    Options options;  ///< None for `RESET`.
};

struct RestartSource {
    Name name;
};

/// `ALTER SYSTEM SET`; or `RESET`, which has no value.
struct AlterSystem {
    Name setting;
    std::optional<std::string> value;
};

struct CallProcedure {
    Name name;
    Exprs arguments;
    std::vector<Name> argument_names;  ///< Empty where one is given by its place.
};

// The session

struct TransactionControl {
    enum class Kind : std::uint8_t { Begin, Commit, Rollback, Savepoint, Release, RollbackTo };
    Kind kind;
    bool read_only = false;
    std::string savepoint;
};

/// Also RESET and `SET … TO DEFAULT`, which have no value. `RESET ALL` has the name "all".
/// `SET TRANSACTION ISOLATION LEVEL x` sets "transaction_isolation". A list is joined with ", ".
struct SetVariable {
    std::string name;
    std::optional<std::string> value;
    bool local = false;
};

struct ShowVariable {
    std::string name;
};

struct DeclareCursor {
    std::string name;
    std::variant<SelectStatement, Subscribe> source;
};

struct Fetch {
    std::string cursor;
    std::optional<std::size_t> count = 1;  ///< Nothing for ALL.
    Options options;
};

struct CloseCursor {
    std::string name;  ///< Empty for ALL.
};

struct Deallocate {
    std::string name;  ///< Empty for ALL.
};

struct DiscardAll {};

struct Statement {
    template <class Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }

    std::variant<SelectStatement, Subscribe, Explain, ShowObjects, ShowCreate, ShowColumns, Insert, Update,
                 Delete, Truncate, CopyFrom, CopyTo, CreateTable, CreateTableAs, CreateView, CreateIndex,
                 CreateSource, CreateSink, CreateSchema, CreateTimeline, CreateCluster, CreateReplica, Drop,
                 Rename, AlterTable, AlterCluster, PaceSource, RestartSource, PauseSource, AlterSystem,
                 CallProcedure, TransactionControl, SetVariable, ShowVariable, DeclareCursor, Fetch,
                 CloseCursor, Deallocate, DiscardAll>
        node;
    std::string text;  ///< The user's own.
};

using StatementPtr = std::shared_ptr<const Statement>;

}  // namespace tideline::sql::ast
