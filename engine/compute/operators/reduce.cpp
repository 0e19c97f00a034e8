// GROUP BY and DISTINCT. A group's result is noted when a time first touches it, and replaced, if it
// differs, once that time is complete.

#include "compute/aggregator.h"
#include "compute/operators/operators.h"
#include "compute/row_filter.h"

namespace tideline::compute {
namespace {

class ReduceRows final : public Operator {
public:
    ReduceRows(const plan::Reduce& reduce, const OperatorContext& context)
        : key_(reduce.key),
          is_total_(reduce.key.empty() && !reduce.is_distinct && context.group.worker == 0),
          groups_(choose_types(context.input, key_)),
          packed_(choose_types(context.input, key_)),
          before_{make_columns(std::span(context.output).subspan(key_.size()))},
          after_(before_),
          out_(context.output) {
        for (std::size_t place = 0; place < reduce.aggregates.size(); ++place) {
            const plan::Aggregate& call = reduce.aggregates[place];
            if (call.function->name == "count" && call.arguments.empty() && !call.filter) {
                row_counts_.push_back(place);
            } else {
                aggregators_.emplace_back(call, context.input, context.gets_only_insertions);
                places_.push_back(place);
            }
        }
        if (!is_total_) return;
        // The one group exists from the start, though nothing has been said about it yet.
        packed_.pack(ColumnRefs{}, 1);
        groups_.intern(packed_, slots_);
        for (Aggregator& aggregator : aggregators_) aggregator.resize(1);
        groups_[0].touched = true;
        touched_.push_back({0, kAbsent});
    }

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& step) override {
        if (is_total_) {
            slots_.assign(chunk.size(), 0);
        } else {
            packed_.pack(chunk, key_);
            groups_.intern(packed_, slots_);
            for (Aggregator& aggregator : aggregators_) aggregator.resize(groups_.slot_limit());
        }

        const std::size_t known = touched_.size();
        Noted* next = touched_.extend(chunk.size());
        for (const Slot slot : slots_) {
            *next = {slot, kAbsent};
            next += std::exchange(groups_[slot].touched, true) ? 0 : 1;
        }
        touched_.resize(next - touched_.begin());
        note_results(std::span(touched_).subspan(known), before_, -1, step);

        for (std::size_t i = 0; i < chunk.size(); ++i) groups_[slots_[i]].rows += chunk.diffs[i];
        for (Aggregator& aggregator : aggregators_) aggregator.update(slots_, chunk);
        return {};
    }

    bool has_pending() const override { return !touched_.empty(); }

    Emissions complete(Step& step) override {
        constexpr std::size_t kGroupsPerBlock = kBlockRows / 2;
        for (std::size_t start = 0; start < touched_.size(); start += kGroupsPerBlock) {
            co_yield replace_results({&touched_[start], std::min(kGroupsPerBlock, touched_.size() - start)},
                                     step);
        }
        touched_.clear();
        before_.clear();
    }

    std::size_t memory() const override {
        std::size_t total = groups_.memory() + touched_.memory();
        for (const Aggregator& aggregator : aggregators_) total += aggregator.memory();
        return total;
    }

private:
    static constexpr std::uint32_t kAbsent = ~std::uint32_t{0};

    struct Group {
        Diff rows;
        bool touched;
    };
    /// A group, and where its result is in some Results; absent if it is empty or an error.
    struct Noted {
        Slot group;
        std::uint32_t result;
    };
    struct Results {
        void clear() {
            for (Column& column : columns) column.clear();
            size = 0;
        }
        std::vector<Column> columns;
        std::uint32_t size = 0;
    };

