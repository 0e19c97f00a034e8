#include <absl/container/btree_map.h>

#include "compute/accumulators/accumulators.h"
#include "compute/ordered_groups.h"
#include "core/error.h"

namespace tideline::compute {
namespace {

/// For types whose words sort as their values do.
class WordExtremum final : public expr::Accumulator {
public:
    explicit WordExtremum(bool greatest) : greatest_(greatest) {}

    void resize(std::size_t count) override { groups_.resize(count); }

    void update(std::span<const GroupId> groups, ColumnRefs arguments, std::span<const Diff> diffs) override {
        const Column& values = *arguments.front();
        for (std::size_t i = 0; i < groups.size(); ++i) {
            if (values.is_null(i)) continue;
            auto& counts = groups_[groups[i]];
            const auto [entry, is_new] = counts.try_emplace(values.word(i), 0);
            entries_ += is_new ? 1 : 0;
            entry->second += diffs[i];
            if (entry->second != 0) continue;
            counts.erase(entry);
            --entries_;
        }
    }

    void results(std::span<const GroupId> groups, Column& out, expr::RowErrors& /*errors*/) override {
        for (const GroupId group : groups) {
            const auto& counts = groups_[group];
            if (counts.empty()) {
                out.push_null();
            } else {
                out.push_word(greatest_ ? counts.rbegin()->first : counts.begin()->first);
            }
        }
    }

    std::size_t memory() const override {
        return groups_.size() * sizeof(Counts) + entries_ * 3 * sizeof(Word);
    }

private:
    using Counts = absl::btree_map<Word, Diff>;

    bool greatest_;
    std::vector<Counts> groups_;
    std::size_t entries_ = 0;
};

class OrderedExtremum final : public expr::Accumulator {
public:
    OrderedExtremum(const Type& type, bool greatest) : values_({type}, {SortKey{0, greatest, false}}) {}

    void resize(std::size_t /*count*/) override {}

    void update(std::span<const GroupId> groups, ColumnRefs arguments, std::span<const Diff> diffs) override {
        values_.absorb(groups, {arguments, diffs});
        values_.settle();
    }

    void results(std::span<const GroupId> groups, Column& out, expr::RowErrors& /*errors*/) override {
        for (const GroupId group : groups) {
            const auto& members = values_.members(group);
            out.push(members.empty() ? Datum{} : values_.datum(*members.begin(), 0));
        }
    }

    std::size_t memory() const override { return values_.memory(); }

private:
    OrderedGroups values_;
};

class ExtremumOfInsertions final : public expr::Accumulator {
public:
    ExtremumOfInsertions(Type type, bool greatest) : type_(std::move(type)), order_{0, greatest, false} {}

    void resize(std::size_t count) override { extremes_.resize(count); }

    /// Of equal values it takes the spelling that an ordered set would put first.
    void update(std::span<const GroupId> groups, ColumnRefs arguments, std::span<const Diff> diffs) override {
        for (std::size_t i = 0; i < groups.size(); ++i) {
            ensure(diffs[i] >= 0, "an extremum of insertions gets no retraction");
            const Datum value = arguments.front()->datum(i);
            Value& extreme = extremes_[groups[i]];
            const int order = compare_for_sort(type_, order_, value, Datum(extreme));
            if (diffs[i] > 0 && (order < 0 || (order == 0 && value < Datum(extreme)))) extreme = Value(value);
        }
    }

    void results(std::span<const GroupId> groups, Column& out, expr::RowErrors& /*errors*/) override {
        for (const GroupId group : groups) out.push(extremes_[group]);
    }

    std::size_t memory() const override { return extremes_.size() * sizeof(Value); }

private:
    Type type_;
    SortKey order_;
    std::vector<Value> extremes_;
};

}  // namespace

AccumulatorPtr make_extremum(const Type& type, bool greatest) {
    if (type.physical() == Physical::Word && !type.is_float())
        return std::make_unique<WordExtremum>(greatest);
    return std::make_unique<OrderedExtremum>(type, greatest);
}

AccumulatorPtr make_extremum_of_insertions(const Type& type, bool greatest) {
    return std::make_unique<ExtremumOfInsertions>(type, greatest);
}

}  // namespace tideline::compute
