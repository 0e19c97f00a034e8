#include "dataflow/graph_content.h"

#include <QCoreApplication>

#include "bridge/sql_text.h"
#include "parts/badge.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

struct GraphText {
    Q_DECLARE_TR_FUNCTIONS(GraphText)
};

/// Updates a second, over the last five. Only a clock gives seconds.
std::optional<double> rate_of(const api::Overview& overview, const api::Object& object) {
    constexpr api::Time kWindow = 5000;
    const api::Timeline* timeline = find_timeline(overview, object.timeline);
    if (!object.frontiers || timeline == nullptr || !timeline->follows_clock) return std::nullopt;
    // Its first time is its snapshot, which is no part of a rate.
    const api::Time from =
        std::max(timeline->now - std::min(timeline->now, kWindow), object.frontiers->since + 1);
    const api::Time span = std::max<api::Time>(timeline->now - std::min(from, timeline->now), 1000);
    return static_cast<double>(updates_between(*object.frontiers, from, timeline->now)) * 1000 /
           static_cast<double>(span);
}

Graph::Node node_for(const api::Overview& overview, const api::Object& object) {
    Graph::Node node{.id = object.id,
                     .title = display_name(object),
                     .note = format_kind(object.kind),
                     .volatility = object.volatility};
    if (is_halted(object)) {
        node.figure = QString::fromStdString(object.status);
        node.ink = is_in_trouble(object) ? Ink::Bad : Ink::Caution;
    } else if (const auto rate = rate_of(overview, object); rate && is_lagging(*object.frontiers)) {
        node.figure = GraphText::tr("lag %1").arg(format_duration(object.frontiers->lag));
        node.ink = Ink::Caution;
    } else if (rate) {
        node.figure =
            (*rate < 10 && *rate > 0 ? QString::number(*rate, 'f', 1) : format_count(qRound64(*rate))) + "/s";
        node.ink = *rate > 0 ? Ink::Good : Ink::Muted;
    }
    QStringList lines{node.title + ", " + node.note + ", " + volatility_name(object.volatility)};
    if (!object.cluster.empty())
        lines << GraphText::tr("On cluster %1").arg(QString::fromStdString(object.cluster));
    if (!object.error.empty()) lines << QString::fromStdString(object.error);
    node.tooltip = lines.join('\n');
    return node;
}

void show_updates(Graph::Edge& edge, const Updates* updates) {
    edge.is_active = updates != nullptr && !updates->empty();
    if (edge.is_active) {
        edge.label = updates->tally();
        edge.tooltip = updates->listing(20);
    } else if (updates != nullptr && !updates->problem.isEmpty()) {
        edge.label = "?";
        edge.tooltip = updates->problem;
    }
}

QString format_busy_time(qint64 microseconds) {
    return microseconds < 1000 ? GraphText::tr("%1 µs").arg(microseconds)
                               : format_duration(microseconds / 1000);
}

/// One with a single row, as for a scalar subquery, neither multiplies rows nor takes most of the time.
bool has_costly_cross_join(const Dataflow& dataflow, const Cost& whole) {
    return std::ranges::any_of(dataflow.operators, [&](const auto& entry) {
        const Operator& node = entry.second;
        if (!node.description.startsWith("Cross join")) return false;
        std::int64_t rows_in = 0;
        for (const int input : node.inputs) rows_in += dataflow.operators.at(input).rows;
        return node.rows > 2 * rows_in || node.cost.share_of(whole, Measure::Time) > 0.5;
    });
}

void show_cost(Graph::Node& node, const Dataflow& dataflow, const Cost& whole,
               std::optional<Measure> coloring) {
    node.tooltip +=
        '\n' + GraphText::tr("Share of the recent time, and memory: %1")
                   .arg(format_cost(dataflow.cost.share_of(whole, Measure::Time), dataflow.cost.bytes));
    if (coloring) node.heat = dataflow.cost.share_of(whole, *coloring);
    if (node.ink != Ink::Bad && node.ink != Ink::Caution && has_costly_cross_join(dataflow, whole)) {
        node.figure = GraphText::tr("cross join");
        node.ink = Ink::Caution;
    }
}

/// What its definition names, and the indexes that its plan reads in place of those.
std::set<api::Id> inputs_of(const api::Object& object, const Dataflow* dataflow) {
    std::set<api::Id> inputs(object.dependencies.begin(), object.dependencies.end());
    if (dataflow == nullptr) return inputs;
    for (const auto& [number, node] : dataflow->operators)
        inputs.insert(node.indexes.begin(), node.indexes.end());
    return inputs;
}

QString describe_drops(const Stage& stage, const UpdateProbe& probe) {
    std::int64_t count = 0;
    for (const std::string& query : stage.dropped) {
        if (const Updates* updates = probe.updates_of(query)) count += updates->added;
    }
    if (count == 0) return {};
    return (stage.is_join() ? GraphText::tr("%1 found no match") : GraphText::tr("%1 left out"))
        .arg(format_count(count));
}

