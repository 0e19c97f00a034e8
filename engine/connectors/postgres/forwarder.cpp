#include "connectors/postgres/forwarder.h"

#include "connectors/postgres/mirror.h"
#include "connectors/postgres/slot.h"
#include "connectors/record.h"
#include "core/overloaded.h"
#include "core/spelling.h"
#include "core/system/memory_budget.h"

namespace tideline::connectors::postgres {
namespace {

using Steady = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// How often the tables' definitions are checked, and an idle position is saved.
constexpr auto kUpkeepInterval = 1s;
/// Under steady load, transactions gather for at most this long.
constexpr auto kLongestBatch = 10ms;
constexpr auto kLongestRetryDelay = 5000ms;

}  // namespace

/// One connection's worth of work. Whatever it has not committed goes with it.
class Forwarder::Run {
public:
    explicit Run(Forwarder& source)
        : source_(source),
          settings_(source.settings_),
          stop_(source.feed_->stop_token()),
          saved_(StreamPosition::read(source.position_, settings_.slot)),
          lsn_(saved_.lsn),
          last_begin_(saved_.last_begin),
          slot_(saved_.slot),
          monitor_(settings_.endpoint.conninfo(), stop_),
          stream_(settings_.endpoint.conninfo(), stop_, Connection::Kind::Replication),
          history_(identify_history(stream_)) {
        monitor_.work_as();
        stream_.work_as();
        publication_ = check_publication(monitor_, settings_.publication);
    }

    /// It returns only if the slot has turned out to be of no use.
    void follow() {
        check_tables();
        const std::optional<Lsn> confirmed = resumable_from();
        if (confirmed) {
            backlog_end_ = parse_lsn(monitor_.run("SELECT pg_current_wal_flush_lsn()").text(0, 0));
        } else {
            start_afresh();
        }
        stream_.run(fmt::format(
            "START_REPLICATION SLOT {} LOGICAL {} (proto_version '1', publication_names {})", slot_,
            format_lsn(confirmed.value_or(lsn_)), quote_literal(quote_identifier(settings_.publication))));
        if (confirmed && !replay_agrees(*confirmed)) {
            saved_.publication.clear();
            source_.position_ = saved_.write();
            return;
        }
        while (true) {
            const std::optional<pgoutput::Message> message = next_message();
            if (message) receive(*message);
            if (!transaction_) between_transactions(!message);
            if (!message) stream_.wait(50ms);
        }
    }

private:
    std::string unique_slot_name() const { return settings_.slot + '_' + random_key().substr(0, 8); }

