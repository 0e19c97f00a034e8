// Translates PostgreSQL's views, functions and queries into statements over a source's relations.
//
// Each text is bound against a stand-in catalog, which has the upstream objects under their own names. That
// tells whether Tideline can evaluate it, and where its names are. Those are then replaced by the names that
// they have here.
#pragma once

#include "connectors/postgres/definitions.h"
#include "connectors/postgres/local_names.h"
#include "sql/parser/text_editor.h"

namespace tideline::sql {
struct Environment;
}

namespace tideline::connectors::postgres {

class Importer {
public:
    struct Naming {
        /// The name of the relation that follows a table. It throws if there can be none.
        std::function<std::string(const UpstreamTable&)> alias_of;
        /// Whether a view or a routine gets a name of its own for each text that it has had, and is never
        /// replaced.
        bool is_versioned = false;
    };

    /// The first three must outlive it. The statements for what is brought in are added to `names`.
    Importer(const UpstreamDefinitions& definitions, const std::vector<UpstreamTable>& tables,
             LocalNames& names, Naming naming);

    /// Why it cannot be brought in, if that is so.
    std::optional<Error> failure_of(const UpstreamDefinition& definition) const {
        return failures_.contains(&definition) ? std::optional(failures_.at(&definition)) : std::nullopt;
    }
    /// Brings in all that it can, and gives a line for each of the others.
    std::vector<std::string> import_all();

    struct Translation {
        std::string query;
        Schema columns;
    };
    /// Brings in what it needs. Throws if Tideline cannot maintain it.
    Translation translate(const std::string& query, const Mentions& mentions,
                          const std::vector<std::string>& search_path);

private:
    ObjectId next_id() { return ObjectId{++last_id_}; }
    void add_table(const UpstreamTable& table);
    void add_definition(const UpstreamDefinition& definition);
    void require(const Mentions& needs) const;
    sql::Environment environment(const std::vector<std::string>& search_path) const;

    /// Has each name that is bound in the environment replaced in the editor's text.
    void rename_in(sql::Environment& environment, sql::TextEditor& editor);
    std::string local_name(const catalog::Object& stand_in);
    /// All that follows its name in its statement.
    std::string local_text(const catalog::Object& stand_in, const UpstreamDefinition& definition);
    std::string bring_in(const catalog::Object& stand_in, const UpstreamDefinition& definition);

    const UpstreamDefinitions& definitions_;
    LocalNames& names_;
    Naming naming_;
    catalog::Catalog stand_ins_;
    std::uint64_t last_id_ = static_cast<std::uint64_t>(catalog::kLastBuiltinId);
    std::map<ObjectId, const UpstreamTable*> tables_;
    std::map<ObjectId, const UpstreamDefinition*> bound_;
    Mentions available_;
    std::map<const UpstreamDefinition*, Error> failures_;
    std::map<ObjectId, std::string> local_names_;
};

/// For a source `WITH (views = true)`, whose `tables` are among the `upstream` ones. Gives a notice for what
/// is left out.
std::vector<std::string> import_all(const UpstreamDefinitions& definitions,
                                    const std::vector<UpstreamTable>& upstream,
                                    const std::vector<FollowedTable>& tables, LocalNames& names);

}  // namespace tideline::connectors::postgres
