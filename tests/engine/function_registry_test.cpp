// What must hold of every row of the registry, and of the reference made from it.
#include <fstream>
#include <random>
#include <sstream>

#include "core/values/text_form.h"
#include "expr/evaluator.h"
#include "expr/reference.h"
#include "expr/registry.h"
#include "support/suites.h"

namespace tideline::expr {
namespace {

std::vector<const char*> sample_texts(const Type& type) {
    if (type.array) return {"{}", "{1}", "{2,NULL,1}"};
    if (type.is_integer()) return {"0", "1", "-1", "3", "-32768", "900"};
    if (type.is_number()) return {"0", "1", "-2.5", "1e30", "1e-30", "NaN", "-Infinity"};
    switch (type.id) {
        case TypeId::Boolean: return {"t", "f"};
        case TypeId::Uuid: return {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"};
        case TypeId::Date: return {"2024-02-29", "4714-11-24 BC", "5874897-12-31", "infinity"};
        case TypeId::TimeOfDay: return {"00:00", "24:00", "12:34:56.789"};
        case TypeId::Timestamp:
        case TypeId::TimestampTz:
            return {"2024-02-29 10:00", "4714-11-24 BC", "294246-12-31 23:59", "-infinity"};
        case TypeId::Interval:
            return {"0", "1 mon -2 days 03:00", "178956970 years", "-9223372036854775807 us"};
        case TypeId::Json: return {"null", "1e0", " [1 , [2]] ", R"({"1": {"2": "x"}, "1": []})"};
        case TypeId::Jsonb: return {"null", "1.0", "[1, [2]]", R"({"1": {"2": "x"}})"};
        case TypeId::Bytea: return {"", "ab", "\\x00ff"};
        default: return {"", "a", "é, b", "%_\\", "(", "year", "UTC", "YYYY Mon 9.9"};
    }
}

Type sample_type(const TypePattern& pattern) {
    if (pattern.is_exact()) return pattern.type;
    return pattern.wants_array() ? Type::array_of(TypeId::Numeric) : TypeId::Numeric;
}

Value random_sample(const Type& type, std::mt19937& random) {
    const std::vector<const char*> texts = sample_texts(type);
    return random() % 8 == 0 ? Value() : parse_value(type, texts[random() % texts.size()]);
}

}  // namespace

class FunctionRegistryTest : public QObject {
    Q_OBJECT

private slots:
    void theReferenceIsUpToDate() {
        const auto page = std::filesystem::path(QFINDTESTDATA("../../docs").toStdString()) / "functions.md";
        if (qEnvironmentVariableIsSet("TIDELINE_UPDATE_DOCS")) std::ofstream(page) << function_reference();
        std::ostringstream written;
        written << std::ifstream(page).rdbuf();
        QVERIFY2(written.str() == function_reference(),
                 "docs/functions.md is stale; its introduction says how to update it");
    }

    void everyScalarKeepsItsPromises() {
        std::mt19937 random(4);
        for (const Registry::Chapter& chapter : Registry::instance().chapters()) {
            for (const Function* function : chapter.functions) {
                QVERIFY2(function->summary.ends_with('.'), function->name.c_str());
                if (function_kind(function->name) != FunctionKind::Scalar) continue;
                for (int trial = 0; trial < 4; ++trial)
                    check_batch(static_cast<const ScalarFunction&>(*function), trial, random);
            }
        }
    }

private:
    /// Runs a batch, in which the argument at `constant` is a literal, then each of its rows alone.
    static void check_batch(const ScalarFunction& function, std::size_t constant, std::mt19937& random) {
        std::vector<Type> types;
        Exprs arguments;
        for (const TypePattern& pattern : function.signature.parameters) {
            if (pattern.kind == TypePattern::Kind::AnyRecord || pattern.kind == TypePattern::Kind::AnyEnum)
                return;
            const Type& type = types.emplace_back(sample_type(pattern));
            const std::uint32_t place = arguments.size();
            arguments.push_back(place == constant ? literal(random_sample(type, random), type)
                                                  : column(place, type));
        }
        const ExprPtr expression =
            apply(function, arguments, sample_type(function.signature.results.front().pattern));
        Block block(types);
        for (int i = 0; i < 24; ++i) {
            Row row;
            for (const ExprPtr& argument : arguments)
                row.push_back(argument->is(Kind::Literal) ? argument->literal
                                                          : random_sample(argument->type, random));
            block.push(row, 1);
        }

        const std::string name = describe(function);
        RowErrors errors;
        Evaluator evaluator(expression);
        const Column& results = evaluator.evaluate({block.chunk().columns, block.size()}, errors);
        QVERIFY2(results.size() == block.size(), name.c_str());
        QVERIFY2(errors.empty() || can_fail(*expression), name.c_str());
        for (std::uint32_t i = 0; i < block.size() && !function.random; ++i) {
            const Row row = block.row(i);
            const auto failure = std::ranges::find(errors, i, &RowError::row);
            if (function.strict && std::ranges::any_of(row, &Value::is_null))
                QVERIFY2(results.is_null(i) && failure == errors.end(), name.c_str());
            try {
                const Value alone = evaluate_row(expression, row, types);
                QVERIFY2(failure == errors.end() && Datum(alone) == results.datum(i), name.c_str());
                // A result of the wrong representation would not survive being printed and read back.
                if (!alone.is_null())
                    QVERIFY2(parse_value(expression->type, format_value(expression->type, alone)) == alone,
                             name.c_str());
            } catch (const Error& error) {
                QVERIFY2(failure != errors.end() && failure->error == error && results.is_null(i),
                         (name + ": " + error.message).c_str());
            }
        }
    }
};

TIDELINE_SUITE(FunctionRegistryTest);

}  // namespace tideline::expr

#include "function_registry_test.moc"
