// The functions in schema `tideline` that look inside a query or a running plan.

#include "expr/evaluator.h"
#include "sql/binder/binder.h"
#include "sql/lineage/operators.h"
#include "sql/lineage/questions.h"
#include "sql/parser/parser.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

struct Inspection {
    std::string_view name;
    std::string_view parameters;
    std::size_t least, most;
};

constexpr auto kInspections = std::to_array<Inspection>({
    {"tideline.lineage", "query, relation", 2, 2},
    {"tideline.dropped", "query, relation", 2, 2},
    {"tideline.missing", "query, relation", 2, 2},
    {"tideline.failing", "query, relation", 2, 2},
    {"tideline.impact", "query, relation, condition", 3, 3},
    {"tideline.causes", "query, relation, since", 3, 3},
    {"tideline.operator_output", "object, node", 2, 2},
    {"tideline.operator_state", "object [, node]", 1, 2},
    {"tideline.operator_dropped", "object, node [, input]", 2, 3},
});

/// Runs `work` on text that a string of the statement holds, where an error has no place of its own.
template <class Work>
auto within_string(const ast::Expr& string, Work work) {
    try {
        return work();
    } catch (Error& error) {
        error.position = string.position;
        throw;
    }
}

ast::QueryPtr parse_asked(const std::string& text) {
    const std::vector<TextSpan> statements = split_statements(text);
    const ast::StatementPtr statement =
        statements.size() == 1 ? parse_statement(text.substr(statements[0].offset, statements[0].length))
                               : nullptr;
    const auto* select = statement ? statement->as<ast::SelectStatement>() : nullptr;
    if (select == nullptr)
        throw Error(sqlstate::kInvalidParameterValue, "this must be one query")
            .with_hint("For all of a view, write 'TABLE name'.");
    if (select->as_of)
        throw Error(sqlstate::kInvalidParameterValue, "this query cannot have an AS OF")
            .with_hint("Put that at the end of the whole statement.");
    return select->query;
}

bool has_node(const RelationPtr& root, const std::function<bool(const Relation&)>& is_wanted) {
    bool found = false;
    rewrite_upwards(root, [&](const RelationPtr& node) {
        found = found || is_wanted(*node);
        return node;
    });
    return found;
}

bool reads(const RelationPtr& root, ObjectId object) {
    return has_node(root, [&](const Relation& node) {
        if (const auto* get = node.as<rel::Get>()) return get->object == object;
        return node.as<rel::Project>() && node.as<rel::Project>()->view == object;
    });
}

bool reads_an_answer(const RelationPtr& root) {
    return has_node(root, [](const Relation& node) {
        return node.as<rel::Shared>() && node.as<rel::Shared>()->is_opaque;
    });
}

}  // namespace

bool Binder::is_inspection(const ast::Call& call) {
    return std::ranges::count(kInspections, call.name, &Inspection::name) > 0;
}

Value Binder::bind_constant(const ast::Expr& source, const Type& type) {
    return at_position(source.position, [&] {
        Level level;
        const expr::ExprPtr value =
            expr::coerce(bind_in({.name = "this argument", .subqueries = false}, source, level), type,
                         expr::CastContext::Assignment);
        const Value constant = expr::is_constant(*value) ? expr::evaluate_row(value) : Value();
        if (constant.is_null())
            throw Error(sqlstate::kInvalidParameterValue, "this argument must be a constant, and not null");
        return constant;
    });
}

const catalog::Object& Binder::bind_object_name(const ast::Expr& source) {
    return *at_position(source.position, [&] {
        const ast::Name name = parse_name(bind_constant(source, TypeId::Text).bytes());
        const catalog::Object& object =
            environment_.catalog.resolve(schema_for(catalog::NameSet::Relations, name.schema, name.name),
                                         name.name, "relation", search_path());
        note_name(object, object.name, name.schema, {});
        object.check_usable();
        return &object;
    });
}

Binder::From Binder::bind_inspection(const ast::Call& call) {
    const Inspection& inspection = *std::ranges::find(kInspections, call.name, &Inspection::name);
    if (call.arguments.size() < inspection.least || call.arguments.size() > inspection.most ||
        !call.argument_names.empty())
        throw Error(sqlstate::kUndefinedFunction, "function {} takes ({}), by position", call.name,
                    inspection.parameters);
    if (traced_ && inspection.parameters != "query, relation")
        throw unsupported(fmt::format("{}() within a query that is itself being looked into", call.name));
    const bool is_of_operator = inspection.parameters.starts_with("object");
    if ((is_of_operator || call.name == "tideline.causes") &&
        (environment_.is_definition || !environment_.rows_as_of))
        throw unsupported(fmt::format("{}() in a definition", call.name))
            .with_detail(is_of_operator ? "Operators are numbered anew when a plan is made again."
                                        : "The time that it starts from does not stay readable.");

    Range range{call.name.substr(call.name.find('.') + 1)};
    RelationPtr answer = is_of_operator ? bind_operator_view(call) : bind_question(call, range.columns);
    if (traced_) {
        const From chosen_from = bind_object(bind_object_name(*call.arguments[1]));
        answer = lineage::as_choice_of(
            builder_, builder_.select(chosen_from.relation, ids_of(chosen_from.scope.columns)), answer);
    }
    const RelationPtr rows = builder_.renamed(answer, answer->columns);
    for (std::size_t i = 0; i < rows->columns.size(); ++i) {
        if (i == range.columns.size()) range.columns.push_back({builder_.field(answer->columns[i]).name, {}});
        // Its rows come and go in no order of their times.
        builder_.set_time(range.columns[i].id = rows->columns[i], nullptr);
    }
    return {rows, Scope::of(std::move(range))};
}

