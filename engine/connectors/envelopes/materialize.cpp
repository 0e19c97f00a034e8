// ENVELOPE MATERIALIZE: messages of updates with their own times, and of progress.
#include "connectors/envelopes/envelope.h"
#include "connectors/envelopes/reassembly.h"
#include "core/system/memory_budget.h"

namespace tideline::connectors {

namespace {

std::uint64_t natural_number(Json value, std::string_view name) {
    if (!value.is(Json::Kind::Number) || !value.number().is_whole() || value.number().sign() < 0)
        throw Error(sqlstate::kDataException, "\"{}\" must be a whole number that is not negative", name);
    return value.number().to_integer(TypeId::BigInt);
}

std::uint64_t natural_member(Json object, std::string_view name) {
    return natural_number(member(object, name, Json::Kind::Number), name);
}

/// An empty frontier is past every time.
Time read_frontier(Json progress, std::string_view name) {
    const Json times = member(progress, name, Json::Kind::Array);
    if (times.size() > 1) throw Error(sqlstate::kDataException, "\"{}\" must have at most one time", name);
    return times.size() == 0 ? kEndOfTime : natural_number(times[0], name);
}

Progress read_progress(Json message) {
    Progress progress{read_frontier(message, "lower"), read_frontier(message, "upper")};
    if (progress.lower > progress.upper) throw Error(sqlstate::kDataException, R"("lower" is past "upper")");
    const Json counts = member(message, "counts", Json::Kind::Array);
    for (std::size_t i = 0; i < counts.size(); ++i) {
        const Time time = natural_member(counts[i], "time");
        const std::size_t count = natural_member(counts[i], "count");
        if (time < progress.lower || time >= progress.upper)
            throw Error(sqlstate::kDataException, "progress counts time {}, which it does not cover", time);
        if (progress.counts.emplace(time, count).first->second != count)
            throw Error(sqlstate::kDataException, "progress gives time {} two counts", time);
    }
    return progress;
}

class MaterializeEnvelope final : public Envelope {
public:
    using Envelope::Envelope;

    void apply(const Record& record) override {
        if (!record.value) return;
        const std::string document = decoder.document(record);
        const Json message(document);
        const bool has_updates = message.find("updates").has_value();
        const bool has_progress = message.find("progress").has_value();
        if (!has_updates && !has_progress)
            throw Error(sqlstate::kDataException, R"(a message needs "updates" or "progress")");

        GrowthWatch::note(record.value.value_or("").size());
        std::vector<std::pair<Time, TimedUpdate>> updates;
        if (has_updates) updates = read_updates(record, member(message, "updates", Json::Kind::Array));
        if (has_progress) history_.add(read_progress(member(message, "progress", Json::Kind::Object)));
        for (auto& [time, update] : updates) history_.add(time, std::move(update));
    }

    std::variant<Delta, Batch> take(ErrorCounts errors) override {
        if (!errors.empty()) history_.fail(errors.first());
        return history_.take();
    }

    void save(PositionWriter& position) const override { history_.save(position); }
    void restore(PositionReader& position, const Resumption& resumption) override {
        history_.restore(position, resumption);
    }

    std::optional<Report> verdict(bool input_has_ended) const override {
        if (history_.failure()) return Report{SourceStatus::Failed, history_.failure()->message};
        if (history_.upper() == kEndOfTime) return Report{SourceStatus::Ended};
        if (const std::string awaited = history_.awaited(); !awaited.empty())
            return Report{SourceStatus::Stalled, awaited};
        if (!input_has_ended) return std::nullopt;
        return Report{
            SourceStatus::Exhausted,
            fmt::format("the input has ended, and no progress covers the times from {}", history_.upper())};
    }

private:
    std::vector<std::pair<Time, TimedUpdate>> read_updates(const Record& record, Json listed) {
        std::vector<std::pair<Time, TimedUpdate>> updates;
        for (std::size_t i = 0; i < listed.size(); ++i) {
            const std::optional<Json> data = listed[i].find("data");
            if (!data) throw Error(sqlstate::kDataException, R"("data" is missing)");
            updates.emplace_back(
                natural_member(listed[i], "time"),
                make_timed_update(decoder.row(record, data), whole_member(listed[i], "diff")));
        }
        return updates;
    }

    Reassembly history_{decoder.schema()};
};

}  // namespace

std::unique_ptr<Envelope> make_materialize_envelope(RowDecoder decoder) {
    return std::make_unique<MaterializeEnvelope>(std::move(decoder));
}

}  // namespace tideline::connectors
