// A filter on mz_now(), under which rows come and go as time passes.
//
// The condition can change only at a row's boundaries, so it is evaluated now and at each of those.
// Every change of verdict is an update, queued for its time. A retraction queues the opposite ones,
// which cancel there and then.

#include <absl/container/btree_set.h>

#include "compute/operators/operators.h"
#include "compute/row_filter.h"

namespace tideline::compute {
namespace {

class FilterByTime final : public Operator {
public:
    FilterByTime(const plan::TemporalFilter& filter, const OperatorContext& context)
        : width_(static_cast<std::uint32_t>(context.input.size())),
          condition_(expr::rewrite(filter.condition,
                                   [&](const expr::ExprPtr& node) {
                                       return node->is(expr::Kind::Now) ? expr::column(width_, node->type)
                                                                        : nullptr;
                                   })),
          boundaries_(make_evaluators(filter.boundaries)),
          queued_(with_time(context.input)),
          packed_(with_time(context.input)),
          probes_(with_time(context.input)),
          future_(with_time(context.input)),
          out_(context.output) {}

    bool keeps_time() const override { return true; }
    Time next_time() const override {
        return std::min(schedule_.empty() ? kEndOfTime : schedule_.begin()->first,
                        queued_errors_.empty() ? kEndOfTime : queued_errors_.begin()->first);
    }
    std::size_t memory() const override { return queued_.memory() + schedule_.size() * 3 * sizeof(Time); }

    Emissions consume(std::size_t /*port*/, Chunk chunk, Step& step) override {
        build_probes(chunk, step.time);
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
        enqueue();
        co_yield out_.chunk();
    }

    Emissions complete(Step& step) override {
        if (const auto errors = queued_errors_.extract(step.time)) step.errors.add(errors.mapped());
        while (!schedule_.empty() && schedule_.begin()->first == step.time) {
            out_.clear();
            slots_.clear();
            for (auto due = schedule_.begin();
                 due != schedule_.end() && due->first == step.time && !out_.full();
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
    void build_probes(Chunk chunk, Time now) {
        // A boundary that fails is NULL here. The condition reports the error, if it needs the value.
        std::vector<const Column*> boundaries;
        boundaries.reserve(boundaries_.size());
        for (auto& boundary : boundaries_)
            boundaries.push_back(&boundary.evaluate({chunk.columns, chunk.size()}, errors_));

        probes_.clear();
        sources_.clear();
        for (std::uint32_t row = 0; row < chunk.size(); ++row) {
            times_.assign(1, static_cast<Word>(now));
            for (const Column* boundary : boundaries) {
                const Word time = boundary->word(row);
                if (time < times_[0] || time == std::numeric_limits<Word>::max()) continue;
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

    void record(std::uint32_t probe, Verdict before, Verdict after, Step& step) {
        const auto time = static_cast<Time>(probes_.column(width_).word(probe));
        const Diff diff = probes_.diffs()[probe];
        if (before.passes != after.passes) {
            Block& block = time == step.time ? out_ : future_;
            block.append(probes_.chunk(), {&probe, 1});
            block.diffs().back() = after.passes ? diff : -diff;
        }
        if (before.error == nullptr && after.error == nullptr) return;
        ErrorCounts& errors = time == step.time ? step.errors : queued_errors_[time];
        if (before.error != nullptr) errors.add(*before.error, -diff);
        if (after.error != nullptr) errors.add(*after.error, diff);
    }

    void enqueue() {
        packed_.pack(future_.chunk().columns, future_.size());
        queued_.intern(packed_, slots_);
        for (std::size_t i = 0; i < slots_.size(); ++i) queued_[slots_[i]] += future_.diffs()[i];
        for (std::size_t i = 0; i < slots_.size(); ++i) {
            const std::pair entry{static_cast<Time>(future_.column(width_).word(i)), slots_[i]};
            if (queued_[slots_[i]] != 0) {
                schedule_.insert(entry);
            } else if (queued_.is_live(slots_[i])) {
                schedule_.erase(entry);
                queued_.erase(slots_[i]);
            }
        }
    }

    std::uint32_t width_;
    expr::Evaluator condition_;  ///< Reads the time from an extra column.
    std::vector<expr::Evaluator> boundaries_;

    RowTable<Diff> queued_;  ///< Rows with the time of their update.
    absl::btree_set<std::pair<Time, Slot>> schedule_;
    std::map<Time, ErrorCounts> queued_errors_;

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
