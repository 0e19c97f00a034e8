#include "adapter/session/qualify.h"

#include "adapter/ddl/names.h"
#include "core/overloaded.h"

namespace tideline::adapter {
namespace {

namespace ast = sql::ast;

class Qualifier {
public:
    Qualifier(const catalog::Catalog& catalog, const catalog::SearchPath& path)
        : catalog_(catalog), path_(path) {}

    template <class Node>
    void operator()(Node& node) const {
        if constexpr (std::derived_from<Node, ast::Write> || std::same_as<Node, ast::CopyFrom>) {
            find(node.table);
        } else if constexpr (OneOf<Node, ast::AlterSequence, ast::PauseSource, ast::PaceSource,
                                   ast::RestartSource, ast::RefreshSource, ast::ReleaseSource>) {
            find(node.name);
        } else if constexpr (OneOf<Node, ast::Rename, ast::ShowCreate>) {
            find(node.name, node.kind);
        } else if constexpr (OneOf<Node, ast::CreateIndex, ast::ShowColumns>) {
            find(node.relation);
        } else if constexpr (std::derived_from<Node, ast::Create> &&
                             !OneOf<Node, ast::CreateSchema, ast::CreateTimeline, ast::CreateCluster,
                                    ast::CreateReplica>) {
            place(node);
        }
    }
    void operator()(ast::CreateSink& sink) const {
        place(sink);
        find(sink.relation);
    }
    void operator()(ast::CreateSourceTable& table) const {
        place(table);
        find(table.source);
    }
    void operator()(ast::CreateExtension& extension) const {
        if (extension.schema.empty()) extension.schema = first_schema().value_or("");
    }
    void operator()(ast::AlterTable& alter) const {
        find(alter.name, alter.is_domain ? ast::ObjectKind::Domain : ast::ObjectKind::Table);
        for (ast::AlterTable::Action& action : alter.actions) {
            if (auto* attach = std::get_if<ast::AlterTable::Attach>(&action)) find(attach->partition);
            if (auto* detach = std::get_if<ast::AlterTable::Detach>(&action)) find(detach->partition);
        }
    }
    void operator()(ast::AlterEnum& alter) const { find(alter.name, ast::ObjectKind::Type); }
    void operator()(ast::ResetCheck& reset) const { find(reset.name); }
    void operator()(ast::Comment& comment) const {
        find(comment.name, comment.kind.value_or(ast::ObjectKind::Table));
    }
    void operator()(ast::Drop& drop) const {
        for (ast::Name& name : drop.names) find(name, drop.kind);
    }
    void operator()(ast::Truncate& truncate) const {
        for (ast::Name& name : truncate.tables) find(name);
    }
    void operator()(ast::Explain& explain) const {
        if (explain.object) find(*explain.object);
    }

private:
    std::optional<std::string> first_schema() const {
        for (const std::string& schema : path_.schemas) {
            if (schema == catalog::kTemporarySchema || catalog_.find<catalog::Namespace>(schema) != nullptr)
                return path_.expand(schema);
        }
        return std::nullopt;
    }

    /// A name that nothing has is given a schema that lacks it, so that `public` is not tried in its place.
    void find(ast::Name& name, ast::ObjectKind kind = ast::ObjectKind::Table) const {
        if (!catalog_kind(kind)) return;
        name.schema = path_.expand(name.schema);
        if (!name.schema.empty()) return;
        const catalog::NameSet set = name_set_of(*catalog_kind(kind));
        if (const catalog::Object* object = catalog_.search("", name.name, path_, set)) {
            name.schema = object->name.schema;
        } else if (const auto sequence = catalog_.search_sequence("", name.name, path_);
                   sequence && set == catalog::NameSet::Relations) {
            name.schema = sequence->name.schema;
        } else if (std::ranges::count(path_.schemas, catalog::kDefaultSchema) == 0) {
            name.schema = first_schema().value_or(std::string(catalog::kSystemSchema));
        }
    }

    void place(ast::Create& create) const {
        ast::Name& name = create.name;
        name.schema =
            name.schema.empty() && create.is_temporary ? path_.temporary : path_.expand(name.schema);
        if (create.is_temporary && name.schema != path_.temporary)
            throw Error(sqlstate::kInvalidTableDefinition,
                        "cannot create temporary relation in non-temporary schema")
                .at(name.position);
        if (name.schema.empty()) name.schema = first_schema().value_or("");
        if (name.schema.empty())
            throw Error(sqlstate::kInvalidSchemaName, "no schema has been selected to create in")
                .with_hint("Give the name a schema, or set search_path.")
                .at(name.position);
    }

    const catalog::Catalog& catalog_;
    const catalog::SearchPath& path_;
};

bool creates_temporary(const ast::Statement& statement) {
    return std::visit(
        []<class Node>(const Node& node) {
            if constexpr (std::derived_from<Node, ast::Create>)
                return node.is_temporary || node.name.schema == catalog::kTemporarySchema;
            return false;
        },
        statement.node);
}

}  // namespace

ast::StatementPtr qualified(const ast::StatementPtr& statement, const catalog::Catalog& catalog,
                            const catalog::SearchPath& path) {
    const bool is_default = path.schemas.size() == 1 && path.schemas.front() == catalog::kDefaultSchema &&
                            catalog.find<catalog::Namespace>(path.temporary) == nullptr;
    if (is_default && !creates_temporary(*statement)) return statement;
    auto copy = std::make_shared<ast::Statement>(*statement);
    std::visit(Qualifier(catalog, path), copy->node);
    return copy;
}

}  // namespace tideline::adapter
