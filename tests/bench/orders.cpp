#include "bench/orders.h"

#include "core/values/numbers/short_numeric.h"

namespace tideline::bench {

std::string_view name_of(View view) {
    return std::array{"sum", "join", "max"}.at(static_cast<std::size_t>(view));
}

std::string query_of(View view) {
    return std::array{"SELECT customer, count(*), sum(amount) FROM orders GROUP BY customer",
                      "SELECT region, count(*), sum(amount) FROM orders o JOIN customers c ON c.id = "
                      "o.customer GROUP BY region",
                      "SELECT customer, max(amount) FROM orders GROUP BY customer"}
        .at(static_cast<std::size_t>(view));
}

Blocks order_changes(std::uint32_t first, std::uint32_t count) {
    Blocks blocks;
    for (const std::uint32_t end = first + count; first < end;) {
        const std::size_t size = std::min<std::size_t>(kBlockRows, end - first);
        auto block = std::make_shared<Block>(std::vector<Column>(3));
        Word* ids = block->column(0).extend_words(size);
        Word* customers = block->column(1).extend_words(size);
        Word* amounts = block->column(2).extend_words(size);
        Diff* diffs = block->diffs().extend(size);
        for (std::size_t row = 0; row < size; ++row) {
            const OrderChange change(first++);
            ids[row] = change.id;
            customers[row] = change.customer;
            amounts[row] = change.amount;
            diffs[row] = change.diff;
        }
        blocks.push_back(std::move(block));
    }
    return blocks;
}

Blocks all_customers() {
    BlockWriter rows({TypeId::BigInt, TypeId::BigInt});
    for (Word id = 0; id < kCustomers; ++id) rows.push({Value(id), Value(id % kRegions)});
    return rows.take();
}

std::uint64_t fingerprint(const Blocks& changes) {
    std::uint64_t total = 0;
    for (const BlockPtr& block : changes) {
        const bool has_sum = block->width() == 3;
        for (std::size_t row = 0; row < block->size(); ++row) {
            const Word sum = has_sum ? ShortNumeric(block->column(2).bytes(row)).coefficient : 0;
            total += fingerprint(block->column(0).word(row), block->column(1).word(row), sum) *
                     block->diffs()[row];
        }
    }
    return total;
}

std::uint64_t expected_fingerprint(View view, std::uint32_t changes) {
    struct Group {
        Word count = 0, sum = 0, greatest = 0;
    };
    std::vector<Group> groups(kCustomers);
    const std::uint32_t oldest = changes / 2;
    for (std::uint32_t id = oldest; id < kOrders + changes - oldest; ++id) {
        const OrderChange order(id < kOrders ? id : 2 * id - kOrders);
        Group& group = groups[view == View::Join ? order.customer % kRegions : order.customer];
        group = {group.count + 1, group.sum + order.amount, std::max(group.greatest, order.amount)};
    }
    std::uint64_t total = 0;
    for (Word key = 0; key < kCustomers; ++key) {
        const auto [count, sum, greatest] = groups[key];
        if (count > 0) total += view == View::Max ? fingerprint(key, greatest) : fingerprint(key, count, sum);
    }
    return total;
}

}  // namespace tideline::bench
