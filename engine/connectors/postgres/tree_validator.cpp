#include "connectors/postgres/tree_validator.h"

#include "connectors/postgres/upstream.h"
#include "core/values/type_oids.h"

namespace tideline::connectors::postgres {
namespace {

constexpr Oid kDefaultCollation = 100;

Error enum_order() {
    return Error(sqlstate::kFeatureNotSupported,
                 "the query depends on the order of an enum, which reaches Tideline as text")
        .with_hint("Rank its values with CASE, and order by that.");
}

Error row_order() {
    return unsupported("ordering by a whole row, whose fields have orders of their own,")
        .with_hint("Order by its fields.");
}

class TreeValidator {
public:
    TreeValidator(Connection& connection, const std::string& zone)
        : connection_(connection), locale_(connection, zone) {}

    std::set<Oid> validate(const TreeNode& query) {
        check_query(query, true);
        // What an array holds, and what becomes text, could be anything that the query has.
        if (orders_arrays_ && has_enum_) throw enum_order();
        if (orders_arrays_ && has_row_) throw row_order();
        if (converts_text_) locale_.check_styles(types_);
        return relations_;
    }

private:
    Result ask(const char* sql, Oid oid) { return connection_.run(sql, {std::to_string(oid)}); }

    void check_query(const TreeNode& query, bool is_outermost) {
        // A result table has no order.
        const bool is_cut = !query["limitCount"].is_absent() || !query["limitOffset"].is_absent() ||
                            !query["distinctClause"].is_absent();
        if (!is_outermost || is_cut) check_sorts(query["sortClause"], query["targetList"]);
        for (const TreeNode& window : query["windowClause"].children)
            check_sorts(window["orderClause"], query["targetList"]);
        visit_children(query);
    }

    void visit_children(const TreeNode& node) {
        for (const TreeNode& child : node.children) {
            // These list every column, used or not.
            if (child.field != "joinaliasvars") visit(child);
        }
    }

    void visit(const TreeNode& node) {
        if (node.children.empty()) return;
        if (node.word == "QUERY") return check_query(node, false);
        if (node.word == "RANGETBLENTRY" && node["relid"].number() != 0)
            relations_.insert(node["relid"].number());
        if (node.word == "SQLVALUEFUNCTION") throw unsupported("the current time, user or schema in a view");
        note_types(node);
        if (node.word == "VAR") {
            check_column(node);
            return locale_.check_equality(node["varcollid"].number());
        }
        if (node.word == "COLLATEEXPR") {
            locale_.check_equality(node["collOid"].number());
            if (node["arg"].word == "VAR") return check_column(node["arg"]);
        }
        if (node.word == "MINMAXEXPR") check_order(node["minmaxtype"].number(), node["inputcollid"].number());
        if (node.word == "COERCEVIAIO") {
            converts_text_ = true;
            locale_.check_reading(node["resulttype"].number());
            if (node["resulttype"].number() == oid_of(TypeId::Text) && node["arg"].word == "VAR") {
                note_types(node["arg"]);
                return locale_.check_printed_zone(node["arg"]["vartype"].number());
            }
        }
        for (const char* field : {"funcid", "opfuncid", "aggfnoid", "winfnoid"}) {
            if (node[field].number() != 0) check_function(node, node[field].number());
        }
        if (node["opno"].number() != 0) check_operator(node["opno"].number(), node["inputcollid"].number());
        for (std::size_t i = 1; i < node["opnos"].children.size(); ++i)
            check_operator(node["opnos"].children[i].number(), node["inputcollids"].children.at(i).number());
        visit_children(node);
    }

    void note_types(const TreeNode& node) {
        has_row_ |= node.word == "ROWEXPR";
        for (const char* field : {"vartype", "consttype", "resulttype", "funcresulttype", "opresulttype"})
            types_.insert(node[field].number());
    }

    void check_column(const TreeNode& column) {
        const Oid type = column["vartype"].number();
        locale_.check_printed_zone(type);
        if (column["varattno"].word != "0") return check_type(type);
        // A table's whole row is made here, from its columns.
        has_row_ = true;
        const Result fields =
            ask("SELECT atttypid, attcollation FROM pg_type t JOIN pg_attribute ON attrelid = typrelid "
                "WHERE t.oid = $1 AND attnum > 0 AND NOT attisdropped",
                type);
        for (int row = 0; row < fields.size(); ++row) {
            check_type(static_cast<Oid>(fields.number(row, 0)));
            locale_.check_equality(static_cast<Oid>(fields.number(row, 1)));
        }
    }

