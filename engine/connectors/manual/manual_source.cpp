// FROM MANUAL: a history that is typed in, one update or one advance at a time.
#include "connectors/connectors.h"
#include "connectors/definition.h"
#include "connectors/envelopes/timed_updates.h"
#include "connectors/formats/row_decoder.h"

namespace tideline::connectors {

namespace {

/// Its position is the updates that it held at some time, and then each that it has been given since. That is
/// written afresh once most of it has been released, so no call costs as much as all that is held.
class ManualSource final : public Source {
public:
    ManualSource(RowDecoder decoder, bool unpacks)
        : decoder_(std::move(decoder)), unpacks_(unpacks), updates_(decoder_.schema()) {}

    void start(Feed& feed, const std::optional<Resumption>& resumption) override {
        feed_ = &feed;
        try {
            if (resumption) {
                PositionReader position(resumption->position);
                updates_.restore(position, *resumption);
                while (!position.at_end()) updates_.restore_update(position, position.number());
            }
            report();
        } catch (const Error& error) {
            failure_ = error;
            feed.report(SourceStatus::Failed, error.message);
        }
    }

    void drive(const ManualCommand& command, const Task& accepted) override {
        if (failure_) throw Error(*failure_);
        if (updates_.upper() == kEndOfTime)
            throw Error(sqlstate::kObjectNotInPrerequisiteState, "the source has ended");
        PositionWriter addendum;
        Batch batch = std::visit([&](const auto& order) { return run(order, addendum); }, command);
        report();
        if (saved_count_ && *saved_count_ <= 2 * updates_.held_count())
            return feed_->commit_batches({std::move(batch)}, addendum.finish(), true, accepted);
        PositionWriter position;
        updates_.save(position);
        saved_count_ = updates_.held_count();
        feed_->commit_timed(std::move(batch), position.finish(), accepted);
    }

private:
    Batch run(const Emit& emit, PositionWriter& addendum) {
        if (emit.time < updates_.upper() || emit.time == kEndOfTime) {
            throw Error(sqlstate::kInvalidParameterValue, "cannot add an update at time {}", emit.time)
                .with_detail(
                    fmt::format("The write frontier is {}, which promises that no earlier time will change.",
                                updates_.upper()));
        }
        const std::string document = read_json(emit.json);
        check_members(Json(document));
        TimedUpdate update = make_timed_update(decoder_.row({}, Json(document)), emit.diff);
        update.save(addendum.number(emit.time));
        updates_.hold(emit.time, std::move(update));
        if (saved_count_) ++*saved_count_;
        return updates_.release(updates_.upper());
    }

    Batch run(const AdvanceTo& advance, PositionWriter& /*addendum*/) {
        if (advance.upper < updates_.upper()) {
            throw Error(sqlstate::kInvalidParameterValue, "cannot move the write frontier back from {} to {}",
                        updates_.upper(), advance.upper);
        }
        if (auto shortfall = updates_.find_shortfall(advance.upper))
            throw std::move(shortfall->error)
                .with_hint("Emit the opposite diff at that time, and advance again.");
        return updates_.release(advance.upper);
    }

    /// What is typed by hand is more likely misspelt than meant to be ignored.
    void check_members(Json document) const {
        const Schema& schema = decoder_.schema();
        for (std::size_t i = 0; unpacks_ && document.is(Json::Kind::Object) && i < document.size(); ++i) {
            const std::string_view key = document.key(i);
            if (std::ranges::count(schema, key, &Field::name) +
                    std::ranges::count(schema, fold_name(key), &Field::name) ==
                0)
                throw Error(sqlstate::kUndefinedColumn, "the source has no column \"{}\"", key);
        }
    }

    void report() {
        const auto& held = updates_.held();
        feed_->report(updates_.upper() == kEndOfTime ? SourceStatus::Ended : SourceStatus::Running,
                      held.empty() ? ""
                                   : fmt::format("updates wait for the write frontier to pass {}",
                                                 held.begin()->first));
    }

    RowDecoder decoder_;
    bool unpacks_;
    TimedUpdates updates_;
    std::optional<std::size_t>
        saved_count_;  ///< Of the updates in its position, once this run has written that.
    std::optional<Error> failure_;
    Feed* feed_ = nullptr;
};

}  // namespace

PreparedSource prepare_connector(const sql::ast::ManualConnector& /*manual*/,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation) {
    refuse_decoding_clauses(statement, "a manual source", true);
    const ConnectorOptions options(statement.options, with_common_options({"epoch_ms_timeline"}),
                                   preparation);
    const SourceColumns columns = declared_columns(statement.columns);
    require_types(columns);
    const bool unpacks = !columns.empty();
    RowDecoder decoder(nullptr,
                       std::make_unique<DocumentDecoder>(
                           unpacks ? columns : SourceColumns{{"data", TypeId::Jsonb}}, unpacks),
                       {});
    return {
        .relations = {{statement.name.name, decoder.schema()}},
        .volatility = catalog::Volatility::Volatile,
        .volatility_reason = "Its updates are typed in by hand, so there is nothing for a restart to replay.",
        .definition =
            fmt::format("{} FROM MANUAL{}", definition_head(statement, columns), options.with_clause()),
        .carries_times = true,
        .is_manual = true,
        .source = std::make_unique<ManualSource>(std::move(decoder), unpacks)};
}

}  // namespace tideline::connectors
