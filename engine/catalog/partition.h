// Declarative partitions. A row is stored in its partition and also in each table above that, so reading any
// of them is like reading any other table.
#pragma once

#include "catalog/name.h"
#include "expr/expr.h"

namespace tideline::catalog {

enum class PartitionStrategy : std::uint8_t { Range, List, Hash };

struct Partitioning {
    PartitionStrategy strategy = PartitionStrategy::Range;
    expr::Exprs key;   ///< Over the table's columns, by position.
    std::string text;  ///< What follows PARTITION BY.
};

/// Which of its parent's rows a partition takes.
struct Partition {
    /// One column's part of a range's bound.
    struct Limit {
        int infinity = 0;  ///< -1 for MINVALUE, and 1 for MAXVALUE.
        Value value{};
    };

    /// `key` has the values of the parent's key. It is false for the default partition.
    bool takes(const Row& key, std::span<const Type> key_types) const;
    bool overlaps(const Partition& other, std::span<const Type> key_types) const;
    bool is_empty_range(std::span<const Type> key_types) const;
    /// As in `FOR VALUES IN ('a')`. With `casts` it can be read without knowing the parent.
    std::string bound_to_sql(bool casts) const;

    Name parent;
    std::optional<PartitionStrategy> strategy{};  ///< Nothing for the default partition.
    std::vector<Type> types{};                    ///< Of the values in the bounds.
    std::vector<Limit> from{}, to{};
    std::vector<Value> list{};
    Word modulus = 0;
    Word remainder = 0;
};

/// PostgreSQL's hash of a partition key, so that each row goes to the partition that a dump puts it in.
std::uint64_t partition_hash(const Row& key, std::span<const Type> types);
bool has_partition_hash(const Type& type);

}  // namespace tideline::catalog
