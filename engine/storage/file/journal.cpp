#include "storage/file/journal.h"

#include "storage/file/workspace_file.h"

namespace tideline::storage {
namespace {

/// After this long with no change, the log is moved into the file.
constexpr Time kQuietMs = 2000;

}  // namespace

Journal::Journal(std::unique_ptr<WorkspaceFile> file, Services services,
                 std::function<PendingMetadata()> pending_metadata)
    : services_(services),
      pending_metadata_(std::move(pending_metadata)),
      file_(std::move(file)),
      last_change_(services.runtime.uptime()),
      executor_(services.runtime.start_executor("journal")) {
    file_state_ = look_at_file();
    executor_->post([this] { settle_when_quiet(); });
}

Journal::~Journal() {
    executor_->stop();
}

void Journal::submit(Changeset changes, Done done) {
    queued_.add(std::move(changes));
    waiting_.push_back(std::move(done));
    if (!is_writing_) start();
}

std::vector<Journal::Done> Journal::withdraw() {
    queued_ = {};
    return std::exchange(waiting_, {});
}

void Journal::start() {
    is_writing_ = true;
    PendingMetadata metadata = pending_metadata_();
    metadata.changes.add(std::exchange(queued_, {}));
    waiting_.insert(waiting_.begin(), std::move(metadata.done));
    executor_->post([this, changes = std::move(metadata.changes), waiting = std::exchange(waiting_, {}),
                     error = breakdown_]() mutable {
        try {
            if (!error) write(changes);
        } catch (const std::exception&) {
            error = current_error();
        }
        if (!changes.is_upkeep()) last_change_ = services_.runtime.uptime();
        if (!changes.is_upkeep() && !awaits_quiet_) settle_when_quiet();
        services_.home.post([this, waiting = std::move(waiting), error, state = look_at_file()] {
            file_state_ = state;
            finish(waiting, error);
        });
    });
}

Journal::FileState Journal::look_at_file() const {
    const LoggedDatabase& database = file_->database();
    return {database.path(), database.location(), database.is_lost(), database.is_in_doubt()};
}

void Journal::settle_when_quiet() {
    const Time quiet = services_.runtime.uptime() - last_change_;
    awaits_quiet_ = quiet < kQuietMs;
    if (!awaits_quiet_) return file_->database().settle();
    executor_->post_after(std::chrono::milliseconds(kQuietMs - quiet), [this] { settle_when_quiet(); });
}

/// A secret is stored before any definition refers to it, and taken out again if none is going to.
void Journal::write(const Changeset& changes) {
    std::vector<std::string> added;
    try {
        for (const auto& [key, secret] : changes.secrets) {
            if (services_.secrets.get(key)) continue;
            services_.secrets.put(key, secret);
            added.push_back(key);
        }
        file_->write(changes);
    } catch (const std::exception&) {
        if (file_->database().is_in_doubt()) throw;
        for (const std::string& key : added) services_.secrets.remove(key);
        throw;
    }
}

void Journal::finish(const std::vector<Done>& waiting, const std::optional<Error>& error) {
    if (file_state_.is_in_doubt && error && !breakdown_) {
        breakdown_ =
            Error(*error)
                .with_detail(
                    "It is not known whether the last commits reached the disk, so no more are accepted.")
                .with_hint("Open the workspace again.");
    }
    const std::optional<Error>& outcome = breakdown_ ? breakdown_ : error;
    for (const Done& done : waiting) done(outcome ? &*outcome : nullptr);
    is_writing_ = false;
    if (!waiting_.empty()) start();
}

}  // namespace tideline::storage
