#include "adapter/sources/ingestion.h"

#include "adapter/workspace/workspace.h"

namespace tideline::adapter {
namespace {

constexpr std::chrono::seconds kSaveRetryDelay{1};

}  // namespace

Ingestion::Ingestion(Coordinator& coordinator, std::unique_ptr<SourceRunner> runner, ObjectId source,
                     std::vector<ObjectId> relations, storage::Secrets secrets)
    : coordinator_(coordinator),
      runner_(std::move(runner)),
      source_(source),
      relations_(std::move(relations)),
      timeline_(coordinator.timeline(coordinator.catalog.get(source).timeline)),
      secrets_(std::move(secrets)) {}

void Ingestion::start(const storage::Bookmark& saved) {
    has_resumed_locally_ = runner_->prepared().is_local && saved.position;
    std::optional<connectors::Resumption> resumption;
    if (saved.position) {
        bookmark_ = {.upper = saved.upper, .position = saved.position};
        resumption = {*saved.position, {}, saved.upper.value_or(0)};
        for (const ObjectId id : relations_)
            resumption->contents.push_back(coordinator_.collections.at(id)->latest());
    }
    update_frontier();
    const auto on_commit = [this](SourceCommit commit) {
        ++commits_received_;
        commits_.push_back(std::move(commit));
        save_next();
    };
    const auto on_status = [this](connectors::SourceStatus status, std::string message) {
        status_ = status;
        message_ = std::move(message);
        coordinator_.advance();
    };
    const auto contents = [this](std::size_t relation) {
        const auto stored = coordinator_.collections.find(relations_.at(relation));
        return stored != coordinator_.collections.end() ? stored->second->latest() : Delta();
    };
    runner_->start({on_commit, on_status, contents}, std::move(resumption));
}

bool Ingestion::is_resuming() const {
    return has_resumed_locally_ && status() == "starting" && !coordinator_.is_standing_still();
}

void Ingestion::add_relation(ObjectId id, const Error& placeholder) {
    const catalog::Object& relation = coordinator_.catalog.get(id);
    Delta first{timeline_.times.seal_present()};
    first.errors.add(placeholder, 1);
    coordinator_.add_collection(id, types_of(relation.columns), first.time,
                                default_retention(relation.timeline));
    coordinator_.append(id, first);
    coordinator_.workspace->write_with_catalog({.updates = {{id, first}}});
    relations_.push_back(id);
    update_frontier();
}

connectors::Farewell Ingestion::dismiss() {
    runner_->abandon();
    return [runner = runner_](const std::stop_token& stop) {
        runner->finish();
        if (const connectors::Farewell& farewell = runner->prepared().farewell) farewell(stop);
    };
}

std::string_view Ingestion::status() const {
    constexpr std::array kNames{"starting", "running", "stalled", "ended", "failed"};
    if (paused_) return "paused";
    return save_failure_.empty() ? kNames.at(static_cast<std::size_t>(status_)) : "stalled";
}

void Ingestion::set_paused(bool paused) {
    // A read has to find every record that came before the pause.
    timeline_.times.seal_present();
    paused_ = paused;
    update_frontier();
    save_next();
}

void Ingestion::update_frontier() {
    std::function<Time()> frontier;
    if (bookmark_.upper) {
        frontier = [upper = *bookmark_.upper] { return upper; };
    } else if (bookmark_.position) {
        frontier = [&times = timeline_.times] { return times.upper(); };
    }
    for (const ObjectId id : relations_) {
        if (Trace* trace = coordinator_.trace(id)) trace->follow(paused_ ? nullptr : frontier);
    }
}

bool Ingestion::must_wait() const {
    if (is_saving_ || commits_.empty()) return true;
    if (paused_) return !runner_->prepared().is_manual;
    return coordinator_.is_standing_still() && bookmark_.position && !carries_times();
}

void Ingestion::save_next() {
    if (must_wait()) return;
    is_saving_ = true;
    const SourceCommit& commit = commits_.front();
    storage::Changeset changes{.bookmarks = {{source_, {.position = commit.position}}}};
    if (const auto* batch = std::get_if<Batch>(&commit.updates)) {
        for (const Delta& delta : batch->deltas) changes.updates.emplace_back(relations_.front(), delta);
        changes.bookmarks.front().second.upper = batch->upper;
    } else {
        for (const Delta& delta : std::get<connectors::SourceUpdates>(commit.updates))
            changes.updates.emplace_back(relations_.at(changes.updates.size()), delta);
        std::erase_if(changes.updates,
                      [&](const auto& update) { return !coordinator_.collections.contains(update.first); });
    }

    const auto then = [self = weak_from_this()](storage::Changeset applied) {
        return [self, applied = std::move(applied)](const Error* error) {
            if (const auto ingestion = self.lock()) ingestion->finish(applied, error);
        };
    };
    if (bookmark_.position && !carries_times()) {
        auto done = [finish = then({.bookmarks = changes.bookmarks})](Time, const Error* error) {
            finish(error);
        };
        coordinator_.commit(timeline_, std::move(changes), std::move(done));
        return;
    }
    for (auto& [id, delta] : changes.updates) {
        if (!carries_times()) delta.time = coordinator_.collections.at(id)->since();
    }
    coordinator_.workspace->write(changes, then(changes));
}

/// `changes` has the updates only if the timeline did not stamp and store them.
void Ingestion::finish(const storage::Changeset& changes, const Error* error) {
    if (error != nullptr) {
        save_failure_ = error->message;
        coordinator_.executor().post_after(kSaveRetryDelay, [self = weak_from_this()] {
            const auto ingestion = self.lock();
            if (!ingestion) return;
            ingestion->is_saving_ = false;
            ingestion->save_next();
        });
        return;
    }
    for (const auto& [id, delta] : changes.updates) {
        if (coordinator_.collections.contains(id)) coordinator_.append(id, delta);
    }
    bookmark_ = changes.bookmarks.front().second;
    update_frontier();
    save_failure_.clear();
    is_saving_ = false;
    runner_->accept(std::move(commits_.front().accepted));
    commits_.pop_front();
    if (catching_up_) look_for_idleness();
    save_next();
    coordinator_.advance();
}

void Ingestion::clock_changed() {
    runner_->clock_changed();
    catching_up_ = coordinator_.steps_in_progress > 0;
    if (catching_up_) look_for_idleness();
    save_next();
}

/// If a commit comes first, its end looks again.
void Ingestion::look_for_idleness() {
    runner_->when_idle([this, received = commits_received_] {
        if (!commits_.empty() || commits_received_ != received) return;
        catching_up_ = false;
        coordinator_.advance();
    });
}

}  // namespace tideline::adapter
