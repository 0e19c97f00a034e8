#include "catalog/partition.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/spelling.h"
#include "core/values/order.h"
#include "core/values/text_form.h"

namespace tideline::catalog {
namespace {

using Limits = std::vector<Partition::Limit>;

int compare_limits(const Limits& a, const Limits& b, std::span<const Type> types) {
    for (std::size_t i = 0; i < types.size(); ++i) {
        if (a[i].infinity != 0 || b[i].infinity != 0) return a[i].infinity - b[i].infinity;
        if (const int order = compare_values(types[i], a[i].value, b[i].value)) return order;
    }
    return 0;
}

std::string constant_of(const Value& value, const Type& type, bool casts) {
    if (value.is_null()) return "NULL";
    const std::string text = format_value(type, value);
    if (casts) return quote_literal(text) + "::" + type.without_modifiers().short_name();
    return type.is(TypeId::Integer) && value.word() >= 0 ? text : quote_literal(text);
}

}  // namespace

bool Partition::takes(const Row& key, std::span<const Type> key_types) const {
    if (strategy == PartitionStrategy::Hash)
        return std::cmp_equal(partition_hash(key, key_types) % modulus, remainder);
    if (strategy == PartitionStrategy::List) {
        return std::ranges::any_of(list, [&](const Value& member) {
            return member.is_null() || key[0].is_null() ? member.is_null() == key[0].is_null()
                                                        : compare_values(key_types[0], member, key[0]) == 0;
        });
    }
    if (!strategy || std::ranges::any_of(key, &Value::is_null)) return false;
    Limits point;
    for (const Value& value : key) point.push_back({0, value});
    return compare_limits(from, point, key_types) <= 0 && compare_limits(point, to, key_types) < 0;
}

bool Partition::overlaps(const Partition& other, std::span<const Type> key_types) const {
    if (!strategy || !other.strategy) return strategy == other.strategy;
    if (strategy == PartitionStrategy::Hash)
        return (remainder - other.remainder) % std::gcd(modulus, other.modulus) == 0;
    if (strategy == PartitionStrategy::List)
        return std::ranges::any_of(list,
                                   [&](const Value& member) { return other.takes({member}, key_types); });
    return compare_limits(from, other.to, key_types) < 0 && compare_limits(other.from, to, key_types) < 0;
}

bool Partition::is_empty_range(std::span<const Type> key_types) const {
    return strategy == PartitionStrategy::Range && compare_limits(from, to, key_types) >= 0;
}

std::string Partition::bound_to_sql(bool casts) const {
    if (!strategy) return "DEFAULT";
    if (strategy == PartitionStrategy::Hash)
        return fmt::format("FOR VALUES WITH (modulus {}, remainder {})", modulus, remainder);
    const auto listed = [&](const Limits& limits) {
        std::vector<std::string> items;
        for (const auto& [infinity, value] : limits) {
            const char* endless = infinity < 0 ? "MINVALUE" : "MAXVALUE";
            items.push_back(infinity != 0
                                ? endless
                                : constant_of(value, types[std::min(items.size(), types.size() - 1)], casts));
        }
        return fmt::format("({})", fmt::join(items, ", "));
    };
    if (strategy == PartitionStrategy::Range) return "FOR VALUES FROM " + listed(from) + " TO " + listed(to);
    Limits members;
    for (const Value& value : list) members.push_back({0, value});
    return "FOR VALUES IN " + listed(members);
}

}  // namespace tideline::catalog
