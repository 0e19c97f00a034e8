#include "adapter/database.h"

#include <atomic>

#include "adapter/introspection/introspection.h"
#include "adapter/session.h"

namespace tideline::adapter {
namespace {

std::uint64_t next_session_id() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

void send_overviews(Coordinator& coordinator, const std::weak_ptr<Database::OnOverview>& watcher) {
    const auto on_overview = watcher.lock();
    if (!on_overview) return;
    coordinator.advance();
    (*on_overview)(std::make_shared<const api::Overview>(take_overview(coordinator)));
    coordinator.executor().post_after(kHeartbeat,
                                      [&coordinator, watcher] { send_overviews(coordinator, watcher); });
}

}  // namespace

Client::Client(Coordinator& coordinator, bool is_listed)
    : coordinator_(coordinator), session_(next_session_id()) {
    coordinator.executor().post([&coordinator, id = session_, is_listed] {
        coordinator.sessions[id] = std::make_unique<Session>(coordinator, id, is_listed);
    });
}

Client::~Client() {
    coordinator_.executor().post(
        [&coordinator = coordinator_, id = session_] { coordinator.sessions.extract(id).mapped()->close(); });
}

void Client::submit(Request request) {
    coordinator_.executor().post(
        [&coordinator = coordinator_, id = session_, request = std::move(request)]() mutable {
            coordinator.sessions.at(id)->submit(std::move(request));
        });
}

void Client::cancel() {
    coordinator_.executor().post(
        [&coordinator = coordinator_, id = session_] { coordinator.sessions.at(id)->cancel(); });
}

void Client::abort_transaction() {
    coordinator_.executor().post([&coordinator = coordinator_, id = session_] {
        coordinator.sessions.at(id)->cancel();
        coordinator.sessions.at(id)->abort_transaction();
    });
}

Database::Database(Runtime& runtime, Limits limits, Persistence persistence, SourceAdapter adapt_source)
    : coordinator_(
          std::make_unique<Coordinator>(runtime, limits, std::move(persistence), std::move(adapt_source))) {}

Database::~Database() = default;

const MemoryBudget& Database::memory_budget() const {
    return coordinator_->memory_budget;
}

std::unique_ptr<Client> Database::connect(bool is_listed) {
    return std::make_unique<Client>(*coordinator_, is_listed);
}

std::shared_ptr<const void> Database::watch(OnOverview on_overview) {
    auto watcher = std::make_shared<OnOverview>(std::move(on_overview));
    coordinator_->executor().post(
        [&coordinator = *coordinator_, weak = std::weak_ptr(watcher)] { send_overviews(coordinator, weak); });
    return watcher;
}

std::shared_ptr<const void> Database::hold(std::string timeline, Time time, std::string holder) {
    Coordinator& coordinator = *coordinator_;
    auto hold = std::make_shared<ReadHold>();
    coordinator.executor().post(
        [&coordinator, hold, name = std::move(timeline), time, holder = std::move(holder)] {
            const auto found = coordinator.timelines.find(name);
            if (found == coordinator.timelines.end()) return;
            // A new table starts at the earliest hold, which so must not be in the future.
            const Time present = std::max<Time>(describe_timeline(coordinator, name).now, 1) - 1;
            *hold = found->second.times.hold(std::min(time, present), holder);
        });
    return {hold.get(),
            [&coordinator, hold](const void*) { coordinator.executor().post([hold] { *hold = {}; }); }};
}

void Database::find_change(std::vector<api::Id> objects, Time from, bool later,
                           std::function<void(std::optional<Time>)> on_found) {
    coordinator_->executor().post([&coordinator = *coordinator_, objects = std::move(objects), from, later,
                                   on_found = std::move(on_found)] {
        coordinator.advance();
        on_found(adapter::find_change(coordinator, objects, from, later));
    });
}

Error cancellation() {
    return Error(sqlstate::kQueryCanceled, "canceling statement due to user request");
}

Error aborted_transaction() {
    return Error(sqlstate::kInFailedTransaction,
                 "current transaction is aborted, commands ignored until end of transaction block");
}

}  // namespace tideline::adapter
