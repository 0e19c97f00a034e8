// A filter on mz_now() or a watermark, under which rows come and go as that moves on.
//
// The condition can change only at a row's boundaries, so it is evaluated now and at each of those.
// Every change of verdict is an update, queued for its time. A retraction queues the opposite ones,
// which cancel there and then.

#include <absl/container/btree_set.h>

#include "compute/operator_clock.h"
#include "compute/operators/operators.h"
#include "compute/row_filter.h"

namespace tideline::compute {
namespace {

/// A row whose last boundary is this many milliseconds back was probably not meant for the present.
constexpr Word kLongAgo = 86'400'000;

class FilterByTime final : public Operator {
public:
    FilterByTime(const plan::TemporalFilter& filter, const OperatorContext& context)
        : clock_(filter.clock, context.feeders.size() - 1),
          reads_only_now_(context.feeders.size() == 1),
          width_(static_cast<std::uint32_t>(context.input.size())),
          condition_(expr::rewrite(filter.condition,
                                   [&](const expr::ExprPtr& node) {
                                       return node->is_clock() ? expr::column(width_, node->type) : nullptr;
                                   })),
          boundaries_(make_evaluators(filter.boundaries)),
          queued_(with_time(context.input)),
          packed_(with_time(context.input)),
          probes_(with_time(context.input)),
          future_(with_time(context.input)),
          out_(context.output) {}

    bool keeps_time() const override { return clock_.follows_time(); }
    Time next_time() const override {
        return std::min(schedule_.empty() ? kEndOfTime : clock_.time_of(schedule_.begin()->first),
                        queued_errors_.empty() ? kEndOfTime : clock_.time_of(queued_errors_.begin()->first));
    }
    bool has_pending() const override { return has_moved_; }
    std::size_t memory() const override { return queued_.memory() + schedule_.size() * 3 * sizeof(Time); }

    Emissions consume(std::size_t port, Chunk chunk, Step& step) override {
        if (port > 0) {
            clock_.absorb(port, chunk);
            has_moved_ = true;
            co_return;
        }
        now_ = clock_.read(step.time);
        build_probes(chunk, step.is_last && reads_only_now_);
        errors_.clear();
        const Column& holds = condition_.evaluate({probes_.chunk().columns, probes_.size()}, errors_);
        keep_first_errors(errors_);

        out_.clear();
        future_.clear();
        auto failure = errors_.begin();
        Verdict previous;
        for (std::uint32_t probe = 0; probe < probes_.size(); ++probe) {
            if (probe > 0 && sources_[probe] != sources_[probe - 1]) previous = {};
            Verdict verdict{holds.word(probe) != 0};
            if (failure != errors_.end() && failure->row == probe) verdict = {false, &(failure++)->error};
            record(probe, std::exchange(previous, verdict), verdict, step);
        }
        if (reads_only_now_) note_ages(step.ages);
        enqueue();
        co_yield out_.chunk();
    }

    Emissions complete(Step& step) override {
        has_moved_ = false;
        now_ = clock_.read(step.time);
        while (!queued_errors_.empty() && queued_errors_.begin()->first <= now_)
            step.errors.add(queued_errors_.extract(queued_errors_.begin()).mapped());
        while (!schedule_.empty() && schedule_.begin()->first <= now_) {
            out_.clear();
            slots_.clear();
            for (auto due = schedule_.begin(); due != schedule_.end() && due->first <= now_ && !out_.full();
                 due = schedule_.erase(due)) {
                slots_.push_back(due->second);
                out_.diffs().push_back(queued_[due->second]);
            }
            queued_.unpack(slots_, out_.columns());
            for (const Slot slot : slots_) queued_.erase(slot);
            co_yield out_.chunk();
        }
    }

private:
    struct Verdict {
        bool passes = false;
        const Error* error = nullptr;
    };

    static std::vector<Type> with_time(std::vector<Type> types) {
        types.emplace_back(TypeId::BigInt);
        return types;
    }

