#include "adapter/coordinator/sources/ingestion.h"

#include "adapter/coordinator/causes.h"

namespace tideline::adapter {
namespace {

constexpr std::chrono::seconds kSaveRetryDelay{1};

}  // namespace

Ingestion::Ingestion(Coordinator& coordinator, const catalog::Object& source,
                     connectors::PreparedSource prepared, const storage::Bookmark& saved)
    : coordinator_(coordinator),
      runner_(std::make_shared<SourceRunner>(coordinator, source.name.name, std::move(prepared))),
      source_(source.id),
      relations_(source.as<catalog::Source>()->relations) {
    set_pace(source.as<catalog::Source>()->pace);
    if (saved.position) bookmark_ = {.upper = saved.upper, .position = saved.position};
    update_frontier();
}

void Ingestion::check_is_not_held() const {
    if (!is_held_) return;
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "source {} is held",
                coordinator_.catalog().find(source_)->name.to_string())
        .with_hint("Start it with CALL tideline.trust().");
}

void Ingestion::start() {
    is_held_ = false;
    if (prepared().is_local && bookmark_.position) coordinator_.resuming_sources_.insert(source_);
    const auto contents = [this](std::size_t relation) {
        const storage::Collection* stored = coordinator_.collection(relations_.at(relation));
        return stored != nullptr ? stored->latest() : Delta();
    };
    std::optional<connectors::Resumption> resumption;
    if (bookmark_.position) {
        resumption = {*bookmark_.position, {}, bookmark_.upper.value_or(0)};
        for (std::size_t relation = 0; relation < relations_.size(); ++relation) {
            resumption->contents.push_back(contents(relation));
            const storage::Collection* stored = coordinator_.collection(relations_[relation]);
            resumption->histories.push_back(stored != nullptr && forgets() ? stored->history()
                                                                           : std::vector<Delta>());
        }
    }
    const auto on_commit = [this](SourceCommit commit) {
        ++commits_received_;
        commits_.push_back(std::move(commit));
        save_next();
    };
    const auto on_status = [this](connectors::SourceStatus status, std::string message) {
        status_ = status;
        using enum connectors::SourceStatus;
        has_caught_up_ |= status == Running || status == Ended || (status == Exhausted && bookmark_.position);
        if (status != Starting) coordinator_.resuming_sources_.erase(source_);
        message_ = std::move(message);
    };
    const auto on_memory = [this](bool is_short) { note_memory_shortage(is_short); };
    const auto on_progress = [this](connectors::SourceProgress progress) { progress_ = std::move(progress); };
    const auto on_proposal = [this](connectors::Proposal proposal) {
        coordinator_.proposals_[source_] = std::move(proposal);
    };
    runner_->start({on_commit, on_status, contents, on_memory, on_progress, on_proposal},
                   std::move(resumption));
}

bool Ingestion::is_kept_behind() const {
    const bool awaits_clock =
        coordinator_.time().is_standing_still() && !commits_.empty() && !carries_times();
    return !has_caught_up_ && bookmark_.position && (is_held_ || paused_ || awaits_clock);
}

bool Ingestion::forgets() const {
    return std::ranges::any_of(prepared().relations, &catalog::EventTime::forgets,
                               &connectors::SourceRelation::event_time);
}

void Ingestion::note_memory_shortage(bool is_short) {
    memory_shortage_.reset();
    if (is_short) {
        memory_shortage_ = coordinator_.memory_budget().exhausted("source " + name_of(coordinator_, source_));
        // A read of its initial contents would otherwise wait for ever.
        for (const auto& [id, reader] : coordinator_.readers()) {
            const std::optional<api::Cause> cause =
                bookmark_.position ? std::nullopt : root_cause(coordinator_, id);
            if (cause && cause->object == static_cast<api::Id>(source_) &&
                coordinator_.controller().flows().at(id).request.spec.until != kEndOfTime)
                reader.interrupt(*memory_shortage_);
        }
    }
}

void Ingestion::redefine(const std::vector<ObjectId>& relations, const connectors::Source& redefined) {
    std::map<ObjectId, std::size_t> unplaced;
    for (const ObjectId id : relations) unplaced.emplace(id, unplaced.size());
    std::vector<std::optional<std::size_t>> places;
    for (const ObjectId id : relations_) {
        const auto kept = unplaced.extract(id);
        places.push_back(kept ? std::optional(kept.mapped()) : std::nullopt);
    }
    for (const auto& [id, place] : unplaced) {
        relations_.push_back(id);
        places.emplace_back(place);
    }
    prepared().source->redefine(redefined, places);
    update_frontier();
}

void Ingestion::drive(connectors::ManualCommand command, std::function<void(const Error*)> done) {
    runner_->drive(std::move(command),
                   [&home = coordinator_.executor(), done = std::move(done)](const Error* error) {
                       home.post([done, failure = error != nullptr ? std::optional(*error) : std::nullopt] {
                           done(failure ? &*failure : nullptr);
                       });
                   });
}