    /// Enums and domains over text compare for equality as text does.
    void check_type(Oid type) {
        types_.insert(type);
        if (is_shared_type(type)) return;
        const Result found =
            ask("SELECT typtype = 'e', typbasetype IN (25, 1043), format_type(oid, NULL) FROM pg_type WHERE "
                "oid = $1",
                type);
        has_enum_ |= found.flag(0, 0);
        if (found.flag(0, 0) || found.flag(0, 1)) return;
        throw Error(sqlstate::kFeatureNotSupported, "a column of type {} reaches Tideline as text",
                    found.text(0, 2))
            .with_hint("Most types may be cast with ::text in the query, and from there to any other.");
    }

    void check_function(const TreeNode& call, Oid function) {
        const Result found = ask(R"(
            SELECT proname, pronamespace = 'pg_catalog'::regnamespace,
                provolatile = 'v' OR provolatile = 's' AND (pronargs = 0 OR proname ~ '^(pg_|current_|has_|to_reg)'),
                coalesce(proargtypes[0], 0), prosrc,
                (provolatile = 's' OR proname ~ '^json.*_agg') AND EXISTS (SELECT FROM pg_type t WHERE t.oid = ANY (proargtypes) AND typtype = 'p')
            FROM pg_proc WHERE oid = $1)",
                                 function);
        const std::string name = found.text(0, 0);
        if (!found.flag(0, 1))
            throw unsupported(fmt::format("function {}, which is not built into PostgreSQL,", name));
        if (found.flag(0, 2))
            throw unsupported(
                fmt::format("function {}, whose result is not decided by its arguments,", name));
        const Oid collation = call["inputcollid"].number();
        locale_.check_function(name, found.text(0, 4), collation);
        converts_text_ |= found.flag(0, 5);
        if (name == "min" || name == "max") check_order(static_cast<Oid>(found.number(0, 3)), collation);
        check_sorts(call["aggorder"], call["args"]);
        if (name.ends_with("_agg")) check_sorts(call["aggdistinct"], call["args"]);
    }

    void check_operator(Oid op, Oid collation) {
        const Result found =
            ask("SELECT oprleft FROM pg_operator WHERE oid = $1 AND oprname IN ('<', '<=', '>', '>=')", op);
        if (found.size() > 0) check_order(static_cast<Oid>(found.number(0, 0)), collation);
    }

    void check_sorts(const TreeNode& sorts, const TreeNode& targets) {
        for (const TreeNode& sort : sorts.children) {
            for (const TreeNode& target : targets.children) {
                if (target["ressortgroupref"].word != sort["tleSortGroupRef"].word) continue;
                Oid collation = 0;
                for (const TreeNode& field : target["expr"].children) {
                    if (field.field == "collOid" ||
                        (field.field.ends_with("collid") && field.field != "inputcollid"))
                        collation = field.number();
                }
                check_operator(sort["sortop"].number(), collation);
            }
        }
    }

    void check_order(Oid type, Oid collation) {
        const Result kind =
            ask("SELECT typtype = 'e' OR typname = 'anyenum', typtype = 'c' OR typname = 'record', "
                "typelem <> 0 AND typlen < 0 OR typname = 'anyarray' FROM pg_type WHERE oid = $1",
                type);
        if (kind.flag(0, 0)) throw enum_order();
        if (kind.flag(0, 1)) throw row_order();
        orders_arrays_ |= kind.flag(0, 2);
        // The strings in a jsonb are compared by the database's collation.
        locale_.check_order(type == oid_of(TypeId::Jsonb) ? kDefaultCollation : collation);
    }

    Connection& connection_;
    LocaleValidator locale_;
    std::set<Oid> relations_, types_;
    bool has_enum_ = false, has_row_ = false;
    bool orders_arrays_ = false, converts_text_ = false;
};

}  // namespace

std::set<Oid> validate_tree(Connection& connection, const TreeNode& query, const std::string& zone) {
    return TreeValidator(connection, zone).validate(query);
}

}  // namespace tideline::connectors::postgres
