#include "connectors/postgres/upstream_source.h"

#include "connectors/postgres/slot.h"
#include "connectors/record.h"
#include "core/system/memory_budget.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::chrono::milliseconds kFirstReconnectDelay{50};
constexpr std::chrono::milliseconds kLastReconnectDelay{5000};

}  // namespace

UpstreamSource::UpstreamSource(SourceSettings settings, const std::vector<FollowedTable>& tables)
    : settings_(std::move(settings)), tables_(tables.begin(), tables.end()) {}

void UpstreamSource::start(Feed& feed, const std::optional<Resumption>& resumption) {
    feed_ = &feed;
    if (resumption) position_ = resumption->position;
    thread_ = std::jthread([this] { keep_running(); });
}

void UpstreamSource::keep_running() {
    const GrowthWatch watch([this](std::size_t bytes) { await_memory(bytes); });
    for (auto delay = kFirstReconnectDelay; !stop_token().stop_requested();
         delay = std::min(2 * delay, kLastReconnectDelay)) {
        const auto began = std::chrono::steady_clock::now();
        const std::string before = position_;
        take_refreshes();
        try {
            run_once();
        } catch (const std::exception&) {
            const Error error = current_error();
            if (!is_released_) report(SourceStatus::Stalled, explain_in_line(error));
            answer_refreshes({error});
        }
        if (position_ != before || std::chrono::steady_clock::now() - began > kLastReconnectDelay)
            delay = kFirstReconnectDelay;
        rest(delay);
    }
}

void UpstreamSource::run_once() {
    if (!settings_.follows) return keep_refreshing(*this);
    if (!is_released_) return forward_changes(*this);
    report(SourceStatus::Stalled,
           "its slot was released. It follows again when the workspace is next opened, or after ALTER SOURCE "
           "… REFRESH");
    answer_refreshes({Error(sqlstate::kObjectNotInPrerequisiteState, "the source's slot was released")});
    // It may have been making a slot while the others were dropped.
    drop_slots(settings_.endpoint, settings_.slot, stop_token());
    rest({});
}

void UpstreamSource::rest(std::optional<std::chrono::milliseconds> limit) {
    const auto is_asked = [this] { return !refreshes_.empty(); };
    std::unique_lock lock(mutex_);
    limit ? asked_.wait_for(lock, stop_token(), *limit, is_asked) : asked_.wait(lock, stop_token(), is_asked);
}

void UpstreamSource::refresh(const std::function<void(Refreshed)>& done) {
    const std::lock_guard lock(mutex_);
    is_released_ = false;
    refreshes_.push_back(done);
    asked_.notify_one();
}

bool UpstreamSource::take_refreshes() {
    const std::lock_guard lock(mutex_);
    refreshes_in_hand_.insert(refreshes_in_hand_.end(), refreshes_.begin(), refreshes_.end());
    refreshes_.clear();
    return !refreshes_in_hand_.empty();
}

void UpstreamSource::answer_refreshes(const Refreshed& outcome) {
    for (const auto& done : std::exchange(refreshes_in_hand_, {})) done(outcome);
}

void UpstreamSource::report(SourceStatus status, std::string message) const {
    feed_->post([feed = feed_, status, message = std::move(message)] { feed->report(status, message); });
}

void UpstreamSource::await(const std::function<void(Task)>& start, const Task& meanwhile) const {
    struct Answer {
        std::mutex mutex;
        std::condition_variable_any given;
        bool has_come = false;
    };
    const auto answer = std::make_shared<Answer>();
    feed_->post([start, answer] {
        start([answer] {
            const std::lock_guard lock(answer->mutex);
            answer->has_come = true;
            answer->given.notify_one();
        });
    });
    const std::stop_token stop = stop_token();
    const auto comes_soon = [&] {
        std::unique_lock lock(answer->mutex);
        return answer->given.wait_for(lock, stop, std::chrono::seconds(1), [&] { return answer->has_come; });
    };
    while (!comes_soon() && !stop.stop_requested()) meanwhile();
    throw_if_stopped(stop);
}

void UpstreamSource::commit(SourceUpdates updates, std::string position, const Task& meanwhile) {
    await([feed = feed_, updates = std::move(updates),
           position](Task done) { feed->commit(updates, position, std::move(done)); },
          meanwhile);
    position_ = std::move(position);
}

Delta UpstreamSource::stored(std::size_t relation) const {
    const auto contents = std::make_shared<Delta>();
    await(
        [feed = feed_, relation, contents](const Task& done) {
            feed->read_back(relation, [contents, done](Delta delta) {
                *contents = std::move(delta);
                done();
            });
        },
        [] {});
    return std::move(*contents);
}

Proposal::Answer UpstreamSource::propose(Proposal proposal, const Task& meanwhile) const {
    const auto answer = std::make_shared<Proposal::Answer>();
    await(
        [feed = feed_, proposal = std::move(proposal), answer](const Task& done) {
            Proposal asked = proposal;
            asked.on_answer = [answer, done](Proposal::Answer given) {
                *answer = std::move(given);
                done();
            };
            feed->propose(asked);
        },
        meanwhile);
    return std::move(*answer);
}

std::vector<std::optional<FollowedTable>> UpstreamSource::tables() const {
    const std::lock_guard lock(mutex_);
    return tables_;
}

void UpstreamSource::redefine(const Source& redefined,
                              const std::vector<std::optional<std::size_t>>& places) {
    const std::vector<std::optional<FollowedTable>> wanted =
        dynamic_cast<const UpstreamSource&>(redefined).tables();
    const std::lock_guard lock(mutex_);
    tables_.clear();
    for (const std::optional<std::size_t>& place : places)
        tables_.push_back(place ? wanted.at(*place) : std::nullopt);
    is_redefined_ = true;
}

}  // namespace tideline::connectors::postgres
