#include "adapter/sources/ingestion.h"

#include "adapter/epsio/attachment.h"
#include "adapter/introspection/introspection.h"
#include "adapter/workspace/workspace.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

constexpr std::chrono::seconds kSaveRetryDelay{1};

}  // namespace

Ingestion::Ingestion(Coordinator& coordinator, std::unique_ptr<SourceRunner> runner, ObjectId source,
                     std::vector<ObjectId> relations, storage::Secrets secrets,
                     const storage::Bookmark& saved)
    : coordinator_(coordinator),
      runner_(std::move(runner)),
      source_(source),
      relations_(std::move(relations)),
      timeline_(coordinator.timeline(coordinator.catalog.get(source).timeline)),
      secrets_(std::move(secrets)),
      maker_(coordinator.catalog.get(source).maker) {
    if (saved.position) bookmark_ = {.upper = saved.upper, .position = saved.position};
    update_frontier();
}

void Ingestion::start() {
    held_reach_.reset();
    has_resumed_locally_ = runner_->prepared().is_local && bookmark_.position;
    const auto contents = [this](std::size_t relation) {
        const auto stored = coordinator_.collections.find(relations_.at(relation));
        return stored != coordinator_.collections.end() ? stored->second->latest() : Delta();
    };
    std::optional<connectors::Resumption> resumption;
    if (bookmark_.position) {
        resumption = {*bookmark_.position, {}, bookmark_.upper.value_or(0)};
        for (std::size_t relation = 0; relation < relations_.size(); ++relation)
            resumption->contents.push_back(contents(relation));
    }
    const auto on_commit = [this](SourceCommit commit) {
        ++commits_received_;
        commits_.push_back(std::move(commit));
        save_next();
        if (is_kept_behind()) coordinator_.advance();
    };
    const auto on_status = [this](connectors::SourceStatus status, std::string message) {
        status_ = status;
        using enum connectors::SourceStatus;
        has_caught_up_ |= status == Running || status == Ended || (status == Exhausted && bookmark_.position);
        message_ = std::move(message);
        coordinator_.advance();
    };
    const auto on_memory = [this](bool is_short) { note_memory_shortage(is_short); };
    runner_->start({on_commit, on_status, contents, on_memory}, std::move(resumption));

    const catalog::Object& source = coordinator_.catalog.get(source_);
    if (source.name != epsio::attached_source) return;
    const sql::ast::StatementPtr statement = sql::parse_statement(source.definition);
    if (std::holds_alternative<sql::ast::PostgresConnector>(
            statement->as<sql::ast::CreateSource>()->connector))
        coordinator_.attachment = std::make_unique<epsio::Attachment>(coordinator_, source_);
}

bool Ingestion::is_kept_behind() const {
    const bool awaits_clock = coordinator_.is_standing_still() && !commits_.empty() && !carries_times();
    return !has_caught_up_ && bookmark_.position && (held_reach_ || paused_ || awaits_clock);
}

void Ingestion::note_memory_shortage(bool is_short) {
    memory_shortage_.reset();
    if (is_short) {
        memory_shortage_ = coordinator_.memory_budget.exhausted("source " + name_of(coordinator_, source_));
        // A read of its initial contents would otherwise wait for ever.
        for (const auto& [id, reader] : coordinator_.readers) {
            const std::optional<api::Cause> cause =
                bookmark_.position ? std::nullopt : root_cause(coordinator_, id);
            if (cause && cause->object == static_cast<api::Id>(source_) &&
                coordinator_.controller.flows().at(id).request.spec.until != kEndOfTime)
                reader.interrupt(*memory_shortage_);
        }
    }
    coordinator_.advance();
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

connectors::DropCleanup Ingestion::dismiss() {
    runner_->abandon();
    if (held_reach_) {
        if (!runner_->prepared().cleanup) return {};
        return [](const std::stop_token&) {
            throw Error(
                sqlstate::kObjectNotInPrerequisiteState,
                "the source was held, so any replication slot of its own was not dropped, and may keep WAL")
                .with_hint("Find it in pg_replication_slots, and remove it with pg_drop_replication_slot.");
        };
    }
    return [runner = runner_](const std::stop_token& stop) {
        runner->finish();
        if (const connectors::DropCleanup& cleanup = runner->prepared().cleanup) cleanup(stop);
    };
}

std::string_view Ingestion::status() const {
    constexpr std::array kNames{"starting", "running", "stalled", "stalled", "ended", "failed"};
    if (held_reach_) return "held";
    if (paused_) return "paused";
    return save_failure_.empty() && !memory_shortage_ ? kNames.at(static_cast<std::size_t>(status_))
                                                      : "stalled";
}

std::string Ingestion::message() const {
    if (held_reach_) return std::string(kHeldMessage);
    if (memory_shortage_) return explain_in_line(name_memory_holders(coordinator_, *memory_shortage_));
    return save_failure_.empty() ? message_ : save_failure_;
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
    storage::Changeset changes{.bookmarks = {{source_, {.position = commit.position}}},
                               .moves_a_connector = carries_times()};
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
