// Makes the operator for each kind of plan node.
#pragma once

#include <deque>

#include "compute/arrangement.h"
#include "compute/lockstep.h"
#include "compute/operator.h"

namespace tideline::compute {

/// A stored collection's updates that one scan has yet to read.
using InputQueue = std::deque<Delta>;

/// Where a node stands in its dataflow.
struct Site {
    std::vector<Type> input;  ///< Of the first input.
    std::vector<Type> output;
    /// For each input, the last node that can affect it.
    std::vector<plan::NodeId> last_feeders;
    const SharedArrangements& indexes;
    /// Gives a queue that will be fed with a collection's updates.
    std::function<InputQueue&(ObjectId)> open_input;
    const Team& team;
    Channel* channel = nullptr;  ///< For an exchange.
};

OperatorPtr make_operator(const plan::Constant& constant, const Site& site);
OperatorPtr make_operator(const plan::Scan& scan, const Site& site);
OperatorPtr make_operator(const plan::Map& map, const Site& site);
OperatorPtr make_operator(const plan::TemporalFilter& filter, const Site& site);
OperatorPtr make_operator(const plan::FlatMap& flat_map, const Site& site);
OperatorPtr make_operator(const plan::Join& join, const Site& site);
OperatorPtr make_operator(const plan::Reduce& reduce, const Site& site);
OperatorPtr make_operator(const plan::TopK& top, const Site& site);
OperatorPtr make_operator(const plan::Window& window, const Site& site);
OperatorPtr make_operator(const plan::Union& concatenation, const Site& site);
OperatorPtr make_operator(const plan::Repeat& repeat, const Site& site);
OperatorPtr make_operator(const plan::Iterate& iterate, const Site& site);
OperatorPtr make_operator(const plan::Feedback& feedback, const Site& site);
OperatorPtr make_operator(const plan::Exchange& exchange, const Site& site);

}  // namespace tideline::compute