    /// Nothing if none has come yet.
    std::optional<pgoutput::Message> next_message() {
        const auto bytes = stream_.poll_copy();
        if (!bytes) throw Error(sqlstate::kConnectionFailure, "PostgreSQL ended the stream");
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
        lsn_ = copy(stream_, slot_, settings_.is_slot_temporary, true);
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

    void check_tables() {
        source_.tables_changed_ = false;
        const auto tables = source_.tables();
        const std::size_t known = mirrors_.size();
        mirrors_.resize(tables.size());
        if (check_publication(monitor_, settings_.publication) != publication_)
            throw Error(sqlstate::kObjectNotInPrerequisiteState,
                        "publication \"{}\" was changed, so its tables will be copied again",
                        settings_.publication);
        const std::vector<UpstreamTable> published = published_tables(monitor_, settings_.publication);
        for (std::size_t i = 0; i < tables.size(); ++i) {
            const auto& table = tables[i];
            if (!table) mirrors_[i].reset();
            if (table && i >= known)
                mirrors_[i] = std::make_unique<Mirror>(
                    *table, has_been_copied(i, *table) ? saved_.signatures[table->alias] : "");
            if (mirrors_[i]) mirrors_[i]->check(published, settings_.publication);
        }
    }

    /// A table that was removed and added again may still have its old signature.
    bool has_been_copied(std::size_t relation, const FollowedTable& table) const {
        return !stored(relation).errors.counts().contains(not_yet_copied(table));
    }

    /// Makes a slot, and copies the stale tables, or all, as they were at its position.
    Lsn copy(Connection& connection, const std::string& slot, bool is_temporary, bool all) {
        source_.report(SourceStatus::Starting, "waiting for PostgreSQL's open transactions to end");
        connection.run("BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ");
        const Lsn position =
            parse_lsn(connection
                          .run(fmt::format("CREATE_REPLICATION_SLOT {} {} LOGICAL pgoutput USE_SNAPSHOT",
                                           slot, is_temporary ? "TEMPORARY" : ""))
                          .text(0, 1));
        const std::vector<UpstreamTable> published = published_tables(connection, settings_.publication);
        for (const auto& mirror : mirrors_) {
            if (!mirror || (!all && !mirror->is_stale())) continue;
            mirror->copy(connection, published, settings_.publication, position, [&](std::size_t rows) {
                source_.report(SourceStatus::Starting,
                               fmt::format("copying {}: {} rows so far", mirror->table().name, rows));
            });
        }
        connection.run("COMMIT");
        has_news_ = true;
        next_upkeep_ = {};
        return position;
    }

    void receive(const pgoutput::Message& message) {
        const auto for_mirrors = [&](const auto& act) {
            for (const auto& mirror : mirrors_) {
                if (mirror) act(*mirror);
            }
        };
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
                       [&](const pgoutput::Relation& layout) {
                           layouts_.insert_or_assign(layout.oid, layout);
                           for_mirrors([](Mirror& mirror) { mirror.forget_layouts(); });
                       },
                       [&](const pgoutput::Change& change) {
                           for_mirrors([&](Mirror& mirror) {
                               has_news_ |= mirror.apply(change, layouts_.at(change.relation),
                                                         transaction_.value_or(0));
                           });
                       },
                       [&](const pgoutput::Truncate& truncate) {
                           for_mirrors([&](Mirror& mirror) {
                               has_news_ |= mirror.apply(truncate, transaction_.value_or(0));
                           });
                       },
                       [](std::monostate) {},
                   },
                   message);
    }

    void between_transactions(bool is_idle) {
        const auto now = Steady::now();
        const bool needs_upkeep = now >= next_upkeep_;
        if (needs_upkeep || source_.tables_changed_) check_tables();
        if (needs_upkeep) next_upkeep_ = now + kUpkeepInterval;
        if (std::ranges::any_of(mirrors_, [](const auto& mirror) { return mirror && mirror->is_stale(); })) {
            Connection snapshot(settings_.endpoint.conninfo(), stop_, Connection::Kind::Replication);
            snapshot.work_as();
            copied_at_ = copy(snapshot, unique_slot_name(), true, false);
        }
        // With nothing to publish, the server says how far it has got only when asked.
        if (is_idle && lsn_ < std::max(copied_at_, backlog_end_) && now >= std::exchange(asked_, now) + 10ms)
            stream_.write_copy(pgoutput::encode_status(saved_.lsn, true));
        if (lsn_ < copied_at_) return;
        if (has_news_ ? is_idle || now >= committed_ + kLongestBatch : needs_upkeep && lsn_ > saved_.lsn)
            commit();
        const bool has_just_caught_up = backlog_end_ != 0 && lsn_ >= backlog_end_ && !has_news_;
        if (has_just_caught_up) backlog_end_ = 0;
        if (needs_upkeep) stream_.write_copy(pgoutput::encode_status(saved_.lsn, false));
        if (needs_upkeep || has_just_caught_up) report_slot();
    }

