// Random queries over tables t0, t1 and t2, each with columns a, b and c of one type.
//
// Every query has those same three columns, so any can stand inside any other. Each has one right
// answer: whatever depends on order is ordered by all three.
#pragma once

#include <fmt/ranges.h>

#include <random>
#include <string>
#include <vector>

namespace tideline::testing {

/// The type of every column, and the few values that they take, so that rows often match.
struct Domain {
    std::string type = "int";
    std::vector<std::string> values{"0", "1", "2", "3", "4"};
    /// Gives equal values one spelling, since which of them stands for a group is left open.
    std::string shown = "{}";
};

class QueryGenerator {
public:
    /// With `streaming`, queries may also divide by zero, filter on mz_now(), and use windows and ASOF JOIN.
    QueryGenerator(unsigned seed, bool streaming, Domain domain = {})
        : random_(seed), streaming_(streaming), domain_(std::move(domain)) {}

    std::size_t below(std::size_t limit) { return random_() % limit; }
    std::string table() { return fmt::format("t{}", below(3)); }
    std::string cell() { return below(7) == 0 ? "NULL" : constant(below(domain_.values.size())); }
    std::string query() { return select(3, {}); }

    /// The end of a materialized view's definition, over the table `events`, whose column c has a watermark.
    std::string event_query() {
        const std::string windows = windows_over("events", "c");
        const std::string key = windows.ends_with(", a)") ? "a, " : "";
        switch (below(5)) {
            case 0:
                return fmt::format("SELECT * FROM events WHERE c {} current_watermark(c) + {}",
                                   pick({"<", ">=", "="}), below(4));
            case 1:
                return fmt::format(
                    "SELECT a, b, rank() OVER (PARTITION BY {}window_start, window_end ORDER BY b) FROM {} "
                    "EMIT ON WINDOW CLOSE",
                    key, windows);
            default:
                return fmt::format("SELECT count(*), {} FROM {} GROUP BY {}{} EMIT ON WINDOW CLOSE",
                                   aggregate({"events"}), windows, key,
                                   pick({"window_start", "window_end", "window_start, window_end"}));
        }
    }

    /// A query that gives the rows of the relation `{}` in an order that leaves nothing open.
    std::string sorting() {
        std::vector<std::string> outputs;
        std::vector<std::string> keys;
        for (const char* name : {"a", "b", "c"}) {
            outputs.push_back(fmt::format(fmt::runtime(domain_.shown), name));
            const std::string key =
                fmt::format("r.{}{}", name, pick({"", " DESC", " NULLS FIRST", " DESC NULLS LAST"}));
            keys.insert(keys.begin() + static_cast<int>(below(keys.size() + 1)), key);
        }
        return fmt::format("SELECT {} FROM {{}} r ORDER BY {}", fmt::join(outputs, ", "),
                           fmt::join(keys, ", "));
    }

    std::string write() {
        const std::string target = table();
        const std::size_t kind = below(10);
        if (kind < 6) {
            const std::string twice = fmt::format("({}, {}, {})", cell(), cell(), cell());
            return fmt::format("INSERT INTO {} VALUES ({}, {}, {}), {}{}", target, cell(), cell(), cell(),
                               twice, kind == 0 ? ", " + twice : "");
        }
        const std::string where = fmt::format("{} IS NOT DISTINCT FROM {}", pick({"a", "b", "c"}), cell());
        if (kind < 8)
            return fmt::format("UPDATE {} SET {} = {} WHERE {}", target, pick({"a", "b", "c"}), cell(),
                               where);
        return fmt::format("DELETE FROM {} WHERE {} OR c = {}", target, where, cell());
    }

private:
    /// The aliases in view, innermost last.
    using Scope = std::vector<std::string>;

    std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
    std::string alias() { return fmt::format("r{}", ++aliases_); }
    static Scope with(Scope scope, const Scope& more) {
        scope.insert(scope.end(), more.begin(), more.end());
        return scope;
    }

    bool has_integers() const { return domain_.type == "int"; }
    std::string constant(std::size_t index) const {
        const std::string& value = domain_.values.at(index);
        return has_integers() ? value : fmt::format("'{}'::{}", value, domain_.type);
    }
    /// Makes a count, a sum or a rank a value of the domain.
    std::string from_number(const std::string& number) const {
        if (has_integers()) return fmt::format("({})::int", number);
        return fmt::format("(ARRAY['{}']::{}[])[({})::int % {} + 1]", fmt::join(domain_.values, "', '"),
                           domain_.type, number, domain_.values.size());
    }

