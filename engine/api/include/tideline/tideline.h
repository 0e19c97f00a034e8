// Tideline's embedding interface: all that the window uses of the engine, and the command line too but for
// `serve`.
//
// No call here waits for the engine. Answers come to callbacks on the engine's own thread, which must
// return quickly and must not destroy the Engine.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tideline/consent.h"
#include "tideline/overview.h"
#include "tideline/results.h"

namespace tideline::api {

/// One connection, with its own settings and transaction. It runs its statements one after another.
/// Destroying it cancels them and rolls back; an event already on its way may still arrive.
class Session {
public:
    virtual ~Session() = default;

    /// As overviews name it.
    virtual Id id() const = 0;

    /// Runs one statement. Its events end with exactly one Done or Failure.
    virtual void execute(std::string statement, std::function<void(Event)> on_event) = 0;
    /// Looks for mistakes in a statement, and runs nothing. The events end as `execute`'s do, and a Failure
    /// likewise aborts an open transaction. Queries, writes and views are checked against the catalog, and
    /// the rest for syntax alone.
    virtual void check(std::string statement, std::function<void(Event)> on_event) = 0;
    /// Fails the running statement, and any queued behind it, with SQLSTATE 57014.
    virtual void cancel() = 0;
    /// From now on, the rows of a subscription with no ENVELOPE also hold whatever else its ORDER BY sorts
    /// by, after their columns. `Started::order` names those too, and a change to one is a change to its row.
    virtual void carry_sort_keys() {}
};

/// Keeps something going for as long as it lives.
class Handle {
public:
    virtual ~Handle() = default;
};

/// Whether overviews show a session's queries and subscriptions. A tool's own lookups would be clutter.
enum class Listing : std::uint8_t { Listed, Unlisted };

enum class Direction : std::uint8_t { Earlier, Later };

/// Texts that a program keeps in a workspace, by name. The engine does not read them.
using Documents = std::map<std::string, std::string>;

/// Why a workspace or a socket could not be opened.
class OpenError : public std::runtime_error {
public:
    explicit OpenError(Failure failure) : std::runtime_error(failure.message), failure(std::move(failure)) {}

    Failure failure;
};

/// A database. It must outlive its sessions and handles.
class Engine {
public:
    /// In memory, until `CALL tideline.save('path')`. Relative paths start from `folder`, or else the working
    /// one.
    static std::unique_ptr<Engine> start(const std::string& folder = {});
    /// Makes the workspace file if there is none. This alone waits, while the file is read. Throws OpenError.
    static std::unique_ptr<Engine> open(const std::string& path, Consent consent = Consent::Require);
    virtual ~Engine() = default;

    virtual std::unique_ptr<Session> connect(Listing listing) = 0;
    std::unique_ptr<Session> connect() { return connect(Listing::Listed); }

    /// Sends an overview at once, and then about ten a second. One may still arrive after the handle has
    /// gone.
    virtual std::unique_ptr<Handle> watch(
        std::function<void(std::shared_ptr<const Overview>)> on_overview) = 0;
    /// Keeps every read frontier on a timeline from passing `time`, or the present if that is earlier.
    virtual std::unique_ptr<Handle> hold(std::string timeline, Time time, std::string holder) = 0;
    /// Finds the nearest other time at which any of these objects changed, among those still kept. For a
    /// plain view or a sink, that is when its inputs did.
    virtual void find_change(std::vector<Id> objects, Time from, Direction direction,
                             std::function<void(std::optional<Time>)> on_found) = 0;
    virtual void read_documents(std::function<void(Documents)> on_read) = 0;
    /// Adds or replaces these in one transaction, and removes those that are empty. The answer comes once
    /// they are durable. In memory they are kept for `tideline.save`.
    virtual void write_documents(Documents documents,
                                 std::function<void(std::optional<Failure>)> on_written) = 0;

    /// Accepts PostgreSQL's clients on `folder/.s.PGSQL.6875`, for this user alone. Throws OpenError.
    virtual std::unique_ptr<Handle> serve(const std::string& folder) = 0;
};

/// In bytes.
struct TextSpan {
    std::size_t offset = 0;
    std::size_t length = 0;
};

/// Each statement of a script, from its first token to its last, without the semicolon.
std::vector<TextSpan> split_statements(std::string_view script);

/// Each word, literal and symbol, without spaces and comments. The text may be unfinished.
std::vector<TextSpan> split_tokens(std::string_view text);
/// The query that a valid SELECT or SUBSCRIBE reads, without its times and options. Empty for other
/// statements.
std::string query_of(std::string_view statement);
/// The passwords and keys in SQL, in order: the value of a secret option, and the password in a connection
/// string or a URL. The text may be unfinished or wrong, and comments count too.
std::vector<TextSpan> find_secrets(std::string_view sql);
/// The text, with as many asterisks in place of each of those.
std::string hide_secrets(std::string_view sql);

/// Writes a name so that SQL reads it as exactly that name, with quotes only if it needs them.
std::string quote_identifier(std::string_view name);
std::string quote_literal(std::string_view text);
/// Writes a field of CSV, with quotes if it needs them or `force_quotes` says so. Empty text has them, to
/// tell it from NULL.
std::string quote_csv_field(std::string_view text, char delimiter = ',', bool force_quotes = false);
/// Writes a string of JSON.
std::string quote_json(std::string_view text);

std::string_view version();

}  // namespace tideline::api
