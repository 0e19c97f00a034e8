#include "adapter/workspace/workspace.h"

#include <filesystem>

#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/paths.h"
#include "storage/file/workspace_file.h"

namespace tideline::adapter {
namespace {

/// Well within the clock's lead, so that the horizon is renewed before time reaches it.
constexpr std::chrono::milliseconds kUpkeepInterval{400};

}  // namespace

Workspace::Workspace(Coordinator& coordinator, Persistence persistence)
    : coordinator_(coordinator),
      persistence_(std::move(persistence)),
      trust_(persistence_.trust ? persistence_.trust : make_user_trust_store()),
      folder_(persistence_.folder),
      checkpointer_(coordinator),
      sinces_(coordinator),
      views_(coordinator) {
    if (!persistence_.secrets) persistence_.secrets = make_user_secret_store();
    if (is_saved()) open_file();
}

void Workspace::open_file() {
    if (std::error_code missing; is_dormant() && (std::filesystem::is_empty(path(), missing) || missing))
        throw Error(sqlstate::kUndefinedFile, "there is no workspace in \"{}\"", path());
    file_ = std::make_unique<storage::WorkspaceFile>(
        path(), persistence_.vfs, [this](const std::string& id) { return trust_.last_location(id); });
    const storage::LoggedDatabase& database = file_->database();
    saved_ = file_->read();
    warnings_ = database.warnings();
    folder_ = std::filesystem::path(database.location()).parent_path();
    trust_.recognize(saved_->identity, database.location(), database.status(),
                     persistence_.consent == api::Consent::Offline);
    if (persistence_.consent == api::Consent::Require) require_trust();
    if (saved_->clock) {
        coordinator_.clock.restore(*saved_->clock);
        earliest_time_ = saved_->clock->horizon;
    }
    if (is_dormant()) return;
    trust_.follow(database.location());
    storage::Changeset first{.clock = clock_to_save()};
    if (trust_.identity() != saved_->identity) first.identity = trust_.identity();
    try {
        file_->write(first);
        coordinator_.clock.set_horizon(first.clock->horizon);
    } catch (const Error& error) {
        // It must open on a full disk, if only so that something can be dropped.
        if (!saved_->clock || error.state != sqlstate::kDiskFull) throw;
        owed_.identity = first.identity;
    }
}

Workspace::~Workspace() = default;

std::string Workspace::locate(const std::string& path) const {
    return connectors::Preparation{.folder = folder_}.locate(path);
}

const Error* Workspace::breakdown() const {
    return journal_ && journal_->breakdown() ? &*journal_->breakdown() : nullptr;
}

void Workspace::write(storage::Changeset changes, Done done) {
    if (!journal_) return done(nullptr);
    for (const auto& [id, delta] : changes.updates) checkpointer_.count_saved(id, delta);
    journal_->submit(std::move(changes), std::move(done));
}

Async Workspace::save(storage::Changeset changes) {
    Signal saved(coordinator_.executor());
    const auto failure = std::make_shared<std::optional<Error>>();
    write(std::move(changes), [failure, done = saved.trigger()](const Error* error) {
        if (error != nullptr) *failure = *error;
        done();
    });
    co_await saved;
    if (*failure) throw Error(**failure);
}

void Workspace::forget(ObjectId id) {
    provisional.erase(id);
    checkpointer_.forget(id);
    sinces_.forget(id);
    views_.forget(id);
    catalog_changed_ = true;
    if (journal_) owed_.removed.push_back(id);
}

void Workspace::start_journal(storage::Secrets kept) {
    journal_ = std::make_shared<storage::Journal>(
        std::move(file_), std::move(kept),
        storage::Journal::Services{coordinator_.runtime, coordinator_.executor(), *persistence_.secrets},
        [this] { return pending_metadata(); });
}

storage::ClockState Workspace::clock_to_save() const {
    storage::ClockState state = coordinator_.clock.state();
    state.offset -= std::exchange(state.skew, 0);
    const auto lead =
        state.frozen ? 1 : static_cast<Time>(storage::kGreatestLead * std::max(state.rate, 1.0));
    state.horizon = std::max({earliest_time_, coordinator_.reach(), coordinator_.clock.now() + lead});
    return state;
}

storage::Journal::PendingMetadata Workspace::pending_metadata() {
    const bool has_catalog = std::exchange(catalog_changed_, false);
    if (has_catalog) adopt_new_views();
    // A dropped object's unsaved rows are let go, since they may be what the disk has no room for.
    std::erase_if(owed_.updates,
                  [&](const auto& update) { return coordinator_.catalog.find(update.first) == nullptr; });
    storage::Journal::PendingMetadata metadata{.changes = owed_};
    if (has_catalog) {
        metadata.changes.definitions = all_definitions(coordinator_);
        metadata.secrets = secrets_in_use();
    }
    add_frontiers(metadata.changes, has_catalog);
    is_writing_ = true;
    // A horizon that is drawn in binds at once, and one that is pushed out only when it is durable.
    storage::Clock& clock = coordinator_.clock;
    const Time horizon = metadata.changes.clock.emplace(clock_to_save()).horizon;
    clock.set_horizon(std::min(clock.horizon(), horizon));
    metadata.done = [this, has_catalog, horizon, owed = std::exchange(owed_, {})](const Error* error) {
        is_writing_ = false;
        follow_file();
        sinces_.finish(error == nullptr);
        views_.finish(error);
        if (error == nullptr) {
            coordinator_.clock.set_horizon(horizon);
            coordinator_.advance();
            return;
        }
        catalog_changed_ |= has_catalog;
        owed_.add(owed);
        keep_views_up();
        if (breakdown() == nullptr) return;
        for (const auto& [id, reader] : coordinator_.readers) {
            if (coordinator_.clusters.name_of(coordinator_.controller.flows().at(id).request.cluster) !=
                kIntrospectionCluster)
                reader.interrupt(*error);
        }
    };
    return metadata;
}

/// Sources and sinks that are running keep the files that they have open.
void Workspace::follow_file() {
    const storage::Journal::FileState& file = journal_->file_state();
    if (file.path == path()) return;
    persistence_.path = file.path;
    folder_ = std::filesystem::path(file.location).parent_path();
    trust_.follow(file.location);
}

void Workspace::keep_up() {
    if (breakdown() != nullptr) return;
    coordinator_.executor().post_after(kUpkeepInterval, [this, journal = std::weak_ptr(journal_)] {
        if (!journal.expired() && journal_) keep_up();
    });
    views_.tick();
    keep_views_up();
    if (is_checkpointing_) return;
    storage::Changeset changes{.snapshots = checkpointer_.begin(kept_traces())};
    if (changes.snapshots.empty() && !catalog_changed_ && !sinces_.has_wishes() &&
        clock_to_save().horizon == coordinator_.clock.horizon())
        return;
    is_upkeep_due_ = true;
    is_checkpointing_ = true;
    journal_->submit(std::move(changes), [this](const Error* error) {
        is_checkpointing_ = false;
        checkpointer_.finish(error == nullptr && journal_);
        coordinator_.advance();
    });
}

Async Workspace::give_up_lost_file() {
    if (!journal_) co_return;
    // Only a write finds out.
    write({}, [this](const Error*) { coordinator_.advance(); });
    const std::function<bool()> is_idle = [this] { return !is_writing_; };
    co_await coordinator_.wait_until(is_idle);
    if (journal_ && journal_->file_state().is_lost) abandon_file(false);
}

/// Each relative path goes on leading to the same file.
void Workspace::move_paths_to(const std::string& folder) {
    const std::filesystem::path base = std::filesystem::weakly_canonical(folder.empty() ? "." : folder);
    const std::filesystem::path way = std::filesystem::relative(locate("."), base);
    folder_ = folder;
    if (way == ".") return;
    rewrite_relative_paths(coordinator_.catalog,
                           [&](const std::string& path) { return (way / path).string(); });
    for (const auto& [id, object] : coordinator_.catalog.objects()) {
        const bool is_connector = coordinator_.sources.contains(id) || coordinator_.sinks.contains(id);
        if (is_connector && held_reach(coordinator_, id) == nullptr) admit(object, true);
    }
}

void Workspace::save_as(const std::string& path, Done done) {
    if (is_saved()) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "the workspace is already saved, as \"{}\"",
                    this->path())
            .with_detail("Every commit is written to that file.");
    }
    std::error_code unknown;
    if (path.empty() || std::filesystem::exists(std::filesystem::symlink_status(path, unknown)))
        throw Error(sqlstate::kDuplicateFile, "file \"{}\" already exists", path)
            .with_hint("Choose another name.");
    persistence_.path = path;
    const std::string former_folder = folder_;
    try {
        file_ = std::make_unique<storage::WorkspaceFile>(path, persistence_.vfs);
        trust_.adopt(file_->database().location(), file_->database().status());
        move_paths_to(std::filesystem::path(file_->database().location()).parent_path());
        start_journal({});
    } catch (const Error& error) {
        if (error.state != sqlstate::kObjectInUse) abandon_file(true);
        persistence_.path.clear();
        move_paths_to(former_folder);
        throw;
    }

    storage::Changeset everything{.identity = trust_.identity()};
    for (const auto& [id, object] : coordinator_.catalog.objects()) {
        if (object.is_builtin() || object.query || !coordinator_.collections.contains(id)) continue;
        for (Delta& delta : coordinator_.collections.at(id)->history())
            everything.updates.emplace_back(id, std::move(delta));
    }
    for (const auto& [id, source] : coordinator_.sources)
        everything.bookmarks.emplace_back(id, source->bookmark());
    for (const auto& [id, table] : coordinator_.tables)
        everything.bookmarks.push_back({id, {.position = table.saved_numbers()}});
    for (const auto& [id, sink] : coordinator_.sinks) everything.bookmarks.emplace_back(id, sink->bookmark());
    catalog_changed_ = true;
    write(std::move(everything), [this, former_folder, done = std::move(done)](const Error* error) {
        error == nullptr ? keep_up() : abandon_file(true);
        if (error != nullptr) {
            move_paths_to(former_folder);
        } else {
            *was_saved_later = true;
            for (const auto& [id, sink] : coordinator_.sinks) sink->note_saved();
        }
        done(error);
        coordinator_.advance();
    });
}

/// Goes back to living in memory, where the writes that were queued need nothing more.
void Workspace::abandon_file(bool removes_it) {
    const std::vector<Done> queued = journal_ ? journal_->withdraw() : std::vector<Done>();
    file_.reset();
    coordinator_.executor().post(
        [journal = std::move(journal_), removes_it, path = std::exchange(persistence_.path, {})]() mutable {
            journal.reset();
            std::error_code ignored;
            for (const char* suffix : {"", "-wal", "-journal"}) {
                if (removes_it) std::filesystem::remove(path + suffix, ignored);
            }
        });
    owed_ = {};
    checkpointer_.forget_all();
    sinces_.forget_all();
    views_.release_all();
    coordinator_.clock.set_horizon(kEndOfTime);
    for (const Done& done : queued) done(nullptr);
}

}  // namespace tideline::adapter
