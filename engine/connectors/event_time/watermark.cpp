#include "connectors/event_time/watermark.h"

#include <set>

#include "core/rows/consolidator.h"

namespace tideline::connectors {
namespace {

/// Parts blocks into the rows that are on time and those that are late, and shares any that has no late row.
class Sorter {
public:
    explicit Sorter(std::vector<Type> types) : types_(std::move(types)) {}

    void mark_late(std::size_t row, Word watermark) {
        late_.push_back(static_cast<std::uint32_t>(row));
        judged.lateness_marks.push_back(watermark);
    }

    void finish_block(const BlockPtr& rows) {
        if (late_.empty()) return judged.on_time.push_back(rows);
        std::vector<std::uint32_t> on_time;
        for (std::uint32_t row = 0, next = 0; row < rows->size(); ++row) {
            next < late_.size() && late_[next] == row ? void(++next) : on_time.push_back(row);
        }
        add(*rows, on_time, judged.on_time);
        add(*rows, std::exchange(late_, {}), judged.late);
    }

    JudgedRows judged;

private:
    void add(const Block& rows, Selection chosen, Blocks& out) const {
        if (chosen.empty()) return;
        auto block = std::make_shared<Block>(types_);
        block->append(rows.chunk(), chosen);
        out.push_back(std::move(block));
    }

    std::vector<Type> types_;
    std::vector<std::uint32_t> late_;
};

}  // namespace

std::optional<Watermark> Watermark::added_by(const Blocks& updates, const Type& time) {
    for (const BlockPtr& block : consolidate(types_of(catalog::watermark_columns(time)), updates)) {
        for (std::size_t i = 0; i < block->size(); ++i) {
            if (block->diffs()[i] < 0) continue;
            const Row row = block->row(i);
            return Watermark{row[0].word(), row[1].is_null() ? kInfinitePast : row[1].word(),
                             row[2].is_null() ? "" : row[2].bytes()};
        }
    }
    return {};
}

Blocks Watermark::replacing(const Watermark& earlier, const Type& time) const {
    if (*this == earlier) return {};
    BlockWriter writer(types_of(catalog::watermark_columns(time)));
    for (const Watermark* each : {&earlier, this}) {
        if (*each == Watermark()) continue;
        writer.push({Value(each->value),
                     each->forgotten_through == kInfinitePast ? Value() : Value(each->forgotten_through),
                     each->held_by.empty() ? Value() : Value(each->held_by)},
                    each == this ? 1 : -1);
    }
    return writer.take();
}

std::span<Word> RowTimes::of(const Block& rows) {
    expr::RowErrors errors;
    const Column& values = evaluator_.evaluate({rows.chunk().columns, rows.size()}, errors);
    times_.assign(values.words(), values.words() + rows.size());
    for (std::size_t row = 0; values.may_have_nulls() && row < rows.size(); ++row) {
        if (values.is_null(row)) times_[row] = kInfinitePast;
    }
    for (const expr::RowError& error : errors) times_[error.row] = kInfinitePast;
    return times_;
}

JudgedRows judge_together(const Blocks& rows, const catalog::EventTime& terms, const Schema& columns,
                          Word& watermark) {
    const Word before = watermark;
    RowTimes times(terms.time);
    RowTimes raises(terms.watermark);
    Sorter sorter(types_of(columns));
    for (const BlockPtr& block : rows) {
        const std::span<const Word> own = times.of(*block);
        const std::span<const Word> raised = raises.of(*block);
        for (std::size_t row = 0; row < block->size(); ++row)
            own[row] < before ? sorter.mark_late(row, before)
                              : void(watermark = std::max(watermark, raised[row]));
        sorter.finish_block(block);
    }
    return std::move(sorter.judged);
}

Judge::Judge(const catalog::EventTime& terms, const Schema& columns)
    : idle_timeout_(terms.idle_timeout),
      types_(types_of(columns)),
      times_(terms.time),
      raises_(terms.watermark) {}

JudgedRows Judge::judge(const Blocks& rows, const Provenance& provenance, Time now) {
    for (const std::string& name : provenance.partitions)
        partitions_.try_emplace(name, Partition{.last_heard = now});
    for (const auto& [name, length] : provenance.runs) partitions_.try_emplace(name);
    Sorter sorter(types_);
    auto next_run = provenance.runs.begin();
    Partition* partition = nullptr;
    std::size_t left = 0;
    Word others = kInfiniteFuture;
    for (const BlockPtr& block : rows) {
        const std::span<const Word> own = times_.of(*block);
        const std::span<const Word> raised = raises_.of(*block);
        for (std::size_t row = 0; row < block->size(); ++row, --left) {
            if (left == 0) {
                const bool has_runs = next_run != provenance.runs.end();
                partition = &partitions_[has_runs ? next_run->first : ""];
                *partition = {partition->watermark, now};
                left = has_runs ? (next_run++)->second : std::numeric_limits<std::size_t>::max();
                others = least_but(partition);
            }
            if (own[row] < watermark_) {
                sorter.mark_late(row, watermark_);
                continue;
            }
            partition->watermark = std::max(partition->watermark, raised[row]);
            watermark_ = std::max(watermark_, std::min(others, partition->watermark));
        }
        sorter.finish_block(block);
    }
    // A shard that has closed holds nothing back.
    const std::set<std::string_view> open(provenance.partitions.begin(), provenance.partitions.end());
    if (!open.empty() &&
        std::erase_if(partitions_, [&](const auto& each) { return !open.contains(each.first); }) > 0 &&
        least_but(nullptr) != kInfiniteFuture)
        watermark_ = std::max(watermark_, least_but(nullptr));
    return std::move(sorter.judged);
}

Word Judge::least_but(const Partition* own) const {
    Word least = kInfiniteFuture;
    for (const auto& [name, partition] : partitions_) {
        if (&partition != own && !partition.is_idle) least = std::min(least, partition.watermark);
    }
    return least;
}

/// Once all are idle, none is waited for, and so the greatest counts.
void Judge::note_idleness(Time now) {
    if (next_idleness() > now) return;
    Word greatest = kInfinitePast;
    for (auto& [name, partition] : partitions_) {
        partition.is_idle = partition.last_heard + idle_timeout_ <= now;
        greatest = std::max(greatest, partition.watermark);
    }
    watermark_ = std::max(watermark_, std::min(greatest, least_but(nullptr)));
}

void Judge::excuse(Time from, Time now) {
    for (auto& [name, partition] : partitions_)
        partition.last_heard = now - (from - std::min(from, partition.last_heard));
}

Time Judge::next_idleness() const {
    Time next = kEndOfTime;
    for (const auto& [name, partition] : partitions_) {
        if (idle_timeout_ > 0 && !partition.is_idle)
            next = std::min(next, partition.last_heard + idle_timeout_);
    }
    return next;
}

std::string Judge::held_by() const {
    const Word least = least_but(nullptr);
    for (const auto& [name, partition] : partitions_) {
        if (partitions_.size() > 1 && !partition.is_idle && partition.watermark == least) return name;
    }
    return {};
}

void Judge::save(PositionWriter& position) const {
    position.number(watermark_).number(partitions_.size());
    for (const auto& [name, partition] : partitions_) position.text(name).number(partition.watermark);
}

void Judge::restore(PositionReader& position, Time now) {
    watermark_ = static_cast<Word>(position.number());
    partitions_.clear();
    for (std::uint64_t left = position.number(); left > 0; --left) {
        Partition& partition = partitions_[position.text()];
        partition = {static_cast<Word>(position.number()), now};
    }
}

}  // namespace tideline::connectors
