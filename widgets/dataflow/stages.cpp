#include "dataflow/stages.h"

#include <QRegularExpression>

#include "bridge/overview_queries.h"
#include "bridge/sql_text.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

bool only_moves_rows(const Operator& node) {
    static const QRegularExpression moving(
        R"(^(Exchange by .*|Send to .*|Map (no columns|[\w.]+(, [\w.]+)*))$)");
    return moving.match(node.description).hasMatch();
}

class StageMaker {
public:
    StageMaker(const api::Overview& overview, const api::Object& object, const Dataflow& dataflow)
        : overview_(overview), object_(object), dataflow_(dataflow) {}

    Stages make() && {
        // Exchanges are numbered after the last of the plan's own operators.
        int last = 0;
        for (const auto& [number, node] : dataflow_.operators) {
            if (!node.description.startsWith("Exchange") && !node.description.startsWith("Send to"))
                last = number;
            if (!only_moves_rows(node)) add_operator(number, node);
        }
        Stage result = stage_for(object_);
        add_input(result, last);
        result.rows = dataflow_.operators.at(last).rows;
        stages_.push_back(std::move(result));
        return {display_name(object_), object_.timeline, object_.cluster, std::move(stages_), dataflow_.cost};
    }

private:
    Stage stage_for(const api::Object& object) const {
        Stage stage{.title = display_name(object), .detail = format_kind(object.kind)};
        const bool is_index = object.kind == api::ObjectKind::Index;
        const api::Object* relation = is_index ? find_object(overview_, object.owner) : &object;
        if (relation == nullptr || relation->columns.empty()) return stage;
        stage.relation = relation->id;
        stage.output = all_rows_of(*relation);
        if (is_index) {
            stage.detail = QObject::tr("index on %1").arg(display_name(*relation));
            stage.state =
                "SELECT * FROM tideline.operator_state(" + api::quote_literal(sql_name(object)) + ')';
        }
        return stage;
    }

    const api::Object* scanned_by(const Operator& node) const {
        if (!node.description.startsWith("Scan ")) return nullptr;
        if (!node.indexes.empty()) return find_object(overview_, node.indexes.front());
        return find_displayed(overview_, node.description.section(' ', 1));
    }

    void add_operator(int number, const Operator& node) {
        const api::Object* scanned = scanned_by(node);
        Stage stage = scanned != nullptr ? stage_for(*scanned) : stage_for(number, node);
        stage.description = node.description;
        stage.clause = node.clause;
        stage.rows = node.rows;
        stage.microseconds = node.microseconds;
        stage.cost = node.cost;
        stage.is_busy = node.is_busy;
        for (const int input : node.inputs) add_input(stage, input);
        if (stage.is_join()) add_sides(stage, node);
        places_[number] = stages_.size();
        stages_.push_back(std::move(stage));
    }

    Stage stage_for(int number, const Operator& node) const {
        static const QRegularExpression name_and_rest(
            R"(^((?:As-of left|[\w-]+)(?: filter| map| table| join| union all| union)?),? ?(.*))");
        static const QStringList stateless{"Scan",     "Constant", "Map",    "Filter",
                                           "Flat map", "Union",    "Repeat", "Working table"};
        static const QStringList dropping{"Filter", "Top",    "All",     "Temporal filter",
                                          "Emit",   "Repeat", "Flat map"};
        const QRegularExpressionMatch parts = name_and_rest.match(node.description);
        Stage stage{.title = parts.captured(1), .detail = parts.captured(2)};
        if (stage.is_join() && !node.clause.text.isEmpty()) stage.detail = node.clause.text.simplified();
        if (stage.is_join() && stage.detail.startsWith("JOIN ", Qt::CaseInsensitive))
            stage.detail.remove(0, 5);
        if (object_.kind == api::ObjectKind::Sink || object_.kind == api::ObjectKind::Subscription)
            return stage;

        const auto call = [&](const char* function, const char* more = "") {
            return std::string("SELECT * FROM tideline.") + function + '(' +
                   api::quote_literal(sql_name(object_)) + ", " + std::to_string(number) + more + ')';
        };
        stage.output = call("operator_output");
        if (!stateless.contains(stage.title)) stage.state = call("operator_state");
        if (dropping.contains(stage.title) || stage.is_join())
            stage.dropped.push_back(call("operator_dropped"));
        if (stage.is_join()) stage.dropped.push_back(call("operator_dropped", ", 1"));
        return stage;
    }

    /// A working table's input comes after it, and is left out.
    void add_input(Stage& stage, int number) {
        for (; !places_.contains(number); number = dataflow_.operators.at(number).inputs.front()) {
            const Operator& between = dataflow_.operators.at(number);
            if (!only_moves_rows(between)) return;
            if (counted_.insert(number).second) stage.cost += between.cost;
        }
        stage.inputs.push_back(places_.at(number));
    }

    void add_sides(Stage& join, const Operator& node) {
        for (const api::Id id : node.indexes) {
            const api::Object* index = find_object(overview_, id);
            if (index == nullptr) continue;
            const auto [place, is_new] = indexes_.try_emplace(id, stages_.size());
            if (is_new) stages_.push_back(stage_for(*index));
            join.inputs.push_back(place->second);
        }
        // Where just one side is an index, the engine does not say which.
        if (join.inputs.size() == 2 && node.indexes.size() != 1)
            join.sides = {origin_of(join.inputs.front()), origin_of(join.inputs.back())};
        if (join.sides.isEmpty() || join.sides.contains(QString()) || join.sides.front() == join.sides.back())
            join.sides = {QObject::tr("the left"), QObject::tr("the right")};
    }

    /// The relations that a stage's rows are made of, unless those are too many to name.
    QString origin_of(std::size_t place) const {
        std::set<std::size_t> reached{place};
        QStringList names;
        for (std::size_t each = place + 1; each-- > 0;) {
            if (!reached.contains(each)) continue;
            reached.insert(stages_[each].inputs.begin(), stages_[each].inputs.end());
            if (const api::Object* relation = find_object(overview_, stages_[each].relation))
                names.prepend(display_name(*relation));
        }
        return names.size() > 2 ? QObject::tr("%1 and others").arg(names.front())
                                : names.join(QObject::tr(" and "));
    }

    const api::Overview& overview_;
    const api::Object& object_;
    const Dataflow& dataflow_;
    std::vector<Stage> stages_;
    std::map<int, std::size_t> places_;
    std::map<api::Id, std::size_t> indexes_;
    std::set<int> counted_;
};

}  // namespace

const api::Object* worker_for(const api::Overview& overview, api::Id object) {
    const api::Object* own = find_object(overview, object);
    if (own == nullptr || (!own->cluster.empty() && own->kind != api::ObjectKind::Source)) return own;
    const auto index = std::ranges::find_if(overview.objects, [object](const api::Object& other) {
        return other.kind == api::ObjectKind::Index && other.dependencies == std::vector{object};
    });
    return index == overview.objects.end() ? nullptr : &*index;
}

Stages stages_of(const api::Overview& overview, const api::Object& object, const Dataflow& dataflow) {
    return StageMaker(overview, object, dataflow).make();
}

}  // namespace tideline::widgets
