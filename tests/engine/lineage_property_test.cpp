// Asks about random queries over random histories, and compares the answers at every time with those of a
// naive evaluator whose rows carry the sets of input rows that they come from.

#include "core/spelling.h"
#include "sql/binder/binder.h"
#include "support/naive_lineage.h"
#include "support/random_history.h"
#include "support/seeds.h"
#include "support/suites.h"

namespace tideline::testing {
namespace {

class Inquiry {
public:
    explicit Inquiry(unsigned seed) : generator_(seed, true), workers_(seed % 6 == 0 ? 2 : 1) {
        const bool has_events = seed % 7 == 0;
        const std::string view = has_events ? generator_.event_query() : generator_.query();
        const catalog::Object& made = planner_.create_view(view);
        query = view;
        asked_ = fmt::format(
            "SELECT * FROM v{}",
            generator_.below(2) == 0 ? "" : fmt::format(" WHERE {} >= 2", made.columns.front().name));
        sql::Environment environment{.catalog = planner_.catalog, .maintained = true};
        sql::Binder binder(environment);
        const std::string whole = "CREATE MATERIALIZED VIEW w AS " + view;
        const sql::BoundQuery bound =
            binder.bind_query(*sql::parse_statement(whole)->as<sql::ast::CreateView>()->query, nullptr);
        tree_ = binder.builder().select(bound.relation, sql::ids_of(bound.columns));
        const std::vector<ObjectId>& read = made.dependencies;
        target_ = &planner_.catalog.get(read[generator_.below(read.size())]);
    }

    /// What is wrong, if anything.
    std::string run() {
        const std::array<std::string, 3> questions{"lineage", "dropped", "impact"};
        std::deque<Teamwork> dataflows;
        for (const std::string& question : questions) {
            const std::string call = fmt::format("tideline.{}({}, '{}'{})", question, quote_literal(asked_),
                                                 target_->name.name, question == "impact" ? ", 'b < 2'" : "");
            const plan::PlanPtr plan =
                planner_.plan("SELECT * FROM " + call, false,
                              {generator_.below(4) == 0 ? generator_.below(128) & kWithPushdown : 0});
            history_.feed(dataflows.emplace_back(compute::DataflowSpec{.plan = plan}, workers_), 0, kLastTime,
                          true);
        }
        std::array<Batch, 3> outputs;
        for (std::size_t i = 0; i < outputs.size(); ++i) outputs.at(i) = drain(dataflows[i]);
        std::array<Contents, 3> seen;
        for (Time time = 0; time < kLastTime; ++time) {
            for (std::size_t i = 0; i < outputs.size(); ++i) {
                for (const Delta& delta : outputs.at(i).deltas) {
                    if (delta.time == time) apply_output(delta, seen.at(i));
                }
                if (!seen.at(i).errors.empty())
                    return fmt::format("{} fails at {}: {}", questions.at(i), time,
                                       seen.at(i).errors.first().what());
            }
            if (const std::string wrong = compare(time, seen[0].rows, seen[1].rows, seen[2].rows);
                !wrong.empty())
                return fmt::format("{} of {} in {} at {}", wrong, target_->name.name, asked_, time);
        }
        return check_causes();
    }

    void add_operators(std::set<std::size_t>& kinds) const {
        if (!had_lineage) return;
        sql::rewrite_upwards(tree_, [&](const sql::RelationPtr& node) {
            kinds.insert(node->op.index());
            return node;
        });
    }

    std::string query;
    bool had_lineage = false;
    bool had_cause = false;

private:
    static constexpr Time kLastTime = 10;
    /// Without this rewrite every join would be a cross product.
    static constexpr std::size_t kWithPushdown =
        ~(std::size_t{1} << static_cast<int>(sql::Rewrite::PredicatePushdown));

    static Batch drain(Teamwork& dataflow) {
        while (!dataflow.run(100)) {
        }
        return dataflow.take_output();
    }

    /// Nothing if the query is in error.
    std::optional<TracedRows> trace(const std::map<ObjectId, Bag>& inputs, Time time) const try {
        TracedRows rows = trace_naively(tree_, inputs, time);
        if (asked_.ends_with(">= 2"))
            std::erase_if(rows, [](const auto& entry) {
                return entry.first[0].is_null() || entry.first[0].word() < 2;
            });
        return rows;
    } catch (const Error&) {
        return {};
    }