    void note_results(std::span<Noted> groups, Results& results, Diff sign, Step& step) {
        const std::uint32_t first = results.size;
        present_.resize(groups.size());
        std::uint32_t count = 0;
        for (auto& [group, result] : groups) {
            const bool exists = is_total_ || groups_[group].rows != 0;
            result = exists ? first + count : kAbsent;
            present_[count] = group;
            count += exists ? 1 : 0;
        }
        present_.resize(count);
        results.size += count;
        if (present_.empty()) return;
        for (const std::size_t place : row_counts_) {
            Word* counts = results.columns[place].extend_words(present_.size());
            for (const Slot group : present_) *counts++ = groups_[group].rows;
        }
        for (std::size_t i = 0; i < aggregators_.size(); ++i)
            aggregators_[i].results(present_, results.columns[places_[i]], errors_);
        if (errors_.empty()) return;
        keep_first_errors(errors_);
        for (const auto& [row, error] : errors_) {
            step.errors.add(error, sign);
            std::ranges::find(groups, first + row, &Noted::result)->result = kAbsent;
        }
        errors_.clear();
    }

    /// Lists the groups whose `current_` result is not their `old` one.
    void find_changes(std::span<const Noted> old) {
        changed_.clear();
        kept_.resize(old.size());
        rows_.resize(old.size());
        later_rows_.resize(old.size());
        std::size_t kept = 0;
        for (std::uint32_t i = 0; i < old.size(); ++i) {
            if (old[i].result != kAbsent && current_[i].result != kAbsent) {
                kept_[kept] = i;
                rows_[kept] = old[i].result;
                later_rows_[kept++] = current_[i].result;
            } else if (old[i].result != current_[i].result) {
                changed_.push_back(i);
            }
        }
        differs_.assign(kept, false);
        for (std::size_t c = 0; c < before_.columns.size(); ++c)
            before_.columns[c].mark_differences({rows_.data(), kept}, after_.columns[c], later_rows_,
                                                differs_.data());
        std::uint32_t* next = changed_.extend(kept);
        for (std::size_t i = 0; i < kept; ++i) {
            *next = kept_[i];
            next += differs_[i] ? 1 : 0;
        }
        changed_.resize(next - changed_.begin());
    }

    Chunk replace_results(std::span<const Noted> old, Step& step) {
        current_.clear();
        current_.append(old);
        after_.clear();
        note_results(current_, after_, 1, step);
        find_changes(old);
        out_.clear();
        emit(old, before_, -1);
        emit(current_, after_, 1);
        for (const auto& [group, result] : old) {
            groups_[group].touched = false;
            if (groups_[group].rows == 0 && !is_total_) groups_.erase(group);
        }
        return out_.chunk();
    }

    void emit(std::span<const Noted> groups, const Results& results, Diff diff) {
        present_.resize(changed_.size());
        rows_.resize(changed_.size());
        std::size_t count = 0;
        for (const auto index : changed_) {
            present_[count] = groups[index].group;
            rows_[count] = groups[index].result;
            count += groups[index].result == kAbsent ? 0 : 1;
        }
        present_.resize(count);
        rows_.resize(count);
        groups_.unpack(present_, out_.columns().first(key_.size()));
        for (std::size_t i = 0; i < results.columns.size(); ++i) {
            out_.column(key_.size() + i).append(results.columns[i], rows_);
        }
        out_.diffs().resize(out_.size() + rows_.size(), diff);
    }

    const plan::Columns& key_;
    bool is_total_;
    RowTable<Group> groups_;
    std::vector<Aggregator> aggregators_;
    // The places among the results of each of those, and of each count(*), which a group knows already.
    std::vector<std::size_t> places_, row_counts_;

    PackedRows packed_;
    Buffer<Noted> touched_, current_;
    Results before_, after_;
    Buffer<Slot> slots_, present_;
    Buffer<std::uint32_t> changed_, kept_, rows_, later_rows_;
    Buffer<bool> differs_;
    expr::RowErrors errors_;
    Block out_;
};

}  // namespace

OperatorPtr make_operator(const plan::Reduce& reduce, const OperatorContext& context) {
    return std::make_unique<ReduceRows>(reduce, context);
}

}  // namespace tideline::compute
