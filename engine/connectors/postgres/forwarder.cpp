// Follows the stream of one slot for all a source's tables.
//
// It commits only between upstream transactions, and only once the stream has reached every table's copy. So
// each commit is a moment that the upstream database really had.

#include <list>

#include "connectors/postgres/recopy.h"
#include "connectors/postgres/slot.h"
#include "core/overloaded.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

using Steady = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// How often the tables' definitions are checked, and an idle position is saved.
constexpr auto kUpkeepInterval = 1s;
/// Under steady load, transactions gather for at most this long.
constexpr auto kLongestBatch = 10ms;
/// How long the other tables wait for one that is being copied again.
constexpr auto kLongestHoldUp = 3s;
/// With two, a small table need not wait for a large one's copy.
constexpr std::size_t kMostRecopies = 2;

/// One connection's worth of work. Whatever it has not committed goes with it.
class Forwarder {
public:
    explicit Forwarder(UpstreamSource& source)
        : source_(source),
          settings_(source.settings()),
          saved_(StreamPosition::read(source.position(), settings_.slot)),
          lsn_(saved_.lsn),
          last_begin_(saved_.last_begin),
          slot_(saved_.slot),
          monitor_(settings_.endpoint.conninfo(), source.stop_token()),
          stream_(settings_.endpoint.conninfo(), source.stop_token(), Connection::Kind::Replication),
          history_(identify_history(stream_)),
          catalog_(monitor_, settings_.publication, true),
          mirrors_(source, saved_.signatures, [this] { watch_server(); }) {
        monitor_.work_as();
        stream_.work_as();
        publication_ = catalog_.check_publication();
    }

    void follow() {
        check_tables();
        const std::optional<Lsn> confirmed = resumable_from();
        if (confirmed) {
            backlog_end_ = end_of_wal();
        } else {
            start_afresh();
        }
        stream_.run(fmt::format(
            "START_REPLICATION SLOT {} LOGICAL {} (proto_version '1', publication_names {})", slot_,
            format_lsn(confirmed.value_or(lsn_)), quote_literal(quote_identifier(settings_.publication))));
        if (confirmed && !replay_agrees(*confirmed)) {
            saved_.publication.clear();
            return source_.amend_position(saved_.write());
        }
        while (!source_.is_released()) {
            const std::optional<pgoutput::Message> message = next_message();
            if (message) receive(*message);
            if (!transaction_) between_transactions(!message);
            if (!message) stream_.wait(recopies_.empty() && !refresh_ && lsn_ >= copied_at_ ? 50ms : 10ms);
        }
    }

private:
    /// A refresh is over once all that was written before it has been committed.
    struct Refresh {
        Lsn end;
        std::vector<std::string> notices;
    };

    std::string unique_slot_name() const { return settings_.slot + '_' + random_key().substr(0, 8); }
    Lsn end_of_wal() { return parse_lsn(monitor_.run(fmt::format("SELECT {}", kEndOfWal)).text(0, 0)); }

    /// Nothing if none has come yet.
    std::optional<pgoutput::Message> next_message() {
        const auto bytes = stream_.poll_copy();
        if (!bytes) throw Error(sqlstate::kConnectionFailure, "PostgreSQL ended the stream");
        message_ = *bytes;
        return bytes->empty() ? std::nullopt : std::optional(pgoutput::decode(*bytes));
    }

    std::optional<Lsn> resumable_from() {
        if (lsn_ == 0 || settings_.is_slot_temporary || publication_ != saved_.publication) return {};
        // A slot of another name is that of the workspace which this one is a copy of.
        if (!slot_.starts_with(settings_.slot)) return {};
        const std::optional<Lsn> confirmed = confirmed_position(monitor_, slot_, lsn_);
        // Without its history, a position cannot be checked by a replay.
        const bool is_same = saved_.history.empty() ? confirmed == lsn_ : saved_.history == history_;
        return is_same ? confirmed : std::nullopt;
    }

    /// A new name keeps a backup's slot from being taken for this one.
    void start_afresh() {
        drop_idle_slots(monitor_, settings_.slot);
        slot_ = lsn_ == 0 && !settings_.is_slot_temporary ? settings_.slot : unique_slot_name();
        last_begin_ = {};
        source_.report(SourceStatus::Starting, awaiting_slot(stream_));
        lsn_ = begin_at_new_slot(stream_, slot_, settings_.is_slot_temporary);
        stream_.run(kLimitLockWaits);
        UpstreamCatalog snapshot(stream_, settings_.publication, true);
        mirrors_.copy_all(snapshot, lsn_);
        stream_.run("COMMIT");
        commit();
    }