    std::string compare(Time time, const Bag& lineage, const Bag& dropped, const Bag& impact) {
        const std::optional<TracedRows> traced = trace(history_.contents[time], time);
        if (!traced) return {};
        Bag behind;
        Bag others = history_.contents[time].at(target_->id);
        Bag reached;
        for (const auto& [row, provenance] : *traced) {
            for (const auto& [table, input] : provenance.from) {
                if (table != target_->id) continue;
                behind.insert(others.extract(input));
                if (!input[1].is_null() && input[1].word() < 2) reached[row] = provenance.copies;
            }
        }
        had_lineage |= !behind.empty();
        Bag stopped;
        for (const auto& [row, copies] : dropped) {
            if (row.back().is_null()) return "the clause that stopped a row";
            add_to(stopped, {row.begin(), row.end() - 2}, copies);
        }
        if (lineage != behind) return "the lineage";
        if (stopped != others) return "the dropped rows";
        return impact != reached ? "the impact" : "";
    }

    /// Where one row comes or goes and nothing else happens, it is the cause just if the result changes.
    std::string check_causes() {
        const std::map<ObjectId, Bag>& whole = history_.contents[kLastTime];
        for (int trial = 0; trial < 4 && !whole.at(target_->id).empty(); ++trial) {
            const Row row = std::next(whole.at(target_->id).begin(),
                                      static_cast<Word>(generator_.below(whole.at(target_->id).size())))
                                ->first;
            std::array versions{whole, whole};
            add_to(versions.at(trial % 2).at(target_->id), row, -1);
            const std::optional<TracedRows> before = trace(versions[0], kLastTime);
            const std::optional<TracedRows> after = trace(versions[1], kLastTime);
            if (!before || !after) continue;
            const auto copies = [](const auto& entry) { return std::pair(entry.first, entry.second.copies); };
            const bool has_changed = !std::ranges::equal(*before, *after, {}, copies, copies);
            Bag found;
            for (const auto& [cause, count] : causes(versions[0], versions[1]))
                add_to(found, {cause.begin(), cause.end() - 3}, count);
            had_cause |= has_changed;
            if (found != (has_changed ? Bag{{joined(row, {Value(trial % 2 == 0 ? 1 : -1)}), 1}} : Bag()))
                return fmt::format("the causes in {} for {} of trial {}: {} found", target_->name.name,
                                   asked_, trial, found.size());
        }
        return {};
    }

    Bag causes(const std::map<ObjectId, Bag>& before, const std::map<ObjectId, Bag>& after) {
        const auto blocks_of = [&](ObjectId id, const Bag& rows) {
            BlockWriter writer(types_of(planner_.catalog.get(id).columns));
            for (const auto& [row, copies] : rows) writer.push(row, copies);
            return writer.take();
        };
        sql::Environment environment{planner_.catalog};
        environment.rows_as_of = [&](const catalog::Object& table, Time) {
            return blocks_of(table.id, before.at(table.id));
        };
        const sql::ast::StatementPtr select =
            sql::parse_statement(fmt::format("SELECT * FROM tideline.causes({}, '{}', {})",
                                             quote_literal(asked_), target_->name.name, kLastTime));
        Teamwork dataflow(
            {.plan = sql::plan_query(*select->as<sql::ast::SelectStatement>()->query, environment).plan,
             .as_of = kLastTime,
             .until = kLastTime + 1},
            workers_);
        for (const auto& [id, rows] : after)
            dataflow.feed(id, std::vector{Delta{kLastTime, blocks_of(id, rows)}});
        dataflow.advance(kLastTime + 1);
        Contents found;
        for (const Delta& delta : drain(dataflow).deltas) apply_output(delta, found);
        return found.rows;
    }

    QueryGenerator generator_;
    StandalonePlanner planner_;
    RandomHistory history_{planner_, generator_};
    std::vector<compute::SharedArrangements> workers_;
    std::string asked_;
    sql::RelationPtr tree_;
    const catalog::Object* target_ = nullptr;
};

}  // namespace

class LineagePropertyTest : public QObject {
    Q_OBJECT

private slots:
    void answers_match_those_of_rows_that_carry_their_origins() {
        std::set<std::size_t> operators;
        std::size_t with_causes = 0;
        constexpr unsigned kUsualSeeds = 300;
        const auto all_seeds = seeds(kUsualSeeds);
        for (const unsigned seed : all_seeds) {
            Inquiry inquiry(seed);
            std::string wrong;
            try {
                wrong = inquiry.run();
            } catch (const Error& error) {
                wrong = explain_in_line(error);
            }
            QVERIFY2(wrong.empty(), fmt::format("seed {}: {}: {}", seed, wrong, inquiry.query).c_str());
            inquiry.add_operators(operators);
            with_causes += inquiry.had_cause ? 1 : 0;
        }
        if (all_seeds.size() < kUsualSeeds) return;
        // All but Constant and Subplan, which read no table.
        QCOMPARE(operators.size(), std::variant_size_v<sql::rel::Operator> - 2);
        QVERIFY(with_causes > all_seeds.size() / 4);
    }
};

TIDELINE_SUITE(LineagePropertyTest);

}  // namespace tideline::testing

#include "lineage_property_test.moc"