Task Ingestion::dismiss() {
    coordinator_.resuming_sources_.erase(source_);
    coordinator_.proposals_.erase(source_);
    runner_->abandon();
    return [runner = runner_] { runner->finish(); };
}

std::string_view Ingestion::status() const {
    constexpr std::array kNames{"starting", "running", "stalled", "stalled", "ended", "failed"};
    if (is_held_) return "held";
    if (paused_) return "paused";
    return save_failure_.empty() && !memory_shortage_ ? kNames.at(static_cast<std::size_t>(status_))
                                                      : "stalled";
}

bool Ingestion::is_in_error() const {
    return status_ == connectors::SourceStatus::Failed || std::ranges::any_of(relations_, [&](ObjectId id) {
               const storage::Collection* stored = coordinator_.collection(id);
               return stored != nullptr && !stored->latest_errors().empty() &&
                      stored->latest_errors().first().state != sqlstate::kCannotConnectNow;
           });
}

std::string Ingestion::message() const {
    if (is_held_) return std::string(kHeldMessage);
    if (memory_shortage_) return explain_in_line(name_memory_holders(coordinator_, *memory_shortage_));
    return save_failure_.empty() ? message_ : save_failure_;
}

void Ingestion::set_paused(bool paused) {
    // A read has to find every record that came before the pause.
    coordinator_.time().seal_present({});
    paused_ = paused;
    if (pace_.speed) set_pace(pace_);
    update_frontier();
    save_next();
}

void Ingestion::update_frontier() {
    std::function<Time()> frontier;
    if (bookmark_.upper) {
        frontier = [upper = *bookmark_.upper] { return upper; };
    } else if (bookmark_.position) {
        frontier = [&oracle = coordinator_.time().oracle()] { return oracle.upper(); };
    }
    for (const ObjectId id : relations_) {
        if (Trace* trace = coordinator_.find_trace(id)) trace->follow(paused_ ? nullptr : frontier);
    }
}

bool Ingestion::must_wait() const {
    if (is_saving_ || commits_.empty()) return true;
    if (paused_) return !prepared().is_manual;
    return coordinator_.time().is_standing_still() && bookmark_.position && !carries_times();
}

void Ingestion::save_next() {
    if (must_wait()) return;
    is_saving_ = true;
    const SourceCommit& commit = commits_.front();
    const storage::Bookmark moved = commit.is_addendum ? storage::Bookmark{.addendum = commit.position}
                                                       : storage::Bookmark{.position = commit.position};
    storage::Changeset changes{.bookmarks = {{source_, moved}}, .moves_a_connector = carries_times()};
    if (const auto* batches = std::get_if<std::vector<Batch>>(&commit.updates)) {
        for (std::size_t relation = 0; relation < batches->size(); ++relation) {
            for (const Delta& delta : (*batches)[relation].deltas)
                changes.updates.emplace_back(relations_.at(relation), delta);
        }
        changes.bookmarks.front().second.upper = batches->front().upper;
    } else {
        for (const Delta& delta : std::get<connectors::SourceUpdates>(commit.updates))
            changes.updates.emplace_back(relations_.at(changes.updates.size()), delta);
        std::erase_if(changes.updates,
                      [&](const auto& update) { return coordinator_.collection(update.first) == nullptr; });
    }

    const auto then = [self = weak_from_this()](storage::Changeset applied) {
        return [self, applied = std::move(applied)](const Error* error) {
            if (const auto ingestion = self.lock()) ingestion->finish(applied, error);
        };
    };
    if (bookmark_.position && !carries_times()) {
        Workspace::Done done = then({.bookmarks = changes.bookmarks});
        coordinator_.write_stamped(std::move(changes), std::move(done));
        return;
    }
    for (auto& [id, delta] : changes.updates) {
        if (!carries_times()) delta.time = coordinator_.collection(id)->since();
    }
    coordinator_.workspace_.write(changes, then(changes));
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
    for (const auto& [id, delta] : changes.updates) coordinator_.append(id, delta);
    const storage::Bookmark& moved = changes.bookmarks.front().second;
    bookmark_.upper = moved.upper;
    if (moved.position) bookmark_.position = moved.position;
    bookmark_.position.value() += moved.addendum;
    update_frontier();
    // The next commit forgets rows of the windows that this one has closed, so it must have a later time.
    if (forgets() && !carries_times()) coordinator_.time().seal_present({});
    save_failure_.clear();
    is_saving_ = false;
    runner_->accept(std::move(commits_.front().accepted));
    commits_.pop_front();
    if (catching_up_) look_for_idleness();
    save_next();
}

void Ingestion::clock_changed() {
    runner_->clock_changed();
    catching_up_ = coordinator_.time().is_stepping();
    if (catching_up_) look_for_idleness();
    save_next();
}

/// If a commit comes first, its end looks again.
void Ingestion::look_for_idleness() {
    runner_->when_idle([this, received = commits_received_] {
        if (!commits_.empty() || commits_received_ != received) return;
        catching_up_ = false;
    });
}

}  // namespace tideline::adapter
