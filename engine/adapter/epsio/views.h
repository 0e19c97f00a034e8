// The objects behind the epsio calls. They are ordinary ones in schema `epsio`, and so are saved like any
// other: one source, a relation of it for each table that is read, the types, views and functions that
// queries need, and for each result table a view and a sink.
#pragma once

#include "adapter/ddl/draft.h"
#include "connectors/postgres/destination.h"
#include "connectors/postgres/epsio_schema.h"
#include "connectors/postgres/upstream_source.h"
#include "connectors/postgres/validation.h"

namespace tideline::adapter::epsio {

namespace postgres = connectors::postgres;

inline const catalog::Name attached_source{"epsio", "upstream database"};

struct View {
    /// As SQL would name its table, without the schema if that is `public`.
    std::string name() const;

    std::string schema, table;
    std::string query;        ///< As its caller wrote it…
    std::string local_query;  ///< …and over the source's relations.
    std::string owner;        ///< The role that writes its table; empty for the attachment's own.
    bool is_adopted = false;
    std::string time_zone{};  ///< The database's, when the view was made.
    std::optional<postgres::FormerTable> former{};
};

/// What a view's query needs that is not there yet.
struct Needs {
    std::vector<postgres::FollowedTable> tables{};
    connectors::Declarations declarations{};
};

/// Why an attachment that came with a copy of a workspace does nothing.
Error attached_by_original();
Error detached();

class Views {
public:
    Views(Coordinator& coordinator, ObjectId source);

    const postgres::SourceSettings& settings() const { return settings_; }
    std::vector<View> all() const;
    std::optional<View> find(const std::string& schema, const std::string& table) const;
    /// What its sink asks of its table, but for the columns.
    postgres::Claim claim_of(const View& view) const;
    ObjectId sink_of(const View& view) const;
    const Delivery& delivery_of(const View& view) const { return *coordinator_.sink(sink_of(view)); }
    /// Why its table is not being kept up, if it is not. Being populated is no reason.
    std::optional<Error> trouble_of(const View& view) const;
    std::vector<postgres::ViewStatus> statuses() const;

    /// Gives the view its query over the source's relations, and `columns` those of its result. Throws if
    /// Tideline cannot maintain it.
    Needs translate(View& view, const postgres::ValidatedQuery& validated, Schema& columns) const;
    std::vector<postgres::FollowedTable> followed_tables() const;
    bool has_wrongly_published() const;
    /// Throws if anything else depends on it.
    void check_removable(const View& view) const;

    // Each of these is a transaction.

    /// Takes the one out and puts the other in.
    Async replace(std::optional<View> removed, std::optional<View> added, Needs needs = {});
    /// Of tables, and of all else that was brought in.
    Async forget_unused();

private:
    const Ingestion& source() const;
    Async transact(std::function<void(Draft&)> plan);
    void follow(Draft& draft, const std::vector<postgres::FollowedTable>& tables) const;
    void add(Draft& draft, const View& view) const;

    Coordinator& coordinator_;
    ObjectId source_;
    postgres::SourceSettings settings_;
};

}  // namespace tideline::adapter::epsio