Graph::Node node_for(const Stage& stage, const Cost& whole, std::optional<Measure> coloring) {
    Graph::Node node{
        .title = stage.title, .detail = stage.detail, .tooltip = stage.title + ", " + stage.detail};
    if (coloring) node.heat = stage.cost.share_of(whole, *coloring);
    if (stage.rows > 0 || !stage.description.isEmpty())
        node.note = GraphText::tr("%1 out").arg(format_count(stage.rows));
    if (stage.description.isEmpty()) return node;
    node.figure = format_cost(stage.cost.share_of(whole, coloring.value_or(Measure::Time)), stage.cost.bytes);
    if (stage.is_busy || stage.title == "Cross join") node.ink = Ink::Caution;
    node.tooltip =
        GraphText::tr("%1\nIt has given out %2 in all, and been busy for %3")
            .arg(stage.description, format_row_count(stage.rows), format_busy_time(stage.microseconds));
    return node;
}

}  // namespace

Graph object_graph(const PanelContext& context, const ObjectGraphOptions& options) {
    const api::Overview& overview = context.overview();
    Graph graph{.placeholder =
                    options.shown
                        ? GraphText::tr("No object matches.")
                        : GraphText::tr("Sources, views and sinks appear here, joined by what reads what.")};
    Cost whole;
    for (const api::Object& object : overview.objects) {
        if (const Dataflow* dataflow = context.operators.dataflow_of(object)) whole += dataflow->cost;
    }
    std::map<api::Id, std::pair<std::size_t, const api::Object*>> placed;
    const std::set<api::Id> hidden = hidden_parts(overview);
    for (const api::Object& object : overview.objects) {
        if (hidden.contains(object.id) || (options.shown && !options.shown->contains(object.id))) continue;
        const Dataflow* dataflow = context.operators.dataflow_of(object);
        Graph::Node node = node_for(overview, object);
        node.is_dimmed = options.highlighted && !options.highlighted->contains(object.id);
        if (dataflow != nullptr) show_cost(node, *dataflow, whole, options.coloring);
        for (const api::Id id : inputs_of(object, dataflow)) {
            if (!placed.contains(id)) continue;
            const auto [place, input] = placed.at(id);
            Graph::Edge& edge = graph.edges.emplace_back(Graph::Edge{place, graph.nodes.size()});
            edge.is_active = graph.nodes[place].ink == Ink::Good;
            if (options.updates != nullptr)
                show_updates(edge, options.updates->updates_of(all_rows_of(*input)));
        }
        placed[object.id] = {graph.nodes.size(), &object};
        graph.nodes.push_back(std::move(node));
    }
    return graph;
}

std::vector<std::string> edge_queries(const api::Overview& overview, const Span& span) {
    std::set<api::Id> read;
    for (const api::Object& object : overview.objects) {
        const bool is_moved =
            object.timeline == span.timeline || (span.is_step && follows_clock(overview, object.timeline));
        if (is_moved && object.timeline != "introspection")
            read.insert(object.dependencies.begin(), object.dependencies.end());
    }
    std::set<api::Id> stuck;
    std::vector<std::string> queries;
    std::vector<std::string> last;
    for (const api::Object& object : overview.objects) {
        if ((object.frontiers && object.frontiers->cause && object.frontiers->upper <= span.moment.time) ||
            std::ranges::any_of(object.dependencies, [&](api::Id input) { return stuck.contains(input); }))
            stuck.insert(object.id);
        if (read.contains(object.id) && !object.columns.empty())
            (stuck.contains(object.id) ? last : queries).push_back(all_rows_of(object));
    }
    queries.insert(queries.end(), last.begin(), last.end());
    return queries;
}

Graph operator_graph(const Stages& stages, const OperatorGraphOptions& options) {
    Graph graph{.node_size = {192, 54}, .gap = {72, 17}};
    const auto has_updates = [&](std::size_t place) {
        return options.updates != nullptr && place <= options.reached.value_or(place);
    };
    for (std::size_t place = 0; place < stages.list.size(); ++place) {
        const Stage& stage = stages.list[place];
        Graph::Node& node = graph.nodes.emplace_back(node_for(stage, stages.cost, options.coloring));
        node.id = place;
        node.is_dimmed = place > options.reached.value_or(place);
        if (has_updates(place)) node.remark = describe_drops(stage, *options.updates);
        for (const std::size_t input : std::set(stage.inputs.begin(), stage.inputs.end())) {
            Graph::Edge& edge = graph.edges.emplace_back(Graph::Edge{input, place});
            if (has_updates(input))
                show_updates(edge, options.updates->updates_of(stages.list[input].output));
        }
    }
    return graph;
}

std::vector<std::string> edge_queries(const Stages& stages) {
    std::vector<std::string> queries;
    for (const Stage& stage : stages.list) {
        if (!stage.output.empty() && std::ranges::count(queries, stage.output) == 0)
            queries.push_back(stage.output);
    }
    for (const Stage& stage : stages.list)
        queries.insert(queries.end(), stage.dropped.begin(), stage.dropped.end());
    return queries;
}

}  // namespace tideline::widgets
