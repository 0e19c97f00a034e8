#include "compute/dataflow.h"

#include "core/overloaded.h"

namespace tideline::compute {
namespace {

/// The bookkeeping that an arrangement spends on one change, roughly.
constexpr std::size_t kBytesPerIndexChange = 80;
/// A chunk this large ends the turn, so that the state which it adds to is measured before the next.
constexpr std::size_t kWideChunkBytes = std::size_t{4} << 20;

bool is_wide(Chunk chunk) {
    std::size_t bytes = 0;
    for (const Column* column : chunk.columns) bytes += column->memory();
    return bytes > kWideChunkBytes;
}

/// Whether it gives only insertions at a dataflow's first time, if it gets only those.
bool passes_on_insertions(const plan::Node& node) {
    using namespace plan;
    return std::visit(
        Overloaded{
            [](const Constant& constant) {
                return std::ranges::none_of(
                    constant.rows, [](const BlockPtr& block) { return has_retractions(block->diffs()); });
            },
            [](const Scan& scan) { return !scan.is_index; },
            [](const Join& join) {
                const auto is_plain = [](const JoinSide& side) {
                    return !side.index && !side.preserved && side.summed.empty();
                };
                return is_plain(join.left) && is_plain(join.right);
            },
            [](const OneOf<Map, FlatMap, Union, Exchange, Reduce, Window, TopK> auto&) { return true; },
            [](const auto&) { return false; },
        },
        node.op);
}

}  // namespace

Dataflow::Dataflow(DataflowSpec spec, SharedArrangements& indexes, WorkerGroup group)
    : spec_(std::move(spec)),
      types_(types_of(spec_.plan->columns())),
      group_(std::move(group)),
      lockstep_(group_),
      upper_(spec_.as_of),
      target_(spec_.as_of),
      is_consolidated_(spec_.order.empty() && spec_.plan->is_consolidated()),
      output_(types_) {
    report_.output.lower = upper_;
    step_.is_last = spec_.until == spec_.as_of + 1;
    step_.is_awaited = spec_.sends_snapshot && !step_.is_last;
    render(indexes);
    if (spec_.index_key)
        indexes[spec_.id] = arrangement_ = std::make_shared<Arrangement>(types_, *spec_.index_key);
}

void Dataflow::render(const SharedArrangements& indexes) {
    const std::vector<plan::Node>& nodes = spec_.plan->nodes;
    const auto open_input = [&](ObjectId id) -> InputQueue& {
        return inputs_.emplace_back(id, InputQueue{}).second;
    };
    std::vector<Feeders> feeders;
    feeders.reserve(nodes.size());
    for (plan::NodeId id = 0; id < nodes.size(); ++id) feeders.push_back({id, id});
    vertices_.resize(nodes.size());
    std::vector<bool> gives_only_insertions(nodes.size());
    for (plan::NodeId id = 0; id < nodes.size(); ++id) {
        const plan::Node& node = nodes[id];
        OperatorContext context{{}, types_of(node.columns), {}, indexes, open_input, group_};
        if (std::holds_alternative<plan::Exchange>(node.op))
            vertices_[id].channel = context.channel = &lockstep_.open_channel(id, context.output);
        if (!node.inputs.empty()) context.input = types_of(nodes[node.inputs.front()].columns);
        for (std::size_t port = 0; port < node.inputs.size(); ++port) {
            const plan::NodeId input = node.inputs[port];
            if (port == 1) context.second_input = types_of(nodes[input].columns);
            vertices_[input].consumers.push_back({id, port});
            context.feeders.push_back(feeders[input]);
            feeders[id] = {std::min(feeders[id].first, feeders[input].first),
                           std::max(feeders[id].last, feeders[input].last)};
        }
        context.runs_once = step_.is_last;
        context.gets_only_insertions =
            step_.is_last && std::ranges::all_of(node.inputs, [&](plan::NodeId input) {
                return gives_only_insertions[input];
            });
        gives_only_insertions[id] = context.gets_only_insertions && passes_on_insertions(node);
        vertices_[id].op = make_operator(node, context);
        if (vertices_[id].op->keeps_time()) timekeepers_.push_back(id);
        if (const Cutoff* cutoff = vertices_[id].op->cutoff()) {
            for (const auto& [origin, column] :
                 origins_of(*spec_.plan, node.inputs.front(), cutoff->column()))
                vertices_[origin].op->heed({cutoff, column});
        }
    }
}

void Dataflow::feed(ObjectId collection, std::span<const Delta> deltas) {
    for (auto& [id, queue] : inputs_) {
        if (id == collection) queue.insert(queue.end(), deltas.begin(), deltas.end());
    }
}

Time Dataflow::next_time() const {
    if (step_.is_first) return spec_.as_of;
    Time next = kEndOfTime;
    for (const plan::NodeId node : timekeepers_) next = std::min(next, vertices_[node].op->next_time());
    return next;
}

bool Dataflow::run(std::size_t budget) {
    for (const bool was_awaited = step_.is_awaited; budget > 0; --budget) {
        // The answer goes out before the work that was put off.
        if (was_awaited && !step_.is_awaited && !stack_.empty()) break;
        if (group_.size > 1 && is_at_barrier()) {
            if (!pass_barrier()) return true;
        } else if (!stack_.empty()) {
            work();
            if (std::exchange(has_met_wide_chunk_, false)) break;
        } else if (!awake_.empty()) {
            complete_next();
        } else if (in_step_) {
            end_step();
        } else if (!begin_step(std::min(next_time(), target_), target_)) {
            return true;
        }
    }
    return false;
}

bool Dataflow::begin_step(Time time, Time target) {
    upper_ = time;
    if (time == target) return false;
    in_step_ = true;
    step_.time = upper_;
    if (step_.is_first) {
        for (plan::NodeId node = 0; node < vertices_.size(); ++node) wake(node);
    }
    for (const plan::NodeId node : timekeepers_) {
        if (vertices_[node].op->next_time() == step_.time) wake(node);
    }
    return true;
}

void Dataflow::wake(plan::NodeId node) {
    if (!std::exchange(vertices_[node].awake, true)) awake_.push(node);
}

/// When all chunks have gone through, the earliest operator with work pending has had all of its input.
void Dataflow::complete_next() {
    step_.completing = awake_.top();
    awake_.pop();
    vertices_[step_.completing].awake = false;
    stack_.push_back({step_.completing, vertices_[step_.completing].op->complete(step_)});
}

/// Hands chunks on depth first, so that none is ever queued or copied.
void Dataflow::work() {
    Frame& frame = stack_.back();
    Vertex& vertex = vertices_[frame.node];
    if (frame.chunk == nullptr || frame.delivered == vertex.consumers.size()) {
        frame.chunk = vertex.busy.measure([&] { return frame.emissions.next(); });
        frame.delivered = 0;
        if (frame.chunk == nullptr) {
            end_frame();
            return;
        }
        vertex.rows += frame.chunk->size();
        has_met_wide_chunk_ = !frame.chunk->empty() && is_wide(*frame.chunk);
        if (frame.chunk->empty()) frame.chunk = nullptr;
        if (frame.chunk != nullptr && frame.node + 1 == vertices_.size()) collect(*frame.chunk);
    }
    if (frame.chunk == nullptr || vertex.consumers.empty()) return;
    const auto [node, port] = vertex.consumers[frame.delivered++];
    stack_.push_back({node, vertices_[node].op->consume(port, *frame.chunk, step_)});
}

void Dataflow::end_frame() {
    const plan::NodeId node = stack_.back().node;
    stack_.pop_back();
    const Vertex& vertex = vertices_[node];
    if (!vertex.op->has_pending()) return;
    wake(node);
    if (vertex.channel != nullptr && vertex.channel->rows_in_flight > Channel::kMostRowsInFlight)
        congestion_.push_back({node, stack_.size()});
}

void Dataflow::collect(Chunk chunk) {
    // Nobody can read an index before its first time, so that needs no history.
    if (arrangement_ && step_.is_first) {
        arrangement_->update(chunk);
    } else if (step_.is_first && !spec_.sends_snapshot) {
        return;
    } else if (is_consolidated_) {
        if (!finished_ || finished_->size() + chunk.size() > kBlockRows)
            finished_blocks_.push_back(finished_ = std::make_shared<Block>(types_));
        finished_->append(chunk);
    } else {
        output_.add(chunk);
    }
}

void Dataflow::end_step() {
    Delta delta{step_.time, drain_output(), std::exchange(step_.errors, {})};
    if (arrangement_) {
        for (const BlockPtr& block : delta.blocks) arrangement_->update(block->chunk(), delta.time);
        arrangement_->add_errors(delta.errors, delta.time);
        if (!delta.empty())
            report_.changes.push_back({delta.time, delta.rows(), delta.rows() * kBytesPerIndexChange});
        if (!delta.errors.empty()) report_.output.deltas.push_back({delta.time, {}, std::move(delta.errors)});
    } else if (!delta.empty()) {
        report_.output.deltas.push_back(std::move(delta));
    }
    upper_ = step_.time + 1;
    step_.is_first = false;
    in_step_ = false;
    if (!std::exchange(step_.is_awaited, false)) return;
    for (plan::NodeId node = 0; node < vertices_.size(); ++node) {
        if (Emissions work = vertices_[node].op->finish_storing(); !work.is_empty())
            stack_.push_back({node, std::move(work)});
    }
}

Blocks Dataflow::drain_output() {
    Blocks blocks = std::exchange(finished_blocks_, {});
    finished_.reset();
    if (output_.empty()) return blocks;
    if (!spec_.order.empty()) output_.sort(RowOrder(types_, spec_.order));
    do {
        auto block = std::make_shared<Block>(types_);
        output_.drain(*block);
        if (!block->empty()) blocks.push_back(std::move(block));
    } while (!output_.empty());
    return blocks;
}

Report Dataflow::take_report() {
    Report report = std::exchange(report_, {});
    report.id = spec_.id;
    report.output.upper = report_.output.lower = upper_;
    report.next_time = next_time();
    report.ages = step_.ages;
    return report;
}

std::size_t Dataflow::measure(std::span<OperatorGauge> gauges) const {
    constexpr auto kRelaxed = std::memory_order_relaxed;
    const std::size_t result = output_.memory() + (arrangement_ ? arrangement_->memory() : 0);
    std::size_t total = 0;
    for (plan::NodeId node = 0; node < vertices_.size(); ++node) {
        const std::size_t bytes = vertices_[node].op->memory() + (node + 1 == vertices_.size() ? result : 0);
        total += bytes;
        if (gauges.empty()) continue;
        gauges[node].rows.store(vertices_[node].rows, kRelaxed);
        gauges[node].busy_nanoseconds.store(vertices_[node].busy.nanoseconds(), kRelaxed);
        gauges[node].bytes.store(bytes, kRelaxed);
        gauges[node].is_busy.store(std::ranges::count(stack_, node, &Frame::node) > 0, kRelaxed);
    }
    return total;
}

}  // namespace tideline::compute
