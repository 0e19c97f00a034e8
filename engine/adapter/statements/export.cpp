#include "adapter/statements/export.h"

#include "adapter/statements/object_kinds.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/paths.h"
#include "adapter/workspace/workspace.h"
#include "core/values/list.h"
#include "core/values/text_form.h"
#include "export/export.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

exporting::Workspace workspace_to_export(const Execution& execution, const catalog::Catalog& catalog) {
    const Coordinator& coordinator = execution.coordinator;
    const sql::Environment usual = execution.environment();
    exporting::Workspace workspace{{.catalog = catalog,
                                    .settings = usual.settings,
                                    .on_reference = usual.on_reference,
                                    .count_rows = usual.count_rows,
                                    .setting = usual.setting}};
    for (const auto& [name, timeline] : coordinator.timelines) {
        if (!is_builtin_timeline(name)) workspace.timelines[name] = timeline_definition(name);
    }
    for (const auto& [name, cluster] : coordinator.clusters.all()) {
        if (name == kIntrospectionCluster) continue;
        const bool is_usual = name == kMainCluster && cluster.sizing == Sizing() &&
                              cluster.replicas.size() == 1 && cluster.replicas.front().sizing == Sizing();
        workspace.clusters[name] = is_usual ? std::vector<std::string>() : cluster_statements(name, cluster);
    }
    return workspace;
}

std::vector<ObjectId> objects_named(const catalog::Catalog& catalog, std::string_view array) {
    const Value parsed = parse_value(Type::array_of(TypeId::Text), array);
    const ListView names(parsed.bytes());
    std::vector<ObjectId> ids;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const catalog::Object& object = resolve_object(catalog, sql::parse_name(names.bytes(i)));
        if (object.is_builtin())
            throw Error(sqlstate::kWrongObjectType, "{} is built in, and cannot be exported",
                        object.name.to_string());
        ids.push_back(object.id);
    }
    return ids;
}

}  // namespace

Async call_export(Execution& execution, Row arguments) {
    // An export is run from some other folder.
    catalog::Catalog catalog = execution.coordinator.catalog;
    rewrite_relative_paths(
        catalog, [&](const std::string& path) { return execution.coordinator.workspace->locate(path); });
    const exporting::Result result =
        exporting::export_objects(workspace_to_export(execution, catalog), arguments[0].bytes(),
                                  objects_named(execution.coordinator.catalog, arguments[1].bytes()));
    std::vector<Row> rows;
    rows.reserve(result.files.size() + result.problems.size());
    for (const auto& [name, contents] : result.files)
        rows.push_back({Value(name), Value(contents), {}, {}, {}, {}});
    for (const auto& [object, construct, explanation, is_left_out] : result.problems)
        rows.push_back(
            {{}, {}, Value(object), Value(construct), Value(explanation), Value(Word{is_left_out})});
    execution.send_rows(export_columns, rows);
    return {};
}

}  // namespace tideline::adapter
