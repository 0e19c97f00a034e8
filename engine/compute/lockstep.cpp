#include "compute/lockstep.h"

namespace tideline::compute {

Channel& Lockstep::open_channel(plan::NodeId exchange, const std::vector<Type>& types) {
    Channel& channel = channels_[exchange];
    channel.outgoing.assign(group_.size, BlockWriter(types));
    return channel;
}

void Lockstep::vote(const Vote& vote, ErrorCounts errors) {
    has_voted_ = true;
    for (auto& [exchange, channel] : channels_) {
        if (channel.flush) channel.flush();
    }
    for (std::size_t to = 0; to < group_.size; ++to) {
        ExchangeMessage message{vote, {}, std::exchange(errors, {})};
        for (auto& [exchange, channel] : channels_) {
            Blocks rows = channel.outgoing[to].take();
            if (to != group_.worker) lent_.insert(lent_.end(), rows.begin(), rows.end());
            if (!rows.empty()) message.rows.emplace_back(exchange, std::move(rows));
        }
        if (to == group_.worker) {
            receive(to, std::move(message));
        } else {
            group_.send(to, std::move(message));
        }
    }
}

std::optional<Vote> Lockstep::tally(ErrorCounts& errors) {
    if (std::ranges::any_of(received_, [](const auto& messages) { return messages.empty(); })) return {};
    has_voted_ = false;
    std::erase_if(lent_, [](const BlockPtr& block) { return block.use_count() == 1; });
    Vote agreed = received_.front().front().vote;
    for (auto& messages : received_) {
        ExchangeMessage& message = messages.front();
        agreed.next = std::min(agreed.next, message.vote.next);
        agreed.target = std::min(agreed.target, message.vote.target);
        // The last, because no worker can be in the middle of an operator that comes after it.
        agreed.congested = std::max(agreed.congested, message.vote.congested);
        errors.add(message.errors);
        for (auto& [exchange, rows] : message.rows)
            std::ranges::move(rows, std::back_inserter(channels_.at(exchange).arrived));
        messages.pop_front();
    }
    if (const auto taken = channels_.find(agreed.congested.value_or(agreed.next.node));
        taken != channels_.end())
        taken->second.rows_in_flight = 0;
    return agreed;
}

}  // namespace tideline::compute