    /// Repeats each row for every time at which its verdict may change, earliest first.
    void build_probes(Chunk chunk, bool is_only_time) {
        // A boundary that fails is NULL here. The condition reports the error, if it needs the value.
        std::vector<const Column*> boundaries;
        boundaries.reserve(boundaries_.size());
        for (auto& boundary : boundaries_)
            boundaries.push_back(&boundary.evaluate({chunk.columns, chunk.size()}, errors_));

        probes_.clear();
        sources_.clear();
        for (std::uint32_t row = 0; row < chunk.size(); ++row) {
            times_.assign(1, now_);
            for (const Column* boundary : boundaries) {
                const Word time = boundary->word(row);
                if (!boundary->is_null(row)) latest_boundary_ = std::max(latest_boundary_, time);
                if (is_only_time || time < times_[0] || time == std::numeric_limits<Word>::max()) continue;
                times_.push_back(time);
                times_.push_back(time + 1);
            }
            std::ranges::sort(times_);
            times_.resize(std::ranges::unique(times_).begin() - times_.begin());
            std::ranges::copy(times_, probes_.column(width_).extend_words(times_.size()));
            sources_.resize(sources_.size() + times_.size(), row);
        }
        for (std::size_t column = 0; column < width_; ++column) {
            probes_.column(column).append(*chunk.columns[column], sources_);
        }
        for (const auto row : sources_) probes_.diffs().push_back(chunk.diffs[row]);
    }

    void note_ages(RowAges& ages) const {
        const bool is_long_past = out_.empty() && latest_boundary_ < now_ - kLongAgo;
        ages.add({is_long_past && latest_boundary_ > kInfinitePast, !is_long_past});
    }

    void record(std::uint32_t probe, Verdict before, Verdict after, Step& step) {
        const Word time = probes_.column(width_).word(probe);
        const Diff diff = probes_.diffs()[probe];
        if (before.passes != after.passes) {
            Block& block = time == now_ ? out_ : future_;
            block.append(probes_.chunk(), {&probe, 1});
            block.diffs().back() = after.passes ? diff : -diff;
        }
        if (before.error == nullptr && after.error == nullptr) return;
        ErrorCounts& errors = time == now_ ? step.errors : queued_errors_[time];
        if (before.error != nullptr) errors.add(*before.error, -diff);
        if (after.error != nullptr) errors.add(*after.error, diff);
    }

    void enqueue() {
        packed_.pack(future_.chunk().columns, future_.size());
        queued_.intern(packed_, slots_);
        for (std::size_t i = 0; i < slots_.size(); ++i) queued_[slots_[i]] += future_.diffs()[i];
        for (std::size_t i = 0; i < slots_.size(); ++i) {
            const std::pair entry{future_.column(width_).word(i), slots_[i]};
            if (queued_[slots_[i]] != 0) {
                schedule_.insert(entry);
            } else if (queued_.is_live(slots_[i])) {
                schedule_.erase(entry);
                queued_.erase(slots_[i]);
            }
        }
    }

    OperatorClock clock_;
    bool reads_only_now_;
    bool has_moved_ = false;
    Word now_ = 0;
    Word latest_boundary_ = kInfinitePast;
    std::uint32_t width_;
    expr::Evaluator condition_;  ///< Reads the time from an extra column.
    std::vector<expr::Evaluator> boundaries_;

    RowTable<Diff> queued_;  ///< Rows with the time of their update.
    absl::btree_set<std::pair<Word, Slot>> schedule_;
    std::map<Word, ErrorCounts> queued_errors_;

    PackedRows packed_;
    Block probes_, future_, out_;
    Buffer<std::uint32_t> sources_;
    Buffer<Word> times_;
    Buffer<Slot> slots_;
    expr::RowErrors errors_;
};

}  // namespace

OperatorPtr make_operator(const plan::TemporalFilter& filter, const OperatorContext& context) {
    return std::make_unique<FilterByTime>(filter, context);
}

}  // namespace tideline::compute
