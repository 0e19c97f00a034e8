// The messages of PostgreSQL's logical replication, in version 1 of the pgoutput protocol.
#pragma once

#include <variant>

#include "core/values/type_oids.h"

namespace tideline::connectors::postgres {

/// A position in the WAL.
using Lsn = std::uint64_t;

Lsn parse_lsn(std::string_view text);
std::string format_lsn(Lsn lsn);

namespace pgoutput {

struct Keepalive {
    Lsn sent;  ///< Every transaction that committed before this has been sent.
    bool wants_reply;
};

struct Begin {
    bool operator==(const Begin&) const = default;

    Lsn commit = 0;
    std::uint64_t time = 0;  ///< Of the commit, in microseconds.
};

struct Commit {
    Lsn end;
};

/// Comes before the first change to a table, and again after its columns may have changed.
struct Relation {
    struct Attribute {
        bool operator==(const Attribute&) const = default;

        std::string name;
        Oid type;
        std::int32_t modifiers;
        bool is_in_identity = false;
    };

    bool operator==(const Relation&) const = default;

    Oid oid;
    std::vector<Attribute> columns;
};

struct Cell {
    /// Unchanged is a large value that an update did not touch.
    enum class Kind : std::uint8_t { Null, Unchanged, Text };
    Kind kind;
    std::string_view text;
};
using Tuple = std::vector<Cell>;

struct Change {
    Oid relation = 0;
    bool removes = false, adds = false;
    bool has_old_row = false;  ///< Only with REPLICA IDENTITY FULL.
    Tuple before,
        after;  ///< Otherwise `before` has only the key, and is empty if an update leaves that alone.
};

struct Truncate {
    std::vector<Oid> relations;
};

/// The first is for those that tell nothing of use.
using Message = std::variant<std::monostate, Keepalive, Begin, Commit, Relation, Change, Truncate>;

/// Of one CopyData, into which the result points. Throws if it is malformed.
Message decode(std::string_view bytes);
/// Says that everything before `durable` may be forgotten.
std::string encode_status(Lsn durable, bool wants_reply);

}  // namespace pgoutput
}  // namespace tideline::connectors::postgres
