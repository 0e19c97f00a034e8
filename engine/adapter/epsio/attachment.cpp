// The attachment's conversation with callers in the upstream database.

#include "adapter/epsio/attachment.h"

namespace tideline::adapter::epsio {
namespace {

constexpr std::chrono::milliseconds kStatusInterval{500};

std::unique_ptr<postgres::Connection> connect_upstream(const postgres::SourceSettings& settings,
                                                       const std::stop_token& stop,
                                                       const std::string& role = "") {
    auto connection = std::make_unique<postgres::Connection>(settings.endpoint.conninfo(), stop);
    connection->work_as(role);
    postgres::check_epsio_is_own(*connection, settings.schema_mark);
    return connection;
}

}  // namespace

Attachment::Attachment(Coordinator& coordinator, ObjectId source)
    : coordinator_(coordinator),
      source_(source),
      views_(coordinator, source),
      listening_(coordinator.runtime(), coordinator.executor(), "epsio calls"),
      telling_(coordinator.runtime(), coordinator.executor(), "epsio status"),
      working_(coordinator.runtime(), coordinator.executor(), "epsio work"),
      listener_(listen()),
      status_keeper_(keep_statuses()) {
    if (views_.settings().is_inherited) return;
    listener_.start();
    status_keeper_.start();
}

std::shared_ptr<const Attachment::Outcome> Attachment::submit(postgres::ViewCall call) {
    const auto outcome = std::make_shared<Outcome>();
    calls_.remove_if([](const Async& earlier) { return earlier.is_done(); });
    calls_.emplace_back(answer(std::move(call), outcome)).start();
    return outcome;
}

Async Attachment::listen() {
    const auto link = std::make_shared<Link::element_type>();
    const auto calls = std::make_shared<std::vector<postgres::ViewCall>>();
    const auto marked = std::make_shared<std::string>(views_.settings().schema_mark.comment());
    const auto is_first = std::make_shared<bool>(true);
    const BlockingExecutor::Work take = [link, calls, marked, is_first,
                                         settings = views_.settings()](const std::stop_token& stop) {
        auto connection = std::move(*link);
        if (connection) {
            *calls = postgres::take_calls(*connection, [&] {
                if (const std::string mark = settings.schema_mark.comment();
                    std::exchange(*marked, mark) != mark)
                    postgres::renew_mark(*connection, settings.schema_mark);
            });
        } else {
            connection = connect_upstream(settings, stop);
            postgres::start_listening(*connection, settings.schema_mark);
            if (*is_first) postgres::fail_abandoned_calls(*connection);
            *is_first = false;
            // Only now is it certain that no other workspace has the publication.
            *calls = {{std::string(kTidyingAction)}};
        }
        *link = std::move(connection);
    };
    while (true) {
        try {
            co_await listening_.run(take);
            for (postgres::ViewCall& call : *calls) submit(std::move(call));
            continue;
        } catch (const std::exception&) {
            // The source shows why the database is out of reach, and callers there are told that nobody is
            // listening.
            told_.reset();
        }
        co_await sleep_for(coordinator_.executor(), kStatusInterval);
    }
}

Async Attachment::keep_statuses() {
    std::shared_ptr<const Outcome> tidying;
    while (true) {
        if (views_.has_wrongly_published() && (!tidying || tidying->is_known))
            tidying = submit({std::string(kTidyingAction)});
        co_await sleep_for(coordinator_.executor(), kStatusInterval);
        if (told_ != views_.statuses()) co_await tell({});
    }
}

Async Attachment::answer(postgres::ViewCall call, std::shared_ptr<Outcome> outcome) {
    try {
        co_await perform(call);
    } catch (const std::exception&) {
        outcome->error = current_error();
        outcome->error->position.reset();
    }
    const Job reply = [id = call.id, error = outcome->error](postgres::Connection& connection) {
        if (!id.empty()) postgres::write_answer(connection, id, error);
    };
    if (!views_.settings().is_inherited) co_await tell(reply);
    outcome->is_known = true;
}

/// The statuses go first, so that a caller who has been answered finds them right.
Async Attachment::tell(Job job) {
    const BlockingExecutor::Work work = [link = teller_, settings = views_.settings(),
                                         statuses = told_.emplace(views_.statuses()),
                                         job](const std::stop_token& stop) {
        const auto write = [&](std::unique_ptr<postgres::Connection> connection) {
            if (!connection) connection = connect_upstream(settings, stop);
            postgres::write_statuses(*connection, statuses);
            if (job) job(*connection);
            *link = std::move(connection);
        };
        try {
            write(std::move(*link));
        } catch (const Error&) {
            // The connection may have been lost while it was idle.
            write(nullptr);
        }
    };
    try {
        co_await telling_.run(work);
    } catch (const std::exception&) {
        told_.reset();
    }
}

Async Attachment::upstream(std::string role, Job job, Link link) {
    return working_.run([settings = views_.settings(), role = std::move(role), job = std::move(job),
                         link = std::move(link)](const std::stop_token& stop) {
        if (!*link) *link = connect_upstream(settings, stop, role);
        job(**link);
    });
}

}  // namespace tideline::adapter::epsio