    /// The slot may be behind because of a crash, or because the database was put back from a copy and has
    /// gone another way since. Only after a crash does the stream end with the transaction last seen here.
    bool replay_agrees(Lsn confirmed) {
        const pgoutput::Begin expected = last_begin_.commit >= confirmed ? last_begin_ : pgoutput::Begin();
        pgoutput::Begin replayed;
        for (bool is_over = confirmed == saved_.lsn; !is_over;) {
            const std::optional<pgoutput::Message> message = next_message();
            if (!message) {
                stream_.write_copy(pgoutput::encode_status(confirmed, true));
                stream_.wait(50ms);
            } else if (const auto* begin = std::get_if<pgoutput::Begin>(&*message)) {
                is_over = begin->commit >= saved_.lsn;
                if (!is_over) replayed = *begin;
            } else if (const auto* keepalive = std::get_if<pgoutput::Keepalive>(&*message)) {
                is_over = keepalive->sent >= saved_.lsn;
            }
            if (message && (is_over || std::holds_alternative<pgoutput::Relation>(*message)))
                receive(*message);
        }
        return replayed == expected;
    }

    std::vector<std::string> check_tables(bool is_asking = false) {
        needs_check_ = false;
        if (catalog_.check_publication() != publication_)
            throw Error(sqlstate::kObjectNotInPrerequisiteState,
                        "publication \"{}\" was changed, so its tables will be copied again",
                        settings_.publication);
        std::vector<std::string> notices = mirrors_.check(catalog_, is_asking);
        if (loss_) throw Error(*loss_);
        return notices;
    }

    void receive(const pgoutput::Message& message) {
        std::visit(Overloaded{
                       [&](const pgoutput::Keepalive& keepalive) {
                           if (!transaction_) lsn_ = std::max(lsn_, keepalive.sent);
                           // A server that is shutting down asks until it hears that all has been saved.
                           if (keepalive.wants_reply) next_upkeep_ = {};
                       },
                       [&](const pgoutput::Begin& begin) {
                           transaction_ = begin.commit;
                           last_begin_ = begin;
                       },
                       [&](const pgoutput::Commit& commit) {
                           transaction_.reset();
                           lsn_ = commit.end;
                       },
                       [&](const pgoutput::Relation& relation) {
                           RelationPtr& known = relations_[relation.oid];
                           needs_check_ |= known && *known != relation;
                           known = std::make_shared<const pgoutput::Relation>(relation);
                       },
                       [&](const pgoutput::Change& change) { receive_change(change); },
                       [&](const pgoutput::Truncate& truncate) {
                           for (Recopy& recopy : recopies_)
                               recopy.keep(message_, nullptr, transaction_.value_or(0));
                           for (const auto& mirror : mirrors_.all())
                               mirror->apply(truncate, transaction_.value_or(0));
                       },
                       [](std::monostate) {},
                   },
                   message);
    }

    void receive_change(const pgoutput::Change& change) {
        const RelationPtr& relation = relations_.at(change.relation);
        const Lsn commit = transaction_.value_or(0);
        for (Recopy& recopy : recopies_) recopy.keep(message_, relation, commit);
        std::set<std::string> puzzled;
        for (const auto& mirror : mirrors_.all()) {
            if (!mirror->apply(change, relation, commit, false)) puzzled.insert(mirror->table().alias);
        }
        if (puzzled.empty()) return;
        check_tables();
        for (const auto& mirror : mirrors_.all()) {
            if (puzzled.contains(mirror->table().alias)) mirror->apply(change, relation, commit, true);
        }
    }

    void between_transactions(bool is_idle) {
        const auto now = Steady::now();
        const bool needs_upkeep = now >= next_upkeep_;
        if (!is_idle && !needs_upkeep && now < committed_ + kLongestBatch) return;
        if (needs_upkeep) next_upkeep_ = now + kUpkeepInterval;
        const bool had_recopies = !recopies_.empty();
        finish_recopies();
        if (!refresh_ && source_.take_refreshes()) refresh_ = {end_of_wal(), check_tables(true)};
        if (needs_upkeep || needs_check_ || source_.take_redefinition()) check_tables();
        start_recopies();

        // With nothing to publish, the server says how far it has got only when asked.
        if (is_idle && lsn_ < std::max({copied_at_, backlog_end_, refresh_ ? refresh_->end : 0}) &&
            now >= asked_ + 10ms) {
            asked_ = now;
            stream_.write_copy(pgoutput::encode_status(saved_.lsn, true));
        }
        const bool may_commit = !is_held_up(now) && lsn_ >= copied_at_;
        if (may_commit && (mirrors_.has_updates() || (needs_upkeep && lsn_ > saved_.lsn))) commit();
        if (may_commit && refresh_ && lsn_ >= refresh_->end && recopies_.empty()) {
            std::ranges::move(mirrors_.troubles(), std::back_inserter(refresh_->notices));
            source_.answer_refreshes({.notices = std::exchange(refresh_, {})->notices});
        }
        const bool has_just_caught_up = may_commit && backlog_end_ != 0 && lsn_ >= backlog_end_;
        if (has_just_caught_up) backlog_end_ = 0;
        if (needs_upkeep) stream_.write_copy(pgoutput::encode_status(saved_.lsn, false));
        if (needs_upkeep || has_just_caught_up || had_recopies == recopies_.empty()) report_status();
    }

