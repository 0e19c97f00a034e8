#include "adapter/database/database.h"

#include <atomic>

#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/epsio/service.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session/statements.h"

namespace tideline::adapter {

/// All the parts of a database, joined up. Only the coordinator's executor touches it.
class Instance {
public:
    Instance(Runtime& runtime, Limits limits, Persistence persistence, SourceAdapter adapt_source)
        : coordinator_(runtime, limits, std::move(persistence), std::move(adapt_source)) {
        std::ranges::move(epsio_.procedures(), std::back_inserter(services_.procedures));
        post([this] { open(); });
    }
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance() { coordinator_.stop(); }

    void post(Task task) const { coordinator_.executor().post(std::move(task)); }
    Coordinator& coordinator() { return coordinator_; }

    void connect(std::uint64_t id, bool is_listed) { sessions_.try_emplace(id, services_, id, is_listed); }
    void disconnect(std::uint64_t id) {
        sessions_.at(id).close([this, id] { post([this, id] { sessions_.erase(id); }); });
    }
    Session& session(std::uint64_t id) { return sessions_.at(id); }

    void send_overviews(const std::weak_ptr<Database::OnOverview>& watcher) {
        const auto on_overview = watcher.lock();
        if (!on_overview) return;
        api::Overview overview = take_overview(coordinator_, queries_);
        for (const auto& [id, session] : sessions_) {
            if (!session.progress().empty()) overview.loads.push_back({id, session.progress()});
        }
        (*on_overview)(std::make_shared<const api::Overview>(std::move(overview)));
        coordinator_.executor().post_after(kHeartbeat, [this, watcher] { send_overviews(watcher); });
    }

private:
    void open() {
        const storage::Contents& saved = coordinator_.workspace().contents();
        const Settings defaults;
        PreparedObjects prepared;
        Draft draft{coordinator_, {}, prepared, [&](const catalog::Catalog& catalog) {
                        sql::Environment environment = environment_for(coordinator_, catalog, defaults);
                        environment.count_rows = [&](ObjectId id) {
                            return saved.objects.contains(id) ? saved.objects.at(id).rows() : 0;
                        };
                        return environment;
                    }};
        std::vector<BuiltinRelation> relations = builtin_relations(queries_);
        relations.push_back(epsio_.views_relation());
        restore_catalog(draft, std::move(relations), saved);
        coordinator_.open(draft.catalog, std::move(prepared));
        epsio_.start();
        proposals_.start();
    }

    QueryLog queries_;
    Coordinator coordinator_;
    epsio::Service epsio_{coordinator_};
    Async proposals_ = answer_proposals(coordinator_);
    Session::Services services_{coordinator_, queries_, tideline_procedures()};
    std::map<std::uint64_t, Session> sessions_;
};

namespace {

std::uint64_t next_session_id() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

}  // namespace

Client::Client(Instance& instance, bool is_listed) : instance_(instance), session_(next_session_id()) {
    instance.post([&instance, id = session_, is_listed] { instance.connect(id, is_listed); });
}

Client::~Client() {
    instance_.post([&instance = instance_, id = session_] { instance.disconnect(id); });
}

Task Client::submission(Request request) const {
    return [&instance = instance_, id = session_, request = std::move(request)]() mutable {
        instance.session(id).submit(std::move(request));
    };
}

void Client::submit(Request request) {
    instance_.post(submission(std::move(request)));
}

void Client::dispatch(Request request) {
    instance_.coordinator().executor().dispatch(submission(std::move(request)));
}

void Client::cancel() {
    instance_.post([&instance = instance_, id = session_] { instance.session(id).cancel(); });
}

void Client::abort_transaction() {
    instance_.post([&instance = instance_, id = session_] {
        instance.session(id).cancel();
        instance.session(id).abort_transaction();
    });
}

Database::Database(Runtime& runtime, Limits limits, Persistence persistence, SourceAdapter adapt_source)
    : instance_(
          std::make_unique<Instance>(runtime, limits, std::move(persistence), std::move(adapt_source))) {}

Database::~Database() = default;

const MemoryBudget& Database::memory_budget() const {
    return instance_->coordinator().memory_budget();
}

std::unique_ptr<Client> Database::connect(bool is_listed) {
    return std::make_unique<Client>(*instance_, is_listed);
}

std::shared_ptr<const void> Database::watch(OnOverview on_overview) {
    auto watcher = std::make_shared<OnOverview>(std::move(on_overview));
    instance_->post(
        [&instance = *instance_, weak = std::weak_ptr(watcher)] { instance.send_overviews(weak); });
    return watcher;
}

std::shared_ptr<const void> Database::hold(std::string timeline, Time time, std::string holder) {
    auto hold = std::make_shared<ReadHold>();
    instance_->post([&coordinator = instance_->coordinator(), hold, name = std::move(timeline), time,
                     holder = std::move(holder)] {
        const auto* found = coordinator.catalog().find<catalog::Timeline>(name);
        if (found == nullptr) return;
        // A new table starts at the earliest hold, which so must not be in the future.
        const Time present =
            std::max<Time>(describe_timeline(coordinator, coordinator.catalog(), name).now, 1) - 1;
        *hold = coordinator.time().hold(*found, std::min(time, present), holder);
    });
    return {hold.get(),
            [&instance = *instance_, hold](const void*) { instance.post([hold] { *hold = {}; }); }};
}

void Database::find_upstream(api::Id source, std::function<void(std::variant<std::string, Error>)> on_found) {
    instance_->post([&coordinator = instance_->coordinator(), source, on_found = std::move(on_found)] {
        try {
            const Ingestion* running = coordinator.source(ObjectId{source});
            const auto* upstream = running != nullptr
                                       ? dynamic_cast<const connectors::postgres::UpstreamSource*>(
                                             running->prepared().source.get())
                                       : nullptr;
            if (upstream == nullptr)
                throw Error(sqlstate::kUndefinedObject, "there is no PostgreSQL source of that name");
            running->check_is_not_held();
            on_found(upstream->settings().endpoint.conninfo());
        } catch (const std::exception&) {
            on_found(current_error());
        }
    });
}

void Database::find_change(std::vector<api::Id> objects, Time from, bool later,
                           std::function<void(std::optional<Time>)> on_found) {
    instance_->post([&coordinator = instance_->coordinator(), objects = std::move(objects), from, later,
                     on_found = std::move(on_found)] {
        on_found(adapter::find_change(coordinator, objects, from, later));
    });
}

void Database::read_catalog(std::function<void(const catalog::Catalog&)> on_read) {
    instance_->post([&coordinator = instance_->coordinator(), on_read = std::move(on_read)] {
        on_read(coordinator.catalog());
    });
}

void Database::read_documents(std::function<void(Documents)> on_read) {
    instance_->post([&coordinator = instance_->coordinator(), on_read = std::move(on_read)] {
        on_read(coordinator.workspace().documents());
    });
}

void Database::write_documents(Documents documents, std::function<void(const Error*)> done) {
    instance_->post([&coordinator = instance_->coordinator(), documents = std::move(documents),
                     done = std::move(done)] { coordinator.write_documents(documents, done); });
}

}  // namespace tideline::adapter