    std::string column(const Scope& scope) {
        return (below(2) == 0 ? scope.back() : pick(scope)) + "." + pick({"a", "b", "c"});
    }

    std::string value(int depth, const Scope& scope) {
        switch (below(depth > 0 ? 14 : 11)) {
            case 0: return constant(below(4));
            case 1:
                if (!has_integers())
                    return fmt::format("{}({}, {})", pick({"least", "greatest", "nullif"}), column(scope),
                                       column(scope));
                return fmt::format("({} {} {})", column(scope), pick({"+", "-"}), column(scope));
            case 2: return fmt::format("coalesce({}, {})", column(scope), column(scope));
            case 3:
                return streaming_ ? fmt::format("(12 / ({} + 9 - {} * 3))", column(scope), column(scope))
                                  : column(scope);
            case 11:
                return fmt::format("CASE WHEN {} THEN {} ELSE {} END", condition(depth - 1, scope),
                                   value(depth - 1, scope), column(scope));
            case 12: {
                const std::string inner = alias();
                return fmt::format("(SELECT {} FROM {} {} WHERE {})", aggregate({inner}),
                                   source(depth - 1, scope), inner,
                                   condition(depth - 1, with(scope, {inner})));
            }
            case 13:
                return fmt::format("(SELECT a FROM ({}) {} ORDER BY b, a DESC LIMIT 1)",
                                   select(depth - 1, scope), alias());
            default: return column(scope);
        }
    }

    std::string condition(int depth, const Scope& scope) {
        const std::string comparison = pick({"=", "=", "=", "<", ">=", "<>"});
        switch (below(depth > 0 ? 12 : 6)) {
            case 0: return fmt::format("{} IS {}NULL", column(scope), pick({"", "NOT ", "NOT "}));
            case 1:
                return fmt::format("{} {}IN ({}, {}, {})", column(scope), pick({"", "NOT "}), constant(1),
                                   cell(), constant(3));
            case 2:
                return fmt::format("{} IS {}DISTINCT FROM {}", column(scope), pick({"", "NOT "}),
                                   column(scope));
            case 6:
            case 7:
                return fmt::format("({} {} {})", condition(depth - 1, scope), pick({"AND", "OR", "OR NOT"}),
                                   condition(depth - 1, scope));
            case 8: return fmt::format("{}EXISTS ({})", pick({"", "NOT "}), select(depth - 1, scope));
            case 9:
                return fmt::format("{} {}IN (SELECT b FROM ({}) {})", value(0, scope), pick({"", "NOT "}),
                                   select(depth - 1, scope), alias());
            case 10:
                return fmt::format("{} {} {} (SELECT c FROM ({}) {})", value(0, scope), comparison,
                                   pick({"ANY", "ALL"}), select(depth - 1, scope), alias());
            case 11:
                return fmt::format("({}, {}) {}IN (SELECT a, b FROM ({}) {})", column(scope), column(scope),
                                   pick({"", "NOT "}), select(depth - 1, scope), alias());
            default: return fmt::format("{} {} {}", column(scope), comparison, value(depth, scope));
        }
    }

    std::string aggregate(const Scope& own, const std::string& over = "") {
        const std::string distinct = over.empty() && below(4) == 0 ? "DISTINCT " : "";
        const std::string function = pick({"count", has_integers() ? "sum" : "count", "min", "max"});
        std::string call =
            below(5) == 0 ? "count(*)" : fmt::format("{}({}{})", function, distinct, column(own));
        if (below(5) == 0) call += fmt::format(" FILTER (WHERE {} > {})", column(own), constant(1));
        return has_integers() || call.starts_with("count") ? from_number(call + over) : call + over;
    }

