#include "dataflow/graph_content.h"

#include <QCoreApplication>
#include <QHash>
#include <QRegularExpression>

#include "parts/badge.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

struct GraphText {
    Q_DECLARE_TR_FUNCTIONS(GraphText)
};

enum OperatorColumn : std::uint8_t {
    OnReplica,
    NodeNumber,
    Description,
    InputNodes,
    InputIndexes,
    RowsOut,
    Bytes,
    Microseconds,
    IsBusy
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

Graph::Node node_for(const QStringList& row) {
    static const QRegularExpression name_and_rest(R"(^(\w+(?: filter| map| table| join)?),? ?(.*))");
    const QRegularExpressionMatch parts = name_and_rest.match(row[Description]);
    Graph::Node node{
        .title = parts.captured(1),
        .detail = parts.captured(2),
        .note = format_row_count(row[RowsOut].toLongLong()) + " · " + format_bytes(row[Bytes].toULongLong()),
        .figure = format_busy_time(row[Microseconds].toLongLong()),
        .ink = row[IsBusy] == "t" ? Ink::Caution : Ink::Muted};
    node.tooltip = GraphText::tr("%1\nRows given out, and memory: %2\nBusy for %3 in all, on replica %4")
                       .arg(row[Description], node.note, node.figure, row[OnReplica]);
    return node;
}

}  // namespace

Graph object_graph(const api::Overview& overview, const ObjectGraphOptions& options) {
    Graph graph{.placeholder =
                    options.shown
                        ? GraphText::tr("No object matches.")
                        : GraphText::tr("Sources, views and sinks appear here, joined by what reads what.")};
    std::map<api::Id, std::size_t> places;
    const std::set<api::Id> hidden = hidden_parts(overview);
    for (const api::Object& object : overview.objects) {
        if (hidden.contains(object.id) || (options.shown && !options.shown->contains(object.id))) continue;
        Graph::Node node = node_for(overview, object);
        node.is_dimmed = options.highlighted && !options.highlighted->contains(object.id);
        for (const api::Id input : object.dependencies) {
            const auto place = places.find(input);
            if (place == places.end()) continue;
            Graph::Edge& edge = graph.edges.emplace_back(Graph::Edge{place->second, graph.nodes.size()});
            edge.is_active = graph.nodes[edge.from].ink == Ink::Good;
            if (options.updates != nullptr) show_updates(edge, options.updates->updates_of(input));
        }
        places[object.id] = graph.nodes.size();
        graph.nodes.push_back(std::move(node));
    }
    return graph;
}

const api::Object* dataflow_of(const api::Overview& overview, api::Id object) {
    const api::Object* own = find_object(overview, object);
    if (own == nullptr || !own->cluster.empty()) return own;
    const auto index = std::ranges::find_if(overview.objects, [object](const api::Object& other) {
        return other.kind == api::ObjectKind::Index && other.dependencies == std::vector{object};
    });
    return index == overview.objects.end() ? nullptr : &*index;
}

std::string operator_query(const api::Object& dataflow) {
    // A sink's dataflow is made anew when it reconnects, and so has an id of its own.
    const std::string which = dataflow.kind == api::ObjectKind::Sink
                                  ? "name = " + api::quote_literal(display_name(dataflow).toStdString())
                                  : "id = " + std::to_string(dataflow.id);
    return "SELECT replica, node, operator, input_nodes, input_indexes, sum(rows), sum(memory_bytes), "
           "sum(busy_microseconds), "
           "bool_or(busy) FROM tideline.operators WHERE " +
           which + " GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2";
}

Graph operator_graph(const api::Overview& overview, const std::vector<QStringList>& rows) {
    Graph graph{.node_size = {232, 64}, .placeholder = GraphText::tr("No replica is running it.")};
    QHash<QString, std::size_t> operators;
    QHash<QString, std::size_t> indexes;
    const auto add = [&](Graph::Node node) {
        node.id = graph.nodes.size();
        graph.nodes.push_back(std::move(node));
        return graph.nodes.size() - 1;
    };
    for (const QStringList& row : rows) {
        if (row[OnReplica] != rows.front()[OnReplica]) break;
        std::set<std::size_t> inputs;
        for (const QString& id : row[InputIndexes].split(',', Qt::SkipEmptyParts)) {
            const api::Object* index = find_object(overview, id.toULongLong());
            if (index != nullptr && !indexes.contains(id)) indexes[id] = add(node_for(overview, *index));
            if (index != nullptr) inputs.insert(indexes[id]);
        }
        for (const QString& input : row[InputNodes].split(',', Qt::SkipEmptyParts)) {
            if (operators.contains(input)) inputs.insert(operators[input]);
        }
        operators[row[NodeNumber]] = add(node_for(row));
        for (const std::size_t input : inputs) graph.edges.push_back({input, graph.nodes.size() - 1});
    }
    return graph;
}

}  // namespace tideline::widgets
