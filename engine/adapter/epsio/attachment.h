// A workspace's tie to a PostgreSQL database: it carries out the epsio calls, from there and from here.
// It lives for as long as its source does.
#pragma once

#include <list>

#include "adapter/blocking_executor.h"
#include "adapter/epsio/views.h"

namespace tideline::adapter::epsio {

class Attachment {
public:
    struct Outcome {
        bool is_known = false;
        std::optional<Error> error;
    };

    Attachment(Coordinator& coordinator, ObjectId source);

    ObjectId source() const { return source_; }
    const Views& views() const { return views_; }
    /// The call runs to its end whether or not anyone waits, so that it never leaves half of its work.
    std::shared_ptr<const Outcome> submit(postgres::ViewCall call);

private:
    using Job = std::function<void(postgres::Connection&)>;
    using Link = std::shared_ptr<std::unique_ptr<postgres::Connection>>;

    /// Clears up after a call that a crash cut short, and keeps the publication from making any write fail.
    static constexpr std::string_view kTidyingAction = "tidy";

    // The conversation with upstream callers
    Async listen();
    Async keep_statuses();
    Async answer(postgres::ViewCall call, std::shared_ptr<Outcome> outcome);
    Async tell(Job job);

    // The calls
    Async perform(const postgres::ViewCall& call);
    Async put_view(const postgres::ViewCall& call);
    Async install(const postgres::ViewCall& call, View& view, std::optional<View>& earlier, bool& had_table);
    Async await_population(const View& view);
    Async rename_view(const postgres::ViewCall& call);
    Async drop_view(const postgres::ViewCall& call);
    Async detach(const postgres::ViewCall& call);
    /// Gives `view` the schema and table that the name stands for.
    Async locate(const postgres::ViewCall& call, std::string name, View& view);
    /// Also fills in the rest. Throws unless it exists, and is the caller's to change.
    Async find_own(const postgres::ViewCall& call, View& view);
    /// Resumes the sink if the removal fails.
    Async with_sink_suspended(const View& view, const Async& removal);
    Async drop_table_and_view(const View& view);
    Async hand_over_table(const View& view, View successor);
    /// Stops following tables that nothing reads, and waits until all is saved.
    Async tidy_up();
    /// On a connection of its own, as the role if there is one. Jobs that share a link share the connection.
    Async upstream(std::string role, Job job, Link link = std::make_shared<Link::element_type>());

    Coordinator& coordinator_;
    ObjectId source_;
    Views views_;
    CommitGate gate_;  ///< Calls change things one at a time.
    /// Calls that may yet put an earlier view back, and so need its tables.
    std::size_t undecided_ = 0;
    Link teller_ = std::make_shared<Link::element_type>();
    std::optional<std::vector<postgres::ViewStatus>> told_;

    BlockingExecutor listening_, telling_, working_;
    std::list<Async> calls_;
    Async listener_, status_keeper_;
};

}  // namespace tideline::adapter::epsio
