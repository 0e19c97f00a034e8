// FROM LOAD GENERATOR.
#include "connectors/connectors.h"
#include "connectors/generators/generator.h"
#include "connectors/position.h"
#include "core/values/ascii.h"
#include "core/values/calendar.h"
#include "core/values/text_form.h"

namespace tideline::connectors {

namespace {

/// A generator that is behind the clock catches up in commits of about this many rows, or ticks.
constexpr std::size_t kCatchUpLimit = 16 * kBlockRows;

/// Its position is a count of ticks, and it resumes by running through them again unseen.
class GeneratorSource final : public Source {
public:
    explicit GeneratorSource(std::unique_ptr<Generator> generator) : generator_(std::move(generator)) {}

    void start(Feed& feed, const std::optional<Resumption>& resumption) override {
        feed_ = &feed;
        const std::stop_token stop = feed.stop_token();
        generator_->open(stop);
        try {
            if (resumption) replay(PositionReader(resumption->position).number(), stop);
        } catch (const Error& error) {
            feed.report(SourceStatus::Failed, error.message);
            return;
        }
        if (stop.stop_requested()) return;
        feed.report(SourceStatus::Running, "");
        resumption ? await_tick() : commit();
    }

private:
    void replay(std::uint64_t ticks, const std::stop_token& stop) {
        for (; ticks_ < ticks && !stop.stop_requested(); ++ticks_) {
            if (generator_->pending_rows() > kCatchUpLimit) generator_->take();
            generator_->tick();
        }
        generator_->take();
    }

    void commit() {
        feed_->commit(generator_->take(), PositionWriter().number(ticks_).finish(), [this] { await_tick(); });
    }

    void await_tick() {
        feed_->wake_at(generator_->next_tick(), [this] { run_due_ticks(); });
    }

    void run_due_ticks() {
        const Time now = feed_->now();
        for (std::size_t ticks = 0;
             generator_->next_tick() <= now && std::max(ticks, generator_->pending_rows()) < kCatchUpLimit;
             ++ticks, ++ticks_)
            generator_->tick();
        generator_->pending_rows() == 0 ? await_tick() : commit();
    }

    std::unique_ptr<Generator> generator_;
    std::uint64_t ticks_ = 0;
    Feed* feed_ = nullptr;
};

struct GeneratorKind {
    std::string_view name;
    std::string_view default_tick;
    std::vector<std::string> options;
    decltype(&make_counter) make;
};

GeneratorKind find_generator(const std::string& name) {
    const std::array<GeneratorKind, 4> kinds{{
        {"auction",
         "100ms",
         {"bids per second", "open auctions", "past auctions", "past bids"},
         make_auction_house},
        {"bank", "100ms", {"accounts", "transfers per tick", "split transactions"}, make_bank},
        {"counter", "1s", {"max cardinality"}, make_counter},
        {"tpch", "1s", {"scale factor", "orders per tick"}, make_tpch},
    }};
    const auto* const found = std::ranges::find(kinds, name, &GeneratorKind::name);
    if (found != kinds.end()) return *found;
    throw unsupported("LOAD GENERATOR " + ascii::uppered(name))
        .with_hint("The generators are AUCTION, BANK, COUNTER and TPCH.");
}

GeneratorBasics settle_basics(SourceOptions& options, std::string_view default_tick, Time now) {
    options.settle("tick interval", std::string(default_tick));
    const Word tick = *options.milliseconds("tick interval");
    options.settle("start time", format_value(TypeId::TimestampTz, Datum::of(static_cast<Word>(now) * 1000)));
    const Word start = options.value("start time", TypeId::TimestampTz)->word() / 1000;
    if (start < 0 || start >= kStartOfYear10000)
        throw options.invalid("start time", "in the years 1970 to 9999");
    return {settle_number(options, "seed", 0, 0, std::numeric_limits<Word>::max()), start, tick};
}

}  // namespace

PreparedSource prepare_connector(const sql::ast::GeneratorConnector& generator,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation) {
    GeneratorKind kind = find_generator(generator.generator);
    refuse_decoding_clauses(statement, "a load generator");
    const SourceOptions common(statement.options, with_common_options({}));
    kind.options.insert(kind.options.begin(), {"tick interval", "seed", "start time"});
    SourceOptions options(generator.options, kind.options);
    auto model = kind.make(options, settle_basics(options, kind.default_tick, preparation.now));
    std::vector<SourceRelation> relations = model->relations();
    if (relations.size() == 1) relations.front().name = statement.name.name;
    return {
        .relations = std::move(relations),
        .volatility = catalog::Volatility::Nonvolatile,
        .volatility_reason =
            "The generator's seed and start time are fixed in its definition, so a restart replays the "
            "same rows in the same order.",
        .definition = fmt::format("{} FROM LOAD GENERATOR {} {}{}", definition_head(statement),
                                  ascii::uppered(kind.name), options.keyword_list(), common.with_clause()),

        .source = std::make_unique<GeneratorSource>(std::move(model))};
}

}  // namespace tideline::connectors
