// Makes the operator for each kind of plan node.
#pragma once

#include <deque>

#include "compute/arrangement.h"
#include "compute/lockstep.h"
#include "compute/operator.h"

namespace tideline::compute {

/// A stored collection's updates that one scan has yet to read.
using InputQueue = std::deque<Delta>;

/// The first and the last node that can affect an input.
struct Feeders {
    plan::NodeId first, last;
};

/// Where a node stands in its dataflow.
struct OperatorContext {
    std::vector<Type> input;  ///< Of the first input.
    std::vector<Type> output;
    std::vector<Feeders> feeders;  ///< For each input.
    const SharedArrangements& indexes;
    /// Gives a queue that will be fed with a collection's updates.
    std::function<InputQueue&(ObjectId)> open_input;
    const WorkerGroup& group;
    Channel* channel = nullptr;  ///< For an exchange.
    std::vector<Type> second_input{};
    bool runs_once = false;  ///< Whether the dataflow runs for one time only.
    /// Whether it does, and no input of this operator then retracts a row.
    bool gets_only_insertions = false;
};

/// One of those below, perhaps run over a part of its input at a time.
OperatorPtr make_operator(const plan::Node& node, const OperatorContext& context);

OperatorPtr make_operator(const plan::Constant& constant, const OperatorContext& context);
OperatorPtr make_operator(const plan::Scan& scan, const OperatorContext& context);
OperatorPtr make_operator(const plan::Map& map, const OperatorContext& context);
OperatorPtr make_operator(const plan::TemporalFilter& filter, const OperatorContext& context);
OperatorPtr make_operator(const plan::EmitOnClose& closing, const OperatorContext& context);
OperatorPtr make_operator(const plan::Sessions& sessions, const OperatorContext& context);
OperatorPtr make_operator(const plan::AsOfJoin& join, const OperatorContext& context);
OperatorPtr make_operator(const plan::FlatMap& flat_map, const OperatorContext& context);
OperatorPtr make_operator(const plan::Join& join, const OperatorContext& context);
OperatorPtr make_operator(const plan::Reduce& reduce, const OperatorContext& context);
OperatorPtr make_operator(const plan::TopK& top, const OperatorContext& context);
OperatorPtr make_operator(const plan::Window& window, const OperatorContext& context);
OperatorPtr make_window_of_insertions(const plan::Window& window, const OperatorContext& context);
OperatorPtr make_operator(const plan::Union& concatenation, const OperatorContext& context);
OperatorPtr make_operator(const plan::Repeat& repeat, const OperatorContext& context);
OperatorPtr make_operator(const plan::Iterate& iterate, const OperatorContext& context);
OperatorPtr make_operator(const plan::Feedback& feedback, const OperatorContext& context);
OperatorPtr make_operator(const plan::Exchange& exchange, const OperatorContext& context);

}  // namespace tideline::compute