    void finish_recopies() {
        std::erase_if(recopies_, [&](Recopy& recopy) {
            if (!recopy.is_done()) return false;
            copied_at_ = std::max(copied_at_, recopy.finish());
            return needs_check_ = true;
        });
    }

    void start_recopies() {
        if (recopies_.size() == kMostRecopies) return;
        Mirrors wanted;
        for (const auto& mirror : mirrors_.all()) {
            const auto covers_it = [&](const Recopy& recopy) { return recopy.covers(mirror); };
            if (mirror->wants_copy() && !mirror->is_resting() && std::ranges::none_of(recopies_, covers_it))
                wanted.push_back(mirror);
        }
        if (!wanted.empty()) recopies_.emplace_back(source_, std::move(wanted), unique_slot_name());
    }

    /// A short wait spares a table's readers an error. It has no limit if no table could go on anyway.
    bool is_held_up(Steady::time_point now) {
        const Mirrors& mirrors = mirrors_.all();
        if (std::ranges::none_of(mirrors, &Mirror::holds_up_commits)) {
            held_up_since_.reset();
            return false;
        }
        if (!held_up_since_) held_up_since_ = now;
        if (now < *held_up_since_ + kLongestHoldUp || std::ranges::all_of(mirrors, &Mirror::is_stale))
            return true;
        for (const auto& mirror : mirrors) {
            if (mirror->holds_up_commits()) mirror->step_aside(mirror->table().not_yet_copied());
        }
        held_up_since_.reset();
        return false;
    }

    void commit() {
        SourceUpdates updates = mirrors_.take_updates();
        StreamPosition position{lsn_, publication_, mirrors_.signatures(), slot_, history_, last_begin_};
        source_.commit(std::move(updates), position.write(), [this] { watch_server(); });
        saved_ = std::move(position);
        committed_ = Steady::now();
        if (loss_) throw Error(*loss_);
    }

    /// A commit waits for as long as the source is paused, and a server cannot shut down until its stream is
    /// read or closed.
    void watch_server() {
        try {
            if (!loss_) monitor_.run("SELECT");
        } catch (const Error& error) {
            loss_ = error;
            stream_.hang_up();
        }
    }

    void report_status() {
        if (!recopies_.empty()) return source_.report(SourceStatus::Starting, recopies_.front().progress());
        const Result retained = monitor_.run(
            fmt::format(
                "SELECT pg_size_pretty({} - restart_lsn) FROM pg_replication_slots WHERE slot_name = $1",
                kEndOfWal),
            {slot_});
        const std::string refusal = mirrors_.refusal();
        source_.report(backlog_end_ == 0 ? SourceStatus::Running : SourceStatus::Starting,
                       fmt::format("at {}; its slot retains {} of WAL{}{}", format_lsn(saved_.lsn),
                                   retained.text(0, 0), refusal.empty() ? "" : "; ", refusal));
    }

    UpstreamSource& source_;
    const SourceSettings& settings_;
    StreamPosition saved_;
    Lsn lsn_;
    pgoutput::Begin last_begin_;
    Lsn copied_at_ = 0;    ///< Nothing may be committed until the stream has reached this.
    Lsn backlog_end_ = 0;  ///< A resumed source counts as starting until it has committed up to this.
    std::string slot_;
    Connection monitor_, stream_;
    std::string history_;
    std::string publication_;    ///< Its version when this began.
    std::optional<Error> loss_;  ///< Of the server, while the engine was being waited for.

    UpstreamCatalog catalog_;
    MirrorSet mirrors_;
    std::list<Recopy> recopies_;
    std::optional<Refresh> refresh_;
    bool needs_check_ = false;

    std::string_view message_;  ///< The last that came.
    std::map<Oid, RelationPtr> relations_;
    std::optional<Lsn> transaction_;  ///< Where the one that is arriving committed.
    Steady::time_point committed_, asked_, next_upkeep_;
    std::optional<Steady::time_point> held_up_since_;
};

}  // namespace

void forward_changes(UpstreamSource& source) {
    Forwarder(source).follow();
}

}  // namespace tideline::connectors::postgres
