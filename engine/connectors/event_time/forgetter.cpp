#include "connectors/event_time/forgetter.h"

#include "core/rows/consolidator.h"

namespace tideline::connectors {

void for_each_kept(const std::vector<Delta>& history, const Schema& columns,
                   const std::function<void(const BlockPtr&, Time)>& visit) {
    const std::vector<Type> types = types_of(columns);
    RetractionFilter retractions(types);
    for (const Delta& delta : history) {
        for (const BlockPtr& block : delta.blocks) retractions.note(block->chunk());
    }
    for (const Delta& delta : history) {
        for (const BlockPtr& block : delta.blocks) {
            const Chunk kept = retractions.filter(block->chunk());
            if (kept.diffs.data() == block->diffs().data()) {
                visit(block, delta.time);
            } else if (!kept.empty()) {
                const auto rest = std::make_shared<Block>(types);
                rest->append(kept);
                visit(rest, delta.time);
            }
        }
    }
}

Forgetter::Forgetter(const catalog::EventTime& terms, const Schema& columns,
                     const std::vector<Delta>& history)
    : retention_(terms.retained_ticks()), schedule_(types_of(columns)) {
    if (terms.column) times_.emplace(terms.time);
    for_each_kept(history, columns, [this](const BlockPtr& rows, Time arrival) { add(rows, arrival); });
}

void Forgetter::add(const BlockPtr& rows, Time arrival) {
    times_ ? schedule_.add(rows, times_->of(*rows), -1)
           : schedule_.add(rows, std::vector(rows->size(), static_cast<Word>(arrival)), -1);
}

std::optional<Word> Forgetter::next_due() const {
    const std::optional<Word> time = schedule_.next();
    return time && *time < kInfiniteFuture - retention_ ? std::optional(*time + retention_) : std::nullopt;
}

Blocks Forgetter::take_due(Word reading, Word& forgotten_through) {
    if (reading < kInfinitePast + retention_) return {};
    return schedule_.take_through(reading - retention_, forgotten_through);
}

}  // namespace tideline::connectors
