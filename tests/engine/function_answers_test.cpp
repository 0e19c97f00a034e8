// Checks the function library, without a query around it, against answers recorded from PostgreSQL 15.
//
// Each line of function_answers/*.tsv has what follows SELECT, then its type and its value, or else an
// SQLSTATE and a message. Rows are joined by semicolons, and ⏎ stands for a line break.
#include <fstream>

#include "core/values/text_form.h"
#include "expr/calls.h"
#include "expr/coercion.h"
#include "expr/evaluator.h"
#include "sql/parser/parser.h"
#include "support/suites.h"

namespace tideline::expr {
namespace {

namespace ast = sql::ast;

ExprPtr constant_literal(const ast::Literal& written) {
    if (written.kind == ast::Literal::Kind::Null) return null();
    if (written.kind == ast::Literal::Kind::Boolean) return boolean(written.text == "true");
    if (written.kind == ast::Literal::Kind::String) return literal(Value(written.text), TypeId::Unknown);
    const bool small = written.text.size() < 11 && written.text.find_first_of(".e") == std::string::npos;
    const Type type = small ? TypeId::Integer : TypeId::Numeric;
    return literal(parse_value(type, written.text), type);
}

/// The columns a, b, … stand for the members of `row`.
Exprs constants(const ast::Exprs& nodes, const Exprs& row = {});

ExprPtr constant(const ast::ExprPtr& node, const Exprs& row = {}) {
    if (const auto* written = node->as<ast::Literal>()) return constant_literal(*written);
    if (const auto* name = node->as<ast::ColumnRef>()) return row.at(name->names[0][0] - 'a');
    if (const auto* op = node->as<ast::Operator>()) return call(op->symbol, constants(op->operands));
    if (const auto* function = node->as<ast::Call>())
        return call(function->name, constants(function->arguments));
    if (const auto* array = node->as<ast::ArrayConstructor>())
        return call("$array", constants(array->elements));
    if (const auto* test = node->as<ast::ArrayComparison>())
        return compare_with_array(test->symbol, test->all, constant(test->operand), constant(test->array));
    if (const auto* part = node->as<ast::Subscript>()) {
        return part->slice ? call("$slice", constants({part->operand, part->lower, part->upper}))
                           : call("$subscript", constants({part->operand, part->lower}));
    }
    const auto& cast = std::get<ast::Cast>(node->node);
    const Type type = named_type(cast.type.name, cast.type.modifiers);
    return coerce(constant(cast.operand), cast.type.array ? Type::array_of(type) : type,
                  CastContext::Explicit);
}

Exprs constants(const ast::Exprs& nodes, const Exprs& row) {
    Exprs bound;
    for (const ast::ExprPtr& node : nodes) bound.push_back(constant(node, row));
    return bound;
}

struct EvaluatedArguments {
    explicit EvaluatedArguments(const Exprs& arguments) {
        for (const ExprPtr& argument : arguments) {
            types.push_back(argument->type);
            row.push_back(evaluate_row(argument));
        }
    }

    std::vector<Type> types;
    Row row;
};

std::string answer_of(const Type& type, const Column& values) {
    std::string text = type.without_modifiers().name() + '\t';
    for (std::size_t i = 0; i < values.size(); ++i)
        text += (i > 0 ? ";" : "") + (values.is_null(i) ? "NULL" : format_value(type, values.datum(i)));
    return text;
}

std::string answer_of(const Type& type, const Value& value) {
    Column values(type.physical());
    values.push(value);
    return answer_of(type, values);
}

/// For `f(a) FROM (VALUES …) t(a)`, whose rows are in any order that the aggregate needs.
std::string aggregate_answer(const ast::Call& written, const ast::Values& values) {
    ast::Exprs nodes = written.arguments;
    if (written.within_group) nodes.push_back(written.order_by[0].value);
    const auto resolve = [&](const ast::Exprs& row) {
        return resolve_aggregate(written.name, constants(nodes, constants(row)));
    };
    const AggregateOverload overload = resolve(values.rows[0]);
    const std::vector<Type> types = EvaluatedArguments(overload.arguments).types;
    Block rows(types);
    for (const ast::Exprs& row : values.rows) rows.push(EvaluatedArguments(resolve(row).arguments).row, 1);
    if (overload.function->fold != nullptr)
        return answer_of(overload.result, overload.function->fold({rows.chunk(), types}));

    const auto accumulator = overload.function->make_accumulator();
    accumulator->resize(1);
    accumulator->update(std::vector<GroupId>(rows.size()), rows.chunk().columns, rows.chunk().diffs);
    Column result(overload.result.physical());
    RowErrors errors;
    accumulator->results(std::array{GroupId{0}}, result, errors);
    if (!errors.empty()) throw std::move(errors.front().error);
    return answer_of(overload.result, result);
}

std::string table_answer(const ast::Call& written) {
    const TableOverload overload = resolve_table_function(written.name, constants(written.arguments));
    const EvaluatedArguments arguments(overload.arguments);
    const std::vector<Datum> datums(arguments.row.begin(), arguments.row.end());
    const auto generator = overload.function->make_generator(arguments.types);
    std::vector<Column> columns = make_columns(types_of(overload.columns));
    generator->start(datums);
    while (generator->next(columns, 2) == 2) {
    }
    return answer_of(overload.columns[0].type, columns[0]);
}

std::string answer_to(const std::string& question) try {
    const ast::StatementPtr statement = sql::parse_statement("SELECT " + question);
    const auto& select = std::get<ast::Select>(statement->as<ast::SelectStatement>()->query->body);
    const auto* function = select.items[0].value->as<ast::Call>();
    if (!select.from.empty())
        return aggregate_answer(
            *function, std::get<ast::Values>(std::get<ast::DerivedTable>(select.from[0]->node).query->body));
    if (function != nullptr && function_kind(function->name) == FunctionKind::Table)
        return table_answer(*function);
    const ExprPtr expression = constant(select.items[0].value);
    return answer_of(expression->type, evaluate_row(expression));
} catch (const Error& error) {
    return fmt::format("{}\t{}", error.state.code, error.message);
}

}  // namespace

class FunctionAnswersTest : public QObject {
    Q_OBJECT

private slots:
    void answersMatchPostgres() {
        int checked = 0;
        for (const auto& file :
             std::filesystem::directory_iterator(QFINDTESTDATA("function_answers").toStdString())) {
            std::ifstream lines(file.path());
            for (std::string line; std::getline(lines, line); ++checked) {
                const std::string question = line.substr(0, line.find('\t'));
                QCOMPARE(QString::fromStdString(question + '\t' + answer_to(question)).replace('\n', "⏎"),
                         QString::fromStdString(line));
            }
        }
        QVERIFY(checked > 0);
    }
};

TIDELINE_SUITE(FunctionAnswersTest);

}  // namespace tideline::expr

#include "function_answers_test.moc"
