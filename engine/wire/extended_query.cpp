// The messages of the extended query protocol.
#include "core/values/times/local_zone.h"
#include "wire/conversation.h"
#include "wire/portal_runner.h"

namespace tideline::wire {

/// What Describe and Close act on.
struct Target {
    explicit Target(Reader& in) : kind(in.integer<char>()), name(in.string()) {
        in.expect_end();
        if (kind != 'S' && kind != 'P')
            throw Fatal(sqlstate::kProtocolViolation, "expected a statement or a portal");
    }
    bool is_statement() const { return kind == 'S'; }

    char kind;
    std::string name;
};

namespace {

void describe_rows(Writer& out, const Prepared& prepared, const Formats& formats) {
    if (prepared.columns) {
        reply::row_description(out, *prepared.columns, formats);
    } else {
        reply::bare(out, reply::Bare::NoData);
    }
}

}  // namespace

Async<> Conversation::parse(Reader& in) {
    const std::string name(in.string());
    origin_ = {std::make_shared<const std::string>(in.string())};
    std::vector<Oid> oids(in.integer<std::uint16_t>());
    for (Oid& oid : oids) oid = in.integer<Oid>();
    in.expect_end();

    if (name.empty()) statements_.erase(name);
    if (statements_.contains(name))
        throw Error(sqlstate::kDuplicateStatement, "prepared statement \"{}\" already exists", name);
    Script script = co_await parse_script(origin_.text, services_);
    if (script.size() > 1)
        throw Error(sqlstate::kSyntaxError, "cannot insert multiple commands into a prepared statement");
    script.resize(1);
    origin_ = script[0].origin;
    PreparedPtr prepared = co_await prepare(link_, script[0], oids);
    statements_[name] = std::move(prepared);
    reply::bare(channel_.out(), reply::Bare::ParseComplete);
}

void Conversation::bind(Reader& in) {
    const std::string name(in.string());
    const LocalZone zone(link_.settings().time_zone);
    auto portal = Portal::bind(find_statement(std::string(in.string())), in);
    if (!name.empty() && portals_.contains(name))
        throw Error(sqlstate::kDuplicateCursor, "portal \"{}\" already exists", name);
    portals_[name] = std::move(portal);
    reply::bare(channel_.out(), reply::Bare::BindComplete);
}

Async<> Conversation::describe(Reader& in) {
    const Target target(in);
    if (target.is_statement()) {
        const Prepared& prepared = *find_statement(target.name);
        reply::parameter_description(channel_.out(), prepared.parameter_oids);
        describe_rows(channel_.out(), prepared, Formats());
    } else {
        const auto portal = co_await find_portal(target.name);
        describe_rows(channel_.out(), *portal->prepared, portal->formats);
    }
}

Async<> Conversation::execute(Reader& in) {
    const std::string name(in.string());
    const auto rows = in.integer<std::int32_t>();
    in.expect_end();
    const auto portal = co_await find_portal(name);
    // When the Sync is here already, the statement can commit without a second trip to the engine.
    co_await run_portal(*portal, rows > 0 ? static_cast<std::size_t>(rows) : kAllRows,
                        !channel_.sync_is_next());
}

void Conversation::close(Reader& in) {
    const Target target(in);
    if (target.is_statement()) {
        statements_.erase(target.name);
    } else {
        portals_.erase(target.name);
    }
    reply::bare(channel_.out(), reply::Bare::CloseComplete);
}

const PreparedPtr& Conversation::find_statement(const std::string& name) const {
    const auto found = statements_.find(name);
    if (found == statements_.end())
        throw Error(sqlstate::kInvalidStatementName, "prepared statement \"{}\" does not exist", name);
    return found->second;
}

/// A cursor made with DECLARE is a portal too.
Async<std::shared_ptr<Portal>> Conversation::find_portal(std::string name) {
    if (const auto found = portals_.find(name); found != portals_.end()) co_return found->second;
    const ScriptStatement fetch{fetch_statement(name, 1), {}};
    const std::vector<Oid> no_parameters;
    PreparedPtr prepared = co_await prepare(link_, fetch, no_parameters);
    co_return std::make_shared<Portal>(
        Portal{.prepared = std::move(prepared), .started = true, .cursor = name});
}

}  // namespace tideline::wire
