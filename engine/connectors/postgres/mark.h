// The comment by which a workspace knows what it has made in PostgreSQL.
#pragma once

#include "connectors/source.h"

namespace tideline::connectors::postgres {

/// How the comments on a result table and on schema epsio begin.
inline constexpr std::string_view kResultTableHeading = "Kept up to date by Tideline.";
inline constexpr std::string_view kSchemaHeading = "Installed by Tideline.";

enum class Maker : std::uint8_t {
    User,
    ThisWorkspace,
    UnnamedWorkspace,  ///< The comment is the heading alone, as it was before comments named workspaces.
    UnsavedRun,        ///< A database in memory, for the same purpose.
    OtherWorkspace,
};

class Mark {
public:
    Mark(std::string_view heading, const Preparation& preparation)
        : heading_(heading),
          workspace_(preparation.workspace_id),
          is_durable_(preparation.is_durable),
          was_saved_later_(preparation.was_saved_later) {}

    /// The same workspace's mark for the table of a sink.
    Mark for_sink(std::string_view name) const;

    /// It changes when a database in memory is saved.
    std::string comment() const;
    Maker maker_of(std::string_view comment) const;

private:
    std::string signed_heading() const;
    std::string unsaved_ending() const;

    std::string heading_;
    std::string workspace_;
    bool is_durable_;
    std::shared_ptr<const std::atomic<bool>> was_saved_later_;
    std::string purpose_;
};

}  // namespace tideline::connectors::postgres
