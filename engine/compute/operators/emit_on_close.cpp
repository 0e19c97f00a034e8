// EMIT ON WINDOW CLOSE. It keeps only the rows of open windows, so what it has passed on lives in the view's
// stored output alone. A later run takes all that had closed by its first time to be there already.

#include "compute/operator_clock.h"
#include "compute/operators/operators.h"
#include "core/rows/row_table.h"

namespace tideline::compute {
namespace {

class CloseWindows final : public Operator {
public:
    CloseWindows(const plan::EmitOnClose& closing, const OperatorContext& context)
        : plan_(closing),
          clock_(closing.clock, context.feeders.size() - 1),
          open_(context.input),
          packed_(context.input),
          out_(context.output) {}

    bool keeps_time() const override { return clock_.follows_time(); }
    Time next_time() const override {
        return by_end_.empty() ? kEndOfTime : clock_.time_of(by_end_.front().first);
    }
    bool has_pending() const override { return has_news_; }
    std::size_t memory() const override { return open_.memory() + by_end_.size() * sizeof(Due); }

    Emissions consume(std::size_t port, Chunk chunk, Step& step) override {
        has_news_ = true;
        if (port == 0) {
            hold(chunk,
                 step.is_first ? kInfinitePast : std::max(closed_through_, clock_.ticks_at(step.time - 1)));
            return {};
        }
        clock_.absorb(port, chunk);
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            if (!chunk.columns[1]->is_null(row))
                forgotten_through_ = std::max(forgotten_through_, chunk.columns[1]->word(row));
        }
        return {};
    }

    Emissions complete(Step& step) override {
        has_news_ = false;
        closed_through_ = clock_.read(step.time);
        const Int128 spoiled_through = step.is_first ? last_spoiled_end(step) : kInfinitePast;
        while (has_due()) {
            out_.clear();
            slots_.clear();
            while (has_due() && !out_.full()) {
                const Due due = pop_due();
                if (!is_open(due)) continue;
                if (due.first <= spoiled_through) {
                    open_.erase(due.second);
                    continue;
                }
                slots_.push_back(due.second);
                out_.diffs().push_back(std::exchange(open_[due.second], 0));
            }
            open_.unpack(slots_, out_.columns());
            for (const Slot slot : slots_) open_.erase(slot);
            co_yield out_.chunk();
        }
    }

private:
    using Due = std::pair<Word, Slot>;
    static constexpr std::size_t kMostDuePerRow = 2;

    void hold(Chunk chunk, Word closed_through) {
        const Column& ends = *chunk.columns[plan_.end];
        chosen_.clear();
        for (std::uint32_t row = 0; row < chunk.size(); ++row) {
            if (!ends.is_null(row) && ends.word(row) > closed_through) chosen_.push_back(row);
        }
        out_.clear();
        out_.append(chunk, chosen_);
        packed_.pack(out_.chunk().columns, out_.size());
        open_.intern(packed_, slots_);
        for (std::size_t i = 0; i < slots_.size(); ++i) open_[slots_[i]] += out_.diffs()[i];
        for (std::size_t i = 0; i < slots_.size(); ++i) {
            if (open_[slots_[i]] != 0) {
                by_end_.emplace_back(ends.word(chosen_[i]), slots_[i]);
                std::ranges::push_heap(by_end_, std::greater());
            } else if (open_.is_live(slots_[i])) {
                open_.erase(slots_[i]);
            }
        }
        if (by_end_.size() > kMostDuePerRow * open_.slot_limit()) list_open_rows();
    }

    bool is_open(const Due& due) const {
        return open_.is_live(due.second) && open_[due.second] != 0 &&
               open_.datum(due.second, plan_.end).word == due.first;
    }

    Due pop_due() {
        std::ranges::pop_heap(by_end_, std::greater());
        const Due due = by_end_.back();
        by_end_.pop_back();
        return due;
    }

    void list_open_rows() {
        by_end_.clear();
        for (Slot slot = 0; slot < open_.slot_limit(); ++slot) {
            if (open_.is_live(slot)) by_end_.emplace_back(open_.datum(slot, plan_.end).word, slot);
        }
        std::ranges::make_heap(by_end_, std::greater());
    }

    bool has_due() const { return !by_end_.empty() && by_end_.front().first <= closed_through_; }

    /// A window that ends at or before this may have had a row that is already forgotten.
    Int128 last_spoiled_end(const Step& step) const {
        Int128 forgotten = forgotten_through_;
        if (plan_.retention > 0 && clock_.follows_time() && step.time > 0)
            forgotten = Int128{clock_.ticks_at(step.time)} - plan_.retention - 1;
        return forgotten == kInfinitePast ? forgotten : forgotten + plan_.longest_window;
    }

    const plan::EmitOnClose& plan_;
    OperatorClock clock_;
    bool has_news_ = false;
    Word closed_through_ = kInfinitePast;
    Word forgotten_through_ = kInfinitePast;
    RowTable<Diff> open_;
    /// A heap. Most rows are replaced before their window closes, so their entries are left to go in bulk.
    std::vector<Due> by_end_;

    PackedRows packed_;
    Block out_;
    Buffer<std::uint32_t> chosen_;
    Buffer<Slot> slots_;
};

}  // namespace

OperatorPtr make_operator(const plan::EmitOnClose& closing, const OperatorContext& context) {
    return std::make_unique<CloseWindows>(closing, context);
}

}  // namespace tideline::compute