RelationPtr Binder::bind_operator_view(const ast::Call& call) {
    const catalog::Object& object = bind_object_name(*call.arguments[0]);
    if (!object.is<catalog::MaterializedView>() && !object.is<catalog::Index>())
        throw Error(sqlstate::kWrongObjectType, "{} has no operators", object.title())
            .with_hint("Name an index, a materialized view or a check.")
            .at(call.arguments[0]->position);
    note_dependency(object.is<catalog::Index>() ? environment_.catalog.get(*object.owner) : object);
    if (call.arguments.size() == 1) {
        if (object.is<catalog::Index>())
            return lineage::OperatorView::keys_of_index(builder_, environment_.catalog, object);
        throw Error(sqlstate::kUndefinedFunction, "function {} needs a node, except for an index's own rows",
                    call.name);
    }
    const auto number = [&](std::size_t place) {
        return place < call.arguments.size() ? bind_constant(*call.arguments[place], TypeId::BigInt).word()
                                             : 0;
    };
    const lineage::OperatorView view(builder_, environment_.catalog, object, number(1));
    if (call.name == "tideline.operator_state") return view.state();
    return call.name == "tideline.operator_dropped" ? view.dropped(number(2)) : view.output();
}

/// `names` gets those of the answer's first columns.
RelationPtr Binder::bind_question(const ast::Call& call, NamedColumns& names) {
    const auto text_of = [&](std::size_t place) {
        return std::string(bind_constant(*call.arguments[place], TypeId::Text).bytes());
    };
    const catalog::Object& target = bind_object_name(*call.arguments[1]);
    const std::string text = text_of(0);
    const std::string condition = call.name == "tideline.impact" ? text_of(2) : "";
    const std::optional<Time> since =
        call.name == "tideline.causes"
            ? std::optional(evaluate_time(*call.arguments[2], "since", environment_))
            : std::nullopt;

    // The strings are texts of their own, whose places mean nothing to those who watch the statement's.
    const Override<BindingObserver*> unobserved(observer_, nullptr);
    const Override no_references(environment_.on_reference, {});
    const Override no_names(environment_.on_name, {});
    const Override<const catalog::Object*> outside(view_, nullptr);
    const Override own_views(views_, {});
    const Override tracing(traced_, std::optional(target.id));
    const BoundQuery query =
        within_string(*call.arguments[0], [&] { return bind_query(*parse_asked(text), nullptr); });
    if (query.relation->is_random)
        throw unsupported("looking into a query that draws random values")
            .with_detail("It would draw others.")
            .at(call.arguments[0]->position);
    if (!reads(query.relation, target.id))
        throw Error(sqlstate::kInvalidParameterValue, "the query does not read {}", target.title())
            .at(call.arguments[1]->position);

    if (since && reads_an_answer(query.relation))
        throw unsupported("tideline.causes() of a query that looks into another")
            .with_hint("Ask about the query that it looks into.")
            .at(call.arguments[0]->position);

    From rows = bind_object(target);
    names = rows.scope.columns;
    const lineage::Question question{builder_, environment_,
                                     builder_.select(query.relation, ids_of(query.columns)), target.id,
                                     builder_.select(rows.relation, ids_of(names))};
    if (call.name == "tideline.lineage") return lineage::rows_behind(question);
    if (call.name == "tideline.dropped") return lineage::rows_dropped(question);
    if (call.name == "tideline.missing") return lineage::rows_missed(question);
    if (call.name == "tideline.failing") return lineage::rows_failing(question);
    if (since) return lineage::causes_of_change(question, *since);
    names = query.columns;
    return lineage::rows_reached(question, within_string(*call.arguments[2], [&] {
                                     const ast::QueryPtr filter =
                                         parse_asked(fmt::format("SELECT WHERE ({}\n)", condition));
                                     const auto* select = std::get_if<ast::Select>(&filter->body);
                                     if (select == nullptr)
                                         throw Error(sqlstate::kSyntaxError, "this must be one condition");
                                     const Override own_text(text_, filter->text);
                                     Level level(nullptr, rows.scope);
                                     return bind_where(question.rows, select->where, level, {"WHERE"});
                                 }));
}

}  // namespace tideline::sql
