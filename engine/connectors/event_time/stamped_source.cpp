// A WATERMARK or RETAIN ROWS on a timeline that follows the clock. A commit forgets only the rows that were
// due before it, so the windows that its own rows close are whole.

#include "connectors/event_time/event_source.h"
#include "connectors/event_time/forgetter.h"

namespace tideline::connectors {
namespace {

class StampedSource final : public EventSource {
public:
    using EventSource::EventSource;

private:
    void restore(const std::optional<Resumption>& resumption) override {
        for (std::size_t i = 0; i < relations().size(); ++i) {
            const SourceRelation& relation = relations()[i];
            if (!relation.event_time.forgets()) continue;
            forgetters_.try_emplace(i, relation.event_time, relation.columns,
                                    resumption ? resumption->histories.at(i) : std::vector<Delta>());
        }
        if (!resumption) return;
        PositionReader position(resumption->position);
        restore_state(position);
        if (timed())
            shown_ = Watermark::added_by(resumption->contents.back().blocks, terms().time->type)
                         .value_or(Watermark());
    }

    void pass_on(SourceUpdates updates, const Provenance& provenance, Task accepted) override {
        if (timed()) {
            JudgedRows judged = judge(updates[*timed()], provenance);
            updates[*timed()].blocks = std::move(judged.on_time);
            updates[updates.size() - 2].blocks = std::move(judged.late);
        }
        std::map<std::size_t, Blocks> arrivals;
        Word forgotten_through = shown_.forgotten_through;
        for (auto& [relation, forgetter] : forgetters_) {
            arrivals[relation] = updates[relation].blocks;
            Word of_arrivals = kInfinitePast;
            if (!has_ended())
                std::ranges::move(forgetter.take_due(reading(relation),
                                                     timed() == relation ? forgotten_through : of_arrivals),
                                  std::back_inserter(updates[relation].blocks));
        }
        if (timed()) {
            const Watermark latest{has_ended() ? kInfiniteFuture : watermark(), forgotten_through, held_by()};
            updates.back().blocks = latest.replacing(std::exchange(shown_, latest), terms().time->type);
        }
        PositionWriter position;
        save_state(position);
        feed().commit(std::move(updates), position.finish(),
                      [this, arrivals = std::move(arrivals), accepted = std::move(accepted)] {
                          for (const auto& [relation, blocks] : arrivals) {
                              for (const BlockPtr& block : blocks)
                                  forgetters_.at(relation).add(block, feed().now());
                          }
                          accepted();
                      });
    }

    /// A stream that lacks the watermark's column goes by when its rows arrived.
    Word reading(std::size_t relation) const {
        return timed() == relation ? shown_.value : static_cast<Word>(feed().now());
    }

    Time next_due() const override {
        Time next = kEndOfTime;
        for (const auto& [relation, forgetter] : forgetters_) {
            const std::optional<Word> due = forgetter.next_due();
            if (due && *due <= reading(relation)) return 0;
            if (due && timed() != relation) next = std::min(next, static_cast<Time>(*due));
        }
        return next;
    }

    Watermark shown_;  ///< As of the last commit.
    std::map<std::size_t, Forgetter> forgetters_;
};

}  // namespace

std::unique_ptr<Source> make_stamped_source(std::unique_ptr<Source> inner,
                                            std::vector<SourceRelation> relations) {
    return std::make_unique<StampedSource>(std::move(inner), std::move(relations));
}

}  // namespace tideline::connectors
