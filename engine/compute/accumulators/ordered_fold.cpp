#include "compute/accumulators/accumulators.h"
#include "compute/ordered_groups.h"

namespace tideline::compute {
namespace {

class OrderedFold final : public expr::Accumulator {
public:
    OrderedFold(const expr::AggregateFunction& function, const std::vector<Type>& inputs,
                std::size_t arguments, const std::vector<SortKey>& order)
        : function_(function),
          argument_types_(inputs.begin(), inputs.begin() + static_cast<std::ptrdiff_t>(arguments)),
          rows_(inputs, order.empty() ? ascending(arguments) : order),
          block_(argument_types_) {}

    void resize(std::size_t /*count*/) override {}

    void update(std::span<const GroupId> groups, ColumnRefs arguments, std::span<const Diff> diffs) override {
        rows_.absorb(groups, {arguments, diffs});
        // Insertions wait, so that many can be sorted at once. Retractions free their memory now.
        if (std::ranges::any_of(diffs, [](Diff diff) { return diff < 0; })) rows_.settle();
    }

    void results(std::span<const GroupId> groups, Column& out, expr::RowErrors& errors) override {
        rows_.settle();
        const LocalZone zone(function_.zone);
        for (std::uint32_t i = 0; i < groups.size(); ++i) {
            matches_.clear();
            for (const Slot row : rows_.members(groups[i])) matches_.push_back({row, rows_.count(row)});
            block_.clear();
            rows_.unpack(matches_, block_);
            try {
                out.push(function_.fold({block_.chunk(), argument_types_}));
            } catch (const Error& error) {
                errors.push_back({i, error});
                out.push_null();
            }
        }
    }

    std::size_t memory() const override { return rows_.memory() + block_.memory(); }

private:
    static std::vector<SortKey> ascending(std::size_t columns) {
        std::vector<SortKey> order(columns);
        for (std::uint32_t column = 0; column < columns; ++column) order[column].column = column;
        return order;
    }

    const expr::AggregateFunction& function_;
    std::vector<Type> argument_types_;
    OrderedGroups rows_;
    Buffer<Match> matches_;
    Block block_;
};

}  // namespace

AccumulatorPtr make_ordered_fold(const expr::AggregateFunction& function, const std::vector<Type>& inputs,
                                 std::size_t arguments, const std::vector<SortKey>& order) {
    return std::make_unique<OrderedFold>(function, inputs, arguments, order);
}

}  // namespace tideline::compute
