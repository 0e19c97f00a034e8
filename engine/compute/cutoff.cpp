#include "compute/cutoff.h"

#include "core/overloaded.h"
#include "core/values/numbers/short_numeric.h"

namespace tideline::compute {

Cutoff::Cutoff(std::span<const Type> types, std::span<const SortKey> order)
    : key_(order.empty() ? SortKey() : order.front()),
      type_(types[key_.column]),
      goes_by_bits_(order.empty()) {}

bool Cutoff::excludes(Datum value) const {
    if (!last_wanted_) return false;
    return goes_by_bits_ ? value > Datum(*last_wanted_)
                         : compare_for_sort(type_, key_, value, *last_wanted_) > 0;
}

/// Calls `work` with a function that says whether a row is excluded.
template <class Work>
auto Cutoff::with_test(const Column& values, Work work) const {
    const bool has_no_nulls = last_wanted_ && !last_wanted_->is_null() && !values.may_have_nulls();
    const bool goes_by_words =
        goes_by_bits_ ? values.physical() == Physical::Word : type_.is_integer() || type_.has_date();
    if (has_no_nulls && goes_by_words) {
        // Inverting both sides reverses their order.
        const Word flip = key_.descending ? -1 : 0;
        return work([words = values.words(), flip, last = last_wanted_->word() ^ flip](std::size_t row) {
            return (words[row] ^ flip) > last;
        });
    }
    if (has_no_nulls && !goes_by_bits_ && type_.is(TypeId::Numeric)) {
        return work([&, sign = key_.descending ? -1 : 1](std::size_t row) {
            return sign * compare_encoded_numerics(values.bytes(row), last_wanted_->bytes()) > 0;
        });
    }
    return work([&](std::size_t row) { return excludes(values.datum(row)); });
}

bool Cutoff::excludes_all(const Column& values) const {
    return with_test(values, [size = values.size()](auto is_excluded) {
        std::size_t row = 0;
        while (row < size && is_excluded(row)) ++row;
        return row == size;
    });
}

void Cutoff::choose(const Column& values, Buffer<std::uint32_t>& rows) const {
    rows.clear();
    with_test(values, [&](auto is_excluded) {
        for (std::uint32_t row = 0; row < values.size(); ++row) {
            if (!is_excluded(row)) rows.push_back(row);
        }
    });
}

std::vector<std::pair<plan::NodeId, std::uint32_t>> origins_of(const plan::Plan& plan, plan::NodeId node,
                                                               std::uint32_t column) {
    std::vector<std::size_t> readers(plan.nodes.size());
    for (const plan::Node& each : plan.nodes) {
        for (const plan::NodeId input : each.inputs) ++readers[input];
    }
    std::vector<std::pair<plan::NodeId, std::uint32_t>> origins;
    struct Source {
        plan::NodeId node;
        std::uint32_t place;
        bool may_fail_later;
    };
    std::vector<Source> pending{{node, column, false}};
    while (!pending.empty()) {
        const Source source = pending.back();
        const plan::NodeId id = source.node;
        const std::uint32_t place = source.place;
        pending.pop_back();
        if (readers[id] > 1) continue;
        const std::vector<plan::NodeId>& inputs = plan.nodes[id].inputs;
        const auto follow = [&](plan::NodeId input, std::uint32_t from, bool may_fail) {
            pending.push_back({input, from, may_fail || source.may_fail_later});
        };
        std::visit(
            Overloaded{
                [&](const plan::Scan&) {
                    if (!source.may_fail_later) origins.emplace_back(id, place);
                },
                [&](const plan::Map& map) {
                    if (map.outputs[place]->is(expr::Kind::Column) && !map.is_random())
                        follow(inputs.front(), map.outputs[place]->column,
                               expr::can_any_fail(map.filters) || expr::can_any_fail(map.outputs));
                },
                [&](const plan::FlatMap& flat_map) {
                    if (place < flat_map.kept.size()) follow(inputs.front(), flat_map.kept[place], true);
                    if (flat_map.ordinality && place + 1 == plan.nodes[id].columns.size())
                        origins.emplace_back(id, place);
                },
                [&](const plan::Join& join) {
                    if (inputs.size() < 2 || join.left.preserved || join.right.preserved || join.left.lower)
                        return;
                    const std::uint32_t paired = join.outputs[place];
                    const auto left = static_cast<std::uint32_t>(join.left.columns.size());
                    follow(inputs[paired < left ? 0 : 1], paired < left ? paired : paired - left,
                           expr::can_any_fail(join.filters));
                },
                [&](const plan::Union&) {
                    for (const plan::NodeId input : inputs) follow(input, place, false);
                },
                // One before a top-k has a cutoff of its own, which moves sooner.
                [&](const plan::Exchange& exchange) {
                    if (!exchange.top) follow(inputs.front(), place, false);
                },
                [](const auto&) {},
            },
            plan.nodes[id].op);
    }
    return origins;
}

}  // namespace tideline::compute