    void commit() {
        StreamPosition position{lsn_, publication_, {}, slot_, history_, last_begin_};
        SourceUpdates updates(mirrors_.size());
        for (std::size_t i = 0; i < mirrors_.size(); ++i) {
            if (!mirrors_[i]) continue;
            updates[i] = mirrors_[i]->take_updates([&] { return stored(i); });
            position.signatures[mirrors_[i]->table().alias] = mirrors_[i]->signature();
        }
        source_.await([feed = source_.feed_, updates = std::move(updates),
                       text = position.write()](Task done) { feed->commit(updates, text, std::move(done)); },
                      [this] { watch_server(); });
        source_.position_ = position.write();
        saved_ = std::move(position);
        has_news_ = false;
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

    Delta stored(std::size_t relation) const {
        const auto contents = std::make_shared<Delta>();
        source_.await([feed = source_.feed_, relation, contents](const Task& done) {
            feed->read_back(relation, [contents, done](Delta delta) {
                *contents = std::move(delta);
                done();
            });
        });
        return std::move(*contents);
    }

    void report_slot() {
        const Result retained = monitor_.run(
            "SELECT pg_size_pretty(pg_current_wal_lsn() - restart_lsn) FROM pg_replication_slots WHERE "
            "slot_name = $1",
            {slot_});
        source_.report(
            backlog_end_ == 0 ? SourceStatus::Running : SourceStatus::Starting,
            fmt::format("at {}; its slot retains {} of WAL", format_lsn(saved_.lsn), retained.text(0, 0)));
    }

    Forwarder& source_;
    const SourceSettings& settings_;
    std::stop_token stop_;
    StreamPosition saved_;
    Lsn lsn_;
    pgoutput::Begin last_begin_;
    Lsn copied_at_ = 0;    ///< Nothing may be committed until the stream has reached this.
    Lsn backlog_end_ = 0;  ///< A resumed source counts as starting until it has committed up to this.
    std::string slot_;
    Connection monitor_, stream_;
    std::string history_;
    std::string publication_;    ///< Its version when this began.
    std::optional<Error> loss_;  ///< Of the server, while a commit was waiting.

    std::vector<std::unique_ptr<Mirror>> mirrors_;
    std::map<Oid, pgoutput::Relation> layouts_;
    std::optional<Lsn> transaction_;  ///< Where the one that is arriving committed.
    bool has_news_ = false;
    Steady::time_point committed_, asked_, next_upkeep_;
};

Error not_yet_copied(const FollowedTable& table) {
    return Error(sqlstate::kCannotConnectNow, "table {}.{} is still being copied from PostgreSQL",
                 table.schema, table.name);
}

Forwarder::Forwarder(SourceSettings settings, const std::vector<FollowedTable>& tables)
    : settings_(std::move(settings)), tables_(tables.begin(), tables.end()) {}

void Forwarder::start(Feed& feed, const std::optional<Resumption>& resumption) {
    feed_ = &feed;
    if (resumption) position_ = resumption->position;
    thread_ = std::jthread([this] { keep_running(); });
}

void Forwarder::keep_running() {
    const std::stop_token stop = feed_->stop_token();
    const GrowthWatch watch([this](std::size_t bytes) { feed_->await_memory(bytes); });
    for (auto delay = 50ms; !stop.stop_requested(); delay = std::min(2 * delay, kLongestRetryDelay)) {
        const auto began = Steady::now();
        const std::string before = position_;
        try {
            Run(*this).follow();
        } catch (const std::exception&) {
            report(SourceStatus::Stalled, explain_in_line(current_error()));
        }
        if (position_ != before || Steady::now() - began > kLongestRetryDelay) delay = 50ms;
        std::unique_lock lock(mutex_);
        std::condition_variable_any().wait_for(lock, stop, delay, [] { return false; });
    }
}

void Forwarder::report(SourceStatus status, std::string message) {
    feed_->post([feed = feed_, status, message = std::move(message)] { feed->report(status, message); });
}

void Forwarder::await(const std::function<void(Task)>& start, const Task& now_and_then) {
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
    const std::stop_token stop = feed_->stop_token();
    const auto comes_soon = [&] {
        std::unique_lock lock(answer->mutex);
        return answer->given.wait_for(lock, stop, kUpkeepInterval, [&] { return answer->has_come; });
    };
    while (!comes_soon() && !stop.stop_requested()) now_and_then();
    throw_if_stopped(stop);
}

std::vector<std::optional<FollowedTable>> Forwarder::tables() const {
    const std::lock_guard lock(mutex_);
    return tables_;
}

void Forwarder::add_relation(const Source& redefined, std::size_t relation) {
    std::optional<FollowedTable> table = dynamic_cast<const Forwarder&>(redefined).tables().at(relation);
    const std::lock_guard lock(mutex_);
    tables_.emplace_back(std::move(table));
    tables_changed_ = true;
}

void Forwarder::remove_relation(std::size_t relation) {
    const std::lock_guard lock(mutex_);
    tables_.at(relation).reset();
    tables_changed_ = true;
}

}  // namespace tideline::connectors::postgres
