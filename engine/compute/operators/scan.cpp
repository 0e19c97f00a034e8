// Where updates enter a dataflow: constants, stored collections and indexes.

#include "compute/index_reader.h"
#include "compute/operators/operators.h"
#include "core/rows/consolidator.h"

namespace tideline::compute {
namespace {

class Leaf : public Operator {
    Emissions consume(std::size_t /*port*/, Chunk /*chunk*/, Step& /*step*/) final { return {}; }
};

/// Every worker sees all of an input's blocks, and passes on those that it is dealt.
bool is_dealt(const WorkerGroup& group, std::size_t block) {
    return block % group.size == group.worker;
}

class ConstantRows final : public Leaf {
public:
    ConstantRows(const plan::Constant& constant, const OperatorContext& context)
        : rows_(constant.rows), group_(context.group) {}

    Emissions complete(Step& /*step*/) override {
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            if (is_dealt(group_, i)) co_yield rows_[i]->chunk();
        }
    }

private:
    const Blocks& rows_;
    const WorkerGroup& group_;
};

class CollectionScan final : public Leaf {
public:
    CollectionScan(const plan::Scan& scan, const OperatorContext& context)
        : chosen_(scan.columns),
          keeps_errors_by_column_(scan.keeps_errors_by_column),
          types_(context.output),
          queue_(context.open_input(scan.object)),
          group_(context.group) {}

    void heed(CutoffColumn cutoff) override { cutoff_ = cutoff; }
    bool keeps_time() const override { return true; }
    Time next_time() const override { return queue_.empty() ? kEndOfTime : queue_.front().time; }

    Emissions complete(Step& step) override {
        if (next_time() != step.time) co_return;
        const Delta delta = std::move(queue_.front());
        queue_.pop_front();
        if (group_.worker == 0 && !delta.errors.empty())
            step.errors.add(keeps_errors_by_column_ ? delta.errors : delta.errors.met_by_reader_of(chosen_));
        if (!step.is_first) {
            for (std::size_t i = 0; i < delta.blocks.size(); ++i) {
                if (is_dealt(group_, i)) co_yield project(*delta.blocks[i]);
            }
            co_return;
        }
        // A row that is long gone must not be joined or expanded, only to be retracted again.
        RetractionFilter retractions(types_);
        for (const BlockPtr& block : delta.blocks) {
            if (has_retractions(block->diffs())) retractions.note(project(*block));
            co_yield Chunk{};
        }
        // Rows tend to be stored in ascending order, so the greatest are soonest found from the end.
        const bool goes_back = cutoff_.cutoff != nullptr && cutoff_.cutoff->is_descending();
        for (std::size_t done = 0; done < delta.blocks.size(); ++done) {
            const std::size_t i = goes_back ? delta.blocks.size() - 1 - done : done;
            const Block& block = *delta.blocks[i];
            const Chunk left = is_cut_off(block) ? Chunk{} : retractions.filter(project(block));
            co_yield is_dealt(group_, i) ? left : Chunk{};
        }
    }

private:
    /// Its other columns are then never read, and so stay compressed if they came from a file.
    bool is_cut_off(const Block& block) const {
        return cutoff_.cutoff != nullptr &&
               cutoff_.cutoff->excludes_all(block.column(chosen_[cutoff_.column]));
    }

    Chunk project(const Block& block) {
        columns_.clear();
        for (const auto column : chosen_) columns_.push_back(&block.column(column));
        return {columns_, block.diffs()};
    }

    const plan::Columns& chosen_;
    bool keeps_errors_by_column_;
    std::vector<Type> types_;
    InputQueue& queue_;
    const WorkerGroup& group_;
    CutoffColumn cutoff_;
    std::vector<const Column*> columns_;
};

class IndexScan final : public Leaf {
public:
    IndexScan(const plan::Scan& scan, const OperatorContext& context)
        : reader_(context.indexes.at(scan.object), context.output, scan.columns) {}

    bool keeps_time() const override { return true; }
    Time next_time() const override { return reader_.next_time(); }
    Emissions complete(Step& step) override { return reader_.catch_up(step, true); }

private:
    IndexReader reader_;
};

}  // namespace

OperatorPtr make_operator(const plan::Constant& constant, const OperatorContext& context) {
    return std::make_unique<ConstantRows>(constant, context);
}

OperatorPtr make_operator(const plan::Scan& scan, const OperatorContext& context) {
    if (scan.is_index) return std::make_unique<IndexScan>(scan, context);
    return std::make_unique<CollectionScan>(scan, context);
}

}  // namespace tideline::compute
