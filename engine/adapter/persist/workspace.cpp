#include "adapter/persist/workspace.h"

#include <filesystem>

#include "catalog/saved_form.h"
#include "storage/file/workspace_file.h"

namespace tideline::adapter {
namespace {

/// Well within the clock's lead, so that the horizon is renewed before time reaches it.
constexpr std::chrono::milliseconds kUpkeepInterval{400};

std::string folder_of(const std::string& location) {
    return std::filesystem::path(location).parent_path();
}

}  // namespace

Workspace::Workspace(Services services, Persistence persistence)
    : services_(std::move(services)),
      persistence_(std::move(persistence)),
      trust_(persistence_.trust ? persistence_.trust : make_user_trust_store()),
      folder_(persistence_.folder),
      frontiers_(services_.clock, services_.oracle, services_.controller) {
    if (!persistence_.secrets) persistence_.secrets = make_user_secret_store();
    if (is_saved()) open_file();
}

Workspace::~Workspace() = default;

void Workspace::open_file() {
    if (std::error_code missing; is_dormant() && (std::filesystem::is_empty(path(), missing) || missing))
        throw Error(sqlstate::kUndefinedFile, "there is no workspace in \"{}\"", path());
    file_ = std::make_unique<storage::WorkspaceFile>(
        path(), persistence_.vfs, [this](const std::string& id) { return trust_.last_location(id); });
    const storage::LoggedDatabase& database = file_->database();
    contents_ = file_->read();
    documents_ = std::exchange(contents_.documents, {});
    warnings_ = database.warnings();
    folder_ = folder_of(database.location());
    trust_.recognize(contents_.identity, database.location(), database.status(), is_offline());
    storage::Changeset first;
    settle_makers(first);
    if (persistence_.consent == api::Consent::Require) require_trust();
    if (contents_.clock) {
        services_.clock.restore(*contents_.clock);
        services_.oracle.seal_before(contents_.clock->horizon);
    }
    if (is_dormant()) return;
    trust_.follow(database.location());
    first.clock = frontiers_.clock_to_save();
    if (trust_.identity() != contents_.identity) first.identity = trust_.identity();
    try {
        file_->write(first);
        services_.clock.set_horizon(first.clock->horizon);
    } catch (const Error& error) {
        // A workspace must open on a full disk, if only so that something can be dropped.
        if (!contents_.clock || error.state != sqlstate::kDiskFull) throw;
        owed_ = std::move(first);
    }
}

storage::Contents Workspace::start() {
    if (file_ && !is_dormant()) {
        start_journal();
        services_.home.post([this] { keep_up(); });
    }
    return std::exchange(contents_, {});
}

void Workspace::start_journal() {
    journal_ = std::make_shared<storage::Journal>(
        std::move(file_),
        storage::Journal::Services{services_.runtime, services_.home, *persistence_.secrets},
        [this] { return pending_metadata(); });
    frontiers_.start();
}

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

void Workspace::write_soon(storage::Changeset changes) {
    if (journal_) (owed_ ? *owed_ : owed_.emplace()).add(std::move(changes));
}

void Workspace::write_documents(storage::Documents documents, Done done) {
    storage::Changeset changes{.documents = documents};
    write(std::move(changes),
          [this, documents = std::move(documents), done = std::move(done)](const Error* error) {
              if (error != nullptr) return done(error);
              for (const auto& [name, text] : documents) documents_[name] = text;
              std::erase_if(documents_, [](const auto& document) { return document.second.empty(); });
              done(nullptr);
          });
}

void Workspace::record(const catalog::Change& change, storage::Changeset& changes) const {
    if (!is_saved()) return;
    for (const auto& [before, after] : change.edits()) {
        if (after == nullptr && catalog::is_saved(*before))
            changes.removed.push_back(catalog::id_of(*before));
        if (after == nullptr || !catalog::is_saved(*after)) continue;
        catalog::Definition definition = catalog::definition_of(*after);
        if (before != nullptr && definition == catalog::definition_of(*before)) continue;
        changes.definitions.push_back(std::move(definition));
        const auto* object = std::get_if<catalog::Object>(after);
        const auto* connector = object != nullptr ? object->as<catalog::Connector>() : nullptr;
        if (connector != nullptr &&
            (connector->maker == id() || may_start(object->definition, connector->maker)))
            changes.secrets.merge(stored_secrets(*connector));
    }
}

void Workspace::save_views() {
    if (journal_ && !journal_->is_writing() && (frontiers_.has_view_output() || frontiers_.choose_retry()))
        journal_->submit({}, [](const Error*) {});
}

void Workspace::keep(ObjectId id, const Trace& trace, storage::Collection* collection) {
    frontiers_.keep(id, trace);
    if (collection != nullptr) checkpointer_.keep(id, *collection);
}

void Workspace::forget(ObjectId id) {
    checkpointer_.forget(id);
    frontiers_.forget(id);
}

storage::Journal::PendingMetadata Workspace::pending_metadata() {
    storage::Journal::PendingMetadata metadata{.changes = owed_.value_or(storage::Changeset())};
    frontiers_.begin(metadata.changes);
    for (const auto& [id, delta] : metadata.changes.updates) checkpointer_.count_saved(id, delta);
    metadata.done = [this, owed = std::exchange(owed_, {})](const Error* error) {
        follow_file();
        frontiers_.finish(error);
        if (error == nullptr) return;
        if (std::optional<storage::Changeset> later = std::exchange(owed_, owed))
            write_soon(std::move(*later));
        if (breakdown() != nullptr) services_.on_breakdown(*error);
    };
    return metadata;
}

/// Sources and sinks that are running keep the files that they have open.
void Workspace::follow_file() {
    const storage::Journal::FileState& file = journal_->file_state();
    if (file.path == path()) return;
    persistence_.path = file.path;
    folder_ = folder_of(file.location);
    trust_.follow(file.location);
}

void Workspace::keep_up() {
    if (breakdown() != nullptr) return;
    services_.home.post_after(kUpkeepInterval, [this, journal = std::weak_ptr(journal_)] {
        if (!journal.expired() && journal_) keep_up();
    });
    const bool are_frontiers_due = frontiers_.tick();
    if (is_keeping_up_) return;
    storage::Changeset changes{.snapshots = checkpointer_.begin()};
    if (changes.snapshots.empty() && !owed_ && !are_frontiers_due) return;
    is_keeping_up_ = true;
    journal_->submit(std::move(changes), [this](const Error* error) {
        is_keeping_up_ = false;
        checkpointer_.finish(error == nullptr);
    });
}

void Workspace::give_up_lost_file() {
    if (journal_ && journal_->file_state().is_lost) abandon_file(false);
}

std::string Workspace::create_file(const std::string& path) {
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
    try {
        file_ = std::make_unique<storage::WorkspaceFile>(path, persistence_.vfs);
        trust_.adopt(file_->database().location(), file_->database().status());
        start_journal();
    } catch (const Error& error) {
        abandon_file(error.state != sqlstate::kObjectInUse);
        throw;
    }
    return folder_of(journal_->file_state().location);
}

void Workspace::fill_file(storage::Changeset everything, Done done) {
    everything.identity = trust_.identity();
    everything.documents = documents_;
    write(std::move(everything), [this, done = std::move(done)](const Error* error) {
        if (error == nullptr) {
            folder_ = folder_of(journal_->file_state().location);
            *was_saved_later_ = true;
            keep_up();
        } else {
            abandon_file(true);
        }
        done(error);
    });
}

/// Goes back to living in memory, where the writes that were queued need nothing more.
void Workspace::abandon_file(bool removes_it) {
    const std::vector<Done> queued = journal_ ? journal_->withdraw() : std::vector<Done>();
    file_.reset();
    services_.home.post(
        [journal = std::move(journal_), removes_it, path = std::exchange(persistence_.path, {})]() mutable {
            journal.reset();
            std::error_code ignored;
            for (const char* suffix : {"", "-wal", "-journal"}) {
                if (removes_it) std::filesystem::remove(path + suffix, ignored);
            }
        });
    owed_.reset();
    checkpointer_.reset();
    frontiers_.stop();
    for (const Done& done : queued) done(nullptr);
}

}  // namespace tideline::adapter