    std::string window(const std::string& own) {
        const std::string partition = below(2) == 0 ? "" : "PARTITION BY " + column({own});
        const std::string direction = pick({"", " DESC", " NULLS FIRST"});
        const std::string by_one = fmt::format("{} ORDER BY {}{}", partition, column({own}), direction);
        const std::string by_all = fmt::format("{1}, {0}.a, {0}.b, {0}.c", own, by_one);
        const std::string frame =
            pick({"UNBOUNDED PRECEDING AND CURRENT ROW", "UNBOUNDED PRECEDING AND 1 PRECEDING",
                  "1 PRECEDING AND 1 FOLLOWING", "2 PRECEDING AND 1 PRECEDING", "CURRENT ROW AND 2 FOLLOWING",
                  "1 FOLLOWING AND UNBOUNDED FOLLOWING", "UNBOUNDED PRECEDING AND 1 FOLLOWING"}) +
            pick({"", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"});
        switch (below(7)) {
            case 0: return from_number(fmt::format("{} OVER ({})", pick({"rank()", "dense_rank()"}), by_one));
            case 1:
                return from_number(fmt::format("{} OVER ({})", pick({"row_number()", "ntile(3)"}), by_all));
            case 2:
                return fmt::format("{}({}, {}) OVER ({})", pick({"lag", "lead"}), column({own}), 1 + below(2),
                                   by_all);
            case 3:
                // Under EXCLUDE TIES, PostgreSQL 15 can give these the current row from outside its frame.
                return fmt::format("{}({}) OVER ({} ROWS BETWEEN {})", pick({"first_value", "last_value"}),
                                   column({own}), by_all, frame.substr(0, frame.find(" EXCLUDE TIES")));
            case 4: return aggregate({own}, fmt::format(" OVER ({} ROWS BETWEEN {})", by_all, frame));
            case 5:
                return aggregate({own},
                                 fmt::format(" OVER ({} {} BETWEEN {})", by_one,
                                             pick({has_integers() ? "RANGE" : "GROUPS", "GROUPS"}), frame));
            default: return aggregate({own}, fmt::format(" OVER ({})", below(2) == 0 ? partition : by_one));
        }
    }

    std::string source(int depth, const Scope& outer) {
        return depth <= 0 || below(2) == 0 ? table() : "(" + select(depth, outer) + ")";
    }

    std::string outputs(int depth, const Scope& scope) {
        return fmt::format("{} AS a, {} AS b, {} AS c", column(scope), value(0, scope), value(depth, scope));
    }

    std::string join(int depth, const Scope& outer) {
        const Scope both{alias(), alias()};
        const std::string kind = pick(
            {"JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "JOIN LATERAL", "LEFT JOIN LATERAL"});
        const std::string right = kind.ends_with("LATERAL")
                                      ? "(" + select(depth - 1, with(outer, {both[0]})) + ")"
                                      : source(depth - 1, outer);
        std::string on = fmt::format("{} {} {}", column({both[0]}),
                                     kind == "FULL JOIN" || below(4) > 0 ? "=" : "<", column({both[1]}));
        if (below(2) == 0) on += " AND " + condition(kind == "FULL JOIN" ? 0 : depth - 1, with(outer, both));
        return fmt::format("SELECT {} FROM {} {} {} {} {} ON {}{}", outputs(0, both),
                           source(depth - 1, outer), both[0], kind, right, both[1], on,
                           below(2) == 0 ? "" : " WHERE " + condition(0, with(outer, both)));
    }

    /// The shape in which sums are pushed below joins.
    std::string summed_join(int depth, const Scope& outer) {
        const Scope all{alias(), alias(), alias()};
        const std::string third =
            fmt::format(" JOIN {} {} ON {} = {}.a", table(), all[2], column({all[0]}), all[2]);
        const Scope used(all.begin(), all.end() - static_cast<int>(below(2)));
        return fmt::format(
            "SELECT {0} AS a, sum({1})::int AS b, {2} AS c FROM {3} {4} JOIN {5} {6} ON {4}.a = {7}{8} GROUP "
            "BY 1",
            column(used), column(used), aggregate(used), source(depth - 1, outer), all[0], table(), all[1],
            column({all[1]}), used.size() == 3 ? third : "");
    }

    std::string windows_over(const std::string& relation, const std::string& time) {
        const std::size_t length = 1 + below(3);
        return pick({fmt::format("TUMBLE({}, {}, {}, {})", relation, time, length, below(3)),
                     fmt::format("HOP({}, {}, {}, {}, {})", relation, time, length, 1 + below(5), below(3)),
                     fmt::format("SESSION({}, {}, {})", relation, time, length),
                     fmt::format("SESSION({}, {}, {}, a)", relation, time, length)});
    }

    /// Windows, ASOF JOIN, or a join on a range. None reads an outer query's row.
    std::string over_time(int depth) {
        const Scope both{alias(), alias()};
        const std::string key =
            below(2) == 0 ? "" : fmt::format("{} = {} AND ", column({both[0]}), column({both[1]}));
        const auto joined = [&](const std::string& kind, const std::string& on) {
            return fmt::format("SELECT {} FROM {} {} {} {} {} ON {}{}", outputs(0, both),
                               source(depth - 1, {}), both[0], kind, source(depth - 1, {}), both[1], key, on);
        };
        const std::string windows = windows_over(source(depth - 1, {}), pick({"b", "c", "b * 2 - c"}));
        switch (below(4)) {
            case 0:
                return fmt::format("SELECT a, window_start::int AS b, {}::int AS c FROM {}",
                                   pick({"c", "window_end"}), windows);
            case 1:
                return fmt::format(
                    "SELECT count(*)::int AS a, window_start::int AS b, window_end::int AS c FROM {} GROUP "
                    "BY {}2, 3",
                    windows, pick({"", "a, "}));
            case 2:
                return joined(pick({"ASOF JOIN", "ASOF LEFT JOIN"}),
                              fmt::format("{} {} {}", column({both[0]}), pick({"<", "<=", ">", ">="}),
                                          column({both[1]})));
            default:
                return joined(pick({"JOIN", "LEFT JOIN", "FULL JOIN"}),
                              fmt::format("{} BETWEEN {} AND {} + 1", column({both[0]}), column({both[1]}),
                                          column({both[1]})));
        }
    }

    std::string recursive(int depth, const Scope& outer) {
        const Scope both{alias(), alias()};
        const bool all = below(3) == 0;
        return fmt::format(
            "WITH RECURSIVE {0} AS (SELECT a, b, 0 AS c FROM {2} {1} UNION {3} SELECT {0}.a, {1}.b, {4} FROM "
            "{0} JOIN {5} {1} "
            "ON {1}.a = {0}.b WHERE {0}.c < 2 AND {6}) SELECT * FROM {0}",
            both[0], both[1], source(depth - 1, outer), all ? "ALL" : "", all ? both[0] + ".c + 1" : "0",
            table(), below(2) == 0 ? "true" : condition(depth > 1 ? 1 : 0, with(outer, both)));
    }

    std::string select(int depth, const Scope& outer) {
        const std::string own = alias();
        const Scope scope = with(outer, {own});
        const auto from = [&] {
            return fmt::format("FROM {} {}{}", source(depth - 1, outer), own,
                               outer.empty() ? "" : " WHERE " + condition(0, scope));
        };
        if (streaming_ && depth > 0 && outer.empty() && below(5) == 0) return over_time(depth);
        // The last three kinds need arithmetic.
        switch (depth <= 0 ? 0 : below(has_integers() ? 15 : 12)) {
            case 14: return summed_join(depth, outer);
            case 1:
            case 2:
            case 3: return join(depth, outer);
            case 4:
                return fmt::format("SELECT {0}.a, {0}.b, {1} AS c {2} GROUP BY {3}({0}.a, {0}.b){4}", own,
                                   aggregate({own}), from(), pick({"", "", "ROLLUP ", "CUBE "}),
                                   below(3) == 0 ? " HAVING count(*) < 3" : "");
            case 5:
                return fmt::format("SELECT {} AS a, {} AS b, {} AS c {}", aggregate({own}), aggregate({own}),
                                   aggregate({own}), from());
            case 6:
                return fmt::format("({}) {}{} ({})", select(depth - 1, outer),
                                   pick({"UNION", "EXCEPT", "INTERSECT"}), pick({"", " ALL"}),
                                   select(depth - 1, outer));
            case 7:
                return fmt::format("SELECT {} {} ORDER BY 2 DESC, 1, 3 LIMIT {} OFFSET {}", outputs(0, scope),
                                   from(), below(5), below(3));
            case 8:
                return fmt::format("SELECT DISTINCT {}{} {} ORDER BY 1, 3 DESC, 2", pick({"", "ON (1) "}),
                                   outputs(0, scope), from());
            case 9:
                return fmt::format("SELECT {}.a, {} AS b, {} AS c {}", own, column({own}), window(own),
                                   from());
            case 13: return recursive(depth, outer);
            case 12:
                return fmt::format("SELECT {0}.a, {0}.b, generate_series({0}.c, 3) AS c {1}", own, from());
            case 10:
                if (!streaming_) break;
                return fmt::format("SELECT * FROM {0} {1} WHERE mz_now() {2} {3} * 5 {4} mz_now() < {5} * 7",
                                   source(depth - 1, outer), own, pick({">=", ">", "="}), column({own}),
                                   pick({"AND", "OR"}), column({own}));
            default: break;
        }
        return fmt::format("SELECT {} FROM {} {} WHERE {}", outputs(depth, scope), source(depth - 1, outer),
                           own, condition(depth, scope));
    }

    std::mt19937 random_;
    bool streaming_;
    Domain domain_;
    std::size_t aliases_ = 0;
};

}  // namespace tideline::testing
